"""What the current feature spec makes of text, and that no spec changes once it is out."""

import hashlib
from collections import namedtuple
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.layout.reading import SIGNS
from sdams_spark.text.layout.screening import _markers, expand
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.specs import PHRASES, current_spec, feature_spec
from sdams_spark.text.terms.term import GLUE, Kind

SPEC = current_spec()
IN_SPEC_2 = ("de", "en", "es", "fr", "it", "ja", "nl", "pt", "zh")
IN_SPEC_3 = (*IN_SPEC_2, "ar", "id", "ko", "pl", "ru", "tr", "vi")


def words(text, language="en"):
    """Each single word's emphasis, below zero if it is negated."""
    return {
        term.spelling.replace(GLUE, "_"): -emphasis if term.kind == Kind.negated else emphasis
        for term, emphasis in current_spec(language).terms(text).items()
        if " " not in term.spelling
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Amaaaazing, sooo gooood", "amazing , so good"),
        ("ok :-) =( ~_~ :/ <3", "ok :) :( :( :/ <3"),
        ("👍🏽👍 ❤️", "👍 👍 ❤"),
        ("2/10, two stars, 4 out of 5 ★★★☆☆", "2/10 , 2/5 , 4/5 3/5"),
        ("on 2/10/2026 at 10:30", "on 2/10/2026 at 10:30"),
        ("see http://example.com/:) @you", "see"),
        ("x" * 1_000_000 + "y" * 9 + "ab" * 99 + " fine", "fine"),
    ],
    ids=lambda value: value[:12],
)
def test_tokens(text, expected):
    assert SPEC.tokens(text) == expected.split()


@pytest.mark.parametrize(
    "written",
    [
        "not heavy\u00a0-\u00a0great café filter",
        "not\u2003heavy – gre\u00adat caf\u200bé ﬁlter",
        "ＮＯＴ ＨＥＡＶＹ - GREAT cafe\u0301\u3000filter",
    ],
)
def test_text_that_looks_alike_has_the_same_terms(written):
    assert SPEC.terms(written) == SPEC.terms("not heavy - great café filter")


@given(st.text(max_size=40))
def test_no_token_holds_a_space(text):
    assert all(token and " " not in token for token in SPEC.tokens(text))


def test_negation_skips_small_words_and_stops_at_the_clause():
    assert words("not at all a very clean room, quiet") == {"clean": -1, "room": -1, "quiet": 1}
    assert words("not clean and cheap")["cheap"] == 1
    assert words("I wish it were sturdy")["sturdy"] == -1
    assert words("not only cheap")["cheap"] == 1


def test_a_modal_with_a_degree_stresses():
    assert words("could not be happier")["happier"] > 1
    assert words("I cannot praise them enough")["praise"] > 1
    assert words("I cannot praise them")["praise"] == -1


def test_where_a_word_stands():
    turned, conceded = words("slow but sturdy. Red"), words("Although slow, sturdy")
    assert turned["slow"] < turned["red"] == 1 < turned["sturdy"]
    assert conceded["slow"] < conceded["sturdy"] == 1
    placed = words("First. Second. Third. Fourth. Fifth.")
    assert placed["first"] > placed["second"] == placed["third"] < placed["fifth"]


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [
        ("de", "Das ist nicht sehr spannend", "spannend"),
        ("de", "Es gefällt mir nicht", "gefällt"),
        ("fr", "Ce n'est pas très bon", "bon"),
        ("es", "No es muy bueno", "bueno"),
        ("it", "Non è molto buono", "buono"),
        ("pt", "Não é muito bom", "bom"),
        ("nl", "Het is niet erg goed", "goed"),
        ("zh", "不好", "好"),
        ("de", "Es war alles andere als gut", "gut"),
        ("de", "Spannend ist anders", "spannend"),
        ("de", "Empfehlen kann ich es nicht", "empfehlen"),
        ("fr", "Il est tout sauf agréable", "agréable"),
        ("fr", "C'est loin d'être propre", "propre"),
        ("ja", "満足していません", "満足"),
        ("ja", "面白い本とは言えません", "面白"),
        ("ru", "Не очень удобно", "удобно"),
        ("pl", "Nie jest zbyt wygodny", "wygodny"),
        ("tr", "Pek iyi değildi", "iyi"),
        ("tr", "Hiç beğenmedim", "beğen"),
        ("ko", "좋지 않아요", "좋"),
        ("ko", "안 좋아요", "좋"),
        ("ar", "الأكل ليس لذيذ", "لذيذ"),
        ("id", "Gak terlalu enak", "enak"),
        ("vi", "Ko tốt lắm", "tốt"),
    ],
)
def test_each_language_negates(language, text, word):
    assert words(text, language)[word] == -1


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [
        ("ja", "面白くないわけがない", "面白"),
        ("ja", "面白いし飽きない", "面白"),
        ("ja", "最高ではないでしょうか", "最高"),
        ("fr", "Ce n'est pas mal", "pas_mal"),
        ("fr", "Ça ne pourrait pas être meilleur", "meilleur"),
        ("de", "Es könnte nicht besser sein", "besser"),
    ],
)
def test_not_every_negator_negates(language, text, word):
    assert words(text, language)[word] > 0


