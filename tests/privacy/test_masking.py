import pyarrow as pa
import pytest

from sdams_spark.privacy.masking import is_personal, mask, mask_term, mask_text, mask_with_ranges

MASKED = [
    ("JO@EXAMPLE.COM, иван@пример.рф or jo.b at example.org", "[email], [email] or [email]"),
    (
        "メールはjo@example.jpです。電話は０３－１２３４－５６７８です。",
        "メールは[email]です。電話は[phone]です。",
    ),
    ("555-0132, 06.12.34.56.78 and 07700900123", "[phone], [phone] and [phone]"),
    ("3782 822463 10005, 4111-1111-1111-1112, 5425233430109903", "[card], [card], [card]"),
    (
        "sort code 12-34-56, PNR QXJHTB, RMA-55821",
        "sort code [bank account], PNR [reference], [reference]",
    ),
    ("i spoke to sarah jones, then Mark Brown", "i spoke to [name], then [name]"),
    ("José García-López helped. Thank you Priya!", "[name] helped. Thank you [name]!"),
    ("Frau Oberlechner war nett. 田中さんも。", "Frau [name] war nett. [name]さんも。"),
    (
        "This film has a fine cast. Anna Kowalski refused my refund.",
        "This film has a fine cast. [name] refused my refund.",
    ),
    ("Write to jo.bloggs+air@example.co.uk.", "Write to [email]."),
    ("it is jo (at) example (dot) com ok", "it is [email] ok"),
    ("Call +44 20 7946 0958 or (415) 555-0132.", "Call [phone] or [phone]."),
    ("They charged 4111 1111 1111 1111 twice", "They charged [card] twice"),
    ("Refund to DE89 3704 0044 0532 0130 00 please", "Refund to [bank account] please"),
    (
        "Booking ref X7K9PQ, order 112-4839201-5573920.",
        "Booking ref [reference], order [reference].",
    ),
    (
        "My name is Priya Raman and Mr. Okafor was rude.",
        "My name is [name] and Mr. [name] was rude.",
    ),
]
KEPT = [
    "Open 10.30-11.45 since 1990-2000, at 2024/03/14 10:30:15, for 1000-1500 guests or ¥128000.",
    "Galaxy S24 Ultra, Bose QuietComfort 45, SM-G991B, ORA-12154, build 20240314 and v5.2.1.4402.",
    "From Charles de Gaulle to John Wayne Airport, via Charlotte, with Delta and Air France.",
    "This film is dull, though Tom Hanks plays his role well.",
    "It cost $1,299.99, or 1 500 000 VND, on 2024-03-14 and 14/03/2024 at 10:30.",
    "Version 10.0.19045.3803 gives error 0x80070005 and error code 50012345.",
    "Flight BA2490 from San Francisco to Hong Kong on a 777-300ER with Virgin Atlantic.",
    "My Russell Hobbs kettle, a Sony WH-1000XM4 and the iPhone 15 Pro. Will buy again in May.",
]


@pytest.mark.parametrize(("text", "masked"), MASKED)
def test_details_are_masked(text, masked):
    assert mask_text(text) == masked


@pytest.mark.parametrize("text", KEPT)
def test_what_is_nobodys_stays(text):
    assert mask_text(text) == text


def test_an_array_keeps_its_nulls_and_type():
    texts = pa.array(["a@example.com", None, ""], pa.large_string())
    assert mask(texts, "en") == pa.array(["[email]", None, ""], pa.large_string())
    assert mask(texts, "en", blank=True).to_pylist() == [",", None, ""]


def test_ranges_of_bytes_follow_their_words():
    text = "Café: mail zoë@example.com, the crêpe was cold"
    parts = ["Café", "mail zoë", "example.com, the", "crêpe was cold"]
    starts = [text.encode().index(part.encode()) for part in parts]
    ranges = [(at, at + len(part.encode())) for at, part in zip(starts, parts, strict=True)]
    masked, moved = mask_with_ranges(text, ranges)
    shown = [masked.encode()[start:end].decode() for start, end in moved]
    assert shown == ["Café", "mail [email]", "[email], the", "crêpe was cold"]


def test_terms_are_judged_without_capitals():
    personal = ["priya", "thanks jennifer", "4111111111111111", "[phone]"]
    others = ["will", "great bill", "5/5", "a380", "london", "not good"]
    assert is_personal(personal + others).tolist() == [True] * 4 + [False] * 6
    assert mask_term("thanks jennifer") == "thanks [name]"
