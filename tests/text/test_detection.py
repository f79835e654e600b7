import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.languages.mix import describe_mix, main_language, modelled_languages

SENTENCES = {
    "en": "The room was quiet, but we had to walk a long way to the town.",
    "de": "Das Zimmer war ruhig, aber der Weg in die Stadt ist weit.",
    "fr": "La chambre était calme, mais la ville est trop loin.",
    "ja": "部屋は静かでしたが、町までは遠かったです。",
    "zh": "房间很安静，但是离市区太远了。",
    "ru": "Номер был тихим, но до города пришлось идти пешком.",
    "id": "Kamarnya tenang, tetapi kami harus berjalan jauh ke kota.",
    "sv": "Rummet var tyst, men vi fick gå långt för att komma till staden.",
}


def found(texts, expected=()):
    return detect_languages(pa.array(texts, pa.string()), expected).to_pylist()


def test_a_sentence_is_enough():
    assert found(list(SENTENCES.values())) == list(SENTENCES)


def test_only_the_writers_words_count():
    reply = f"Response from the owner: {SENTENCES['en']} {SENTENCES['en']}"
    assert found([f"Das Zimmer war schmutzig.\n\n{reply}"]) == ["de"]


@pytest.mark.parametrize("expected", [(), ("en", "de", "fr", "it")])
def test_short_and_doubtful_texts_have_no_language(expected):
    texts = [
        "ok",
        "Super!",
        "5/5",
        "👍",
        "",
        None,
        "a3f9c2e1-77b0-4c1d",
        "Best app ha ya",
        "വളരെ 👍",
    ]
    assert found(texts, expected) == [None] * len(texts)


def test_less_is_enough_for_a_language_that_the_domain_has():
    assert found(["Sehr gut"]) == found(["Sehr gut"], ["en", "fr"]) == [None]
    assert found(["Sehr gut"], ["en", "de"]) == ["de"]


@given(st.lists(st.text()))
def test_any_text_gets_a_code_or_none(texts):
    assert all(code is None or len(code) == 2 for code in found(texts, ["de", "en"]))


def test_a_stray_sentence_does_not_decide_for_many_short_texts():
    assert main_language({None: 100, "es": 2}) == "en"
    assert main_language({None: 100, "es": 2}, usual="de") == "de"
    assert main_language({None: 100, "es": 20, "sv": 500}) == "es"


def test_a_language_needs_enough_reviews_and_its_own_file():
    reviews = {"en": 1200, "de": 400, "fr": 30, "it": 29, "sv": 500}
    assert (modelled := modelled_languages(reviews, "en")) == ["en", "de", "fr"]
    assert describe_mix(reviews, modelled) == (
        "1,200 in English, 400 in German, 30 in French, 529 in languages with no model (sv, it)"
    )
    assert modelled_languages({"en": 10, "de": 5, "fr": 1}, "en") == ["en", "de"]