def test_a_class_of_hotel_is_no_rating():
    for text in ("Dirty for a 5 star hotel", "a five-star resort", "poor for a 5 star"):
        assert "5/5" not in words(text)
    assert "5/5" not in words("ein 5-Sterne-Hotel", "de")
    assert "5/5" in words("a 5 star read")


def test_english_rules_stay_in_english():
    assert words("le livre dont parle Marie", "fr")["parle"] == 1
    assert words("dont work")["work"] == -1


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_seeds_of_both_signs(language):
    values = list(seed_terms(current_spec(language)).values())
    assert min(values.count(1.0), values.count(-1.0)) >= 20


ADDED_IN_3 = ("word_negators", "clause_negators", "back_scope", "verdicts", "classes")


def digest(spec):
    rules, grammar = asdict(load_language(spec.language, spec.version)), spec.grammar
    for name in (
        "clauses",
        "themes",
        "names",
        "qualities",
        *(ADDED_IN_3 if spec.version < 3 else ()),
    ):
        del rules[name]
    numbers = grammar.numbers
    if spec.version < 3:
        numbers = namedtuple("Numbers", numbers._fields[:7])(*numbers[:7])
    rules = rules | {"seeds": None} if spec.version > 1 else None
    listed = (rules, numbers, sorted(grammar.roles.items()), sorted(grammar.joins.items()))
    awkward = "I can't say it's not sooo good :) but 2/10, ﬁne… Wish it DIDN’T 壊れた! #1 a-b c_d"
    # Not repr, which escapes the emoji that are newer than the Python.
    return hashlib.sha256(ascii((listed, spec.terms(awkward))).encode()).hexdigest()[:8]


def test_a_spec_that_models_have_been_stored_with_never_changes():
    """If this fails, undo the change and make it in a new version."""
    specs = [feature_spec(PHRASES, 1), *(feature_spec(PHRASES, 2, code) for code in IN_SPEC_2)]
    assert {spec.id: digest(spec) for spec in specs} == {
        "phrases-1-en": "597d83cb",
        "phrases-2-de": "433994f0",
        "phrases-2-en": "86288e52",
        "phrases-2-es": "96a5687d",
        "phrases-2-fr": "ccf8ab08",
        "phrases-2-it": "46bd7bf9",
        "phrases-2-ja": "c006ec71",
        "phrases-2-nl": "490fa2c8",
        "phrases-2-pt": "3ac33764",
        "phrases-2-zh": "be167430",
    }


def test_nor_does_spec_3_with_the_markers_that_it_reads():
    specs = [feature_spec(PHRASES, 3, code) for code in IN_SPEC_3]
    markers = expand("".join(f"<{name}>" for name in _markers()))
    everything = ascii((list(map(digest, specs)), markers, list(SIGNS)))
    assert hashlib.sha256(everything.encode()).hexdigest()[:8] == "10f8e409"
