"""Finds e-mail addresses, phone, card and bank numbers and references, by shape and by cue words.

Shape decides, and a checksum only names the kind: a mistyped card number is still personal.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from stdnum import luhn

from sdams_spark.privacy.gazetteer import cues, english_words

Kind = Literal["email", "phone", "card", "bank account", "reference", "name"]

_ALNUM = r"[^\W_\u3000-\ud7af]"
_DOT = r"(?:[.\uff0e]| \. (?=(?:com|net|org|co)\b)| ?[\[({]dot[\])}] ?| dot )"
_AT = r"(?:[@\uff20]| @ |%40| ?[\[({]at[\])}] ?)"
_LABEL = rf"{_ALNUM}(?:{_ALNUM}|-){{0,62}}+"
_MAILBOX = rf"(?<!{_ALNUM})(?:{_ALNUM}|_)(?:{_ALNUM}|[_%+'.-]){{0,63}}(?: dot {_LABEL}){{0,3}}"
_PROVIDER = "(?:gmail|hotmail|yahoo|outlook|icloud)"
_EMAIL = re.compile(
    rf"{_MAILBOX}(?:{_AT}(?:{_LABEL}{_DOT}){{1,5}}[a-z\u0430-\u044f]{{2,24}}"
    rf"| at (?:{_LABEL}{_DOT}){{0,3}}{_LABEL} dot [a-z]{{2,24}}"
    rf"|(?: ?@ ?| at ){_PROVIDER}(?: ?[.,] ?com|(?:\.[a-z]{{2,3}}){{1,2}})|@{_PROVIDER})"
    rf"|(?<!\S)\w{{1,32}}[._]\w{{1,32}} at (?:{_LABEL}\.){{1,3}}(?:com|net|org|[a-z]{{2}})\b",
    re.IGNORECASE,
)
_EMAIL_SIGNS = [
    re.compile(sign)  # Each starts with fixed characters, which are found far sooner.
    for sign in (r"@(?:(?<=\S@)| )", "\uff20", "%40", r"at[\])}]", " dot ", r" at [\w-]+\.\w")
]

_DIGIT_GROUPS = re.compile(
    r"\d(?:[ \u00a0\u2009\u202f\u3000\-\u2010-\u2015\u2212\uff0d\u30fc().\uff08\uff09/]{0,3}\d){5,}"
)
_IBAN = re.compile(
    r"(?<![a-z\d])[a-z]{2}\d\d"
    r"(?:[a-z\d]{11,30}|(?:[ -][a-z]{4})?(?:[ -](?=[a-z]{0,3}\d)[a-z\d]{1,4}){3,8})(?![a-z\d])",
    re.IGNORECASE,
)
_CARD = re.compile(r"(?<!\d)\d{4}(\D{1,3})(?:\d{4}\1\d{4}\1\d{1,4}|\d{6}\1\d{4,5})(?!\d)")
_PHONE_PREFIX = re.compile(r"[(\uff08]?([+\uff0b] ?)?[(\uff08]?\Z")
_DAY, _YEAR, _TIME = r"[0-3]?\d", r"(?:1[6-9]|20)\d\d", r"(?:[01]?\d|2[0-4])\.?[0-5]\d"
_DATES = re.compile(
    rf"(?:(?:{_YEAR}([-/.]) ?{_DAY}\1 ?{_DAY}|{_DAY}([-/. ]) ?{_DAY}\2 ?{_YEAR}"
    rf"|{_DAY}([-/.]){_DAY}\3\d\d(?!\3\d)|{_YEAR}[01]\d[0-3]\d|{_DAY}/{_YEAR})"
    rf"(?!\d)\W*(?:(?:{_TIME}|\d\d?)\b\W*)?)+"
    rf"|(?:{_YEAR}\W*)+|(?!\d{{3}}\D){_TIME} ?[-\u2013] ?{_TIME}"  # Years, and opening hours
)
_ORDINARY_NUMBERS = re.compile(
    r"[1-9]\d*0\W+[1-9]\d*00|[1-9]\d*0000(?:/\d+)?|[1-9]\d{0,2}(?:[. ]\d{3})*[. ]000"  # Amounts
    r"|\d+\.\d+(?:[^\d.]+\d+\.\d+)*|[\d.]+\.\d(?:\.\d+)*"  # Decimals, and versions
    r"|(?:7\d7|3[1-8]0)\W+[1-9]00\b.*"  # Aircraft
)

_CODE_SIGN = re.compile(r"[A-Z\d](?:[A-Z\d]{4}|(?<=\d)[A-Za-z]|(?<=[A-Za-z-]\d))")
_CODE_HEAD = re.compile(r"(?:[A-Za-z\d]+[-_]?)*+\Z")
_CODE_TAIL = re.compile(r"[A-Za-z\d]*(?:[-_](?![a-z]+\b)[A-Za-z\d]+)*")
_NO_CODE = re.compile(r"\d+-?[a-z-]+|[A-Z]{2}-?\d{1,4}|(?i:0x|err|kb\d{7}$).*")
"""Such as "24hrs", a flight, or an error."""

_WORD_OR_STOP = re.compile(r"[^\W\d_]+|[!?]|\.(?= [A-Z][a-z])")
_NEXT_WORD = re.compile(r"(?:[.,]\d\d)? ?([^\W\d_]+|\S)")
_CURRENCY_SIGNS = tuple("$€£¥₹₩₽₫円元원%")
_CUED: tuple[Kind, ...] = ("card", "bank account", "reference", "phone")
_IMPERSONAL = "impersonal"


class Span(NamedTuple):
    """A personal detail, by its characters in a text."""

    start: int
    end: int
    kind: Kind


def find_identifiers(text: str) -> Iterator[Span]:
    """They may overlap."""
    lower = text.lower()
    if any(sign.search(lower) for sign in _EMAIL_SIGNS):
        yield from (Span(*match.span(), "email") for match in _EMAIL.finditer(text))
    end = 0
    while sign := _CODE_SIGN.search(text, end):
        head = _CODE_HEAD.search(text, max(sign.start() - 24, end), sign.start())
        start, end = (head or sign).start(), (_CODE_TAIL.match(text, sign.end()) or sign).end()
        if end - start >= 5 and _is_reference(text, start, end):
            yield Span(start, end, "reference")
    for match in _DIGIT_GROUPS.finditer(text):
        yield from _numbers(text, *match.span())


def _numbers(text: str, start: int, end: int) -> Iterator[Span]:
    """Judges six digits or more, which may be in groups."""
    for account in _IBAN.finditer(text, max(start - 14, 0), end + 30):
        if account.start() <= start < account.end() and len(_digits(account[0])) >= 10:
            yield Span(*account.span(), "bank account")
            start = min(account.end(), end)
    written = text[start:end]
    if re.match("[A-Za-z]", text[start - 1 : start]) and not _cue(text, start):
        written = written.lstrip("0123456789")  # The end of a code, such as a flight's number
    if not (number := _DIGIT_GROUPS.search(text, end - len(written), end)):
        return
    start, written = number.start(), number[0]
    prefix = _PHONE_PREFIX.search(text, max(start - 3, 0), start)
    assert prefix is not None
    if prefix[1] and len(_digits(written)) >= 8:
        yield Span(prefix.start(), end, "phone")
    elif kind := _kind_of_number(written, _cue(text, start), _is_amount(text, start, end)):
        yield Span(prefix.start() if re.search("[)\uff09]", written) else start, end, kind)


def _kind_of_number(written: str, cue: str | None, is_amount: bool) -> Kind | None:
    digits, sizes = _digits(written), [len(group) for group in re.findall(r"\d+", written)]
    cued = next((kind for kind in _CUED if kind == cue), None)
    is_card = 13 <= len(digits) <= 19 and digits[0] in "23456" and luhn.is_valid(digits)
    if is_card or _CARD.search(written) or sizes == [16]:
        return cued if cued and not is_card else "card"
    if cue == _IMPERSONAL and not (len(sizes) > 2 and min(sizes) > 2):
        return None
    if is_amount or (_DATES.fullmatch(written) and cued != "bank account"):
        return None
    if _ORDINARY_NUMBERS.fullmatch(written):
        return cued if len(digits) >= 8 else None
    if cued and max(sizes) > 1:
        return cued
    if sizes[1:].count(1) > 1 or (max(sizes) <= 2 and "/" in written):  # A list, or scores
        return None
    if len(digits) >= 14 and not digits.startswith("00"):
        return "reference"
    if len(sizes) == 1:
        return "phone" if sizes[0] in (10, 11) else "reference" if sizes[0] >= 7 else None
    is_local = sizes in ([3, 4], [4, 4]) or (len(digits) == 8 and digits.startswith("0"))
    return "phone" if is_local or len(digits) >= 9 else None


def _is_reference(text: str, start: int, end: int) -> bool:
    """Judges a code of letters and digits. With no cue, it must be unlike a product's name."""
    code = text[start:end]
    if code.isalpha():  # As an airline's booking code may be
        is_code = len(code) == 6 and code.isupper() and code.lower() not in english_words()
        return is_code and _cue(text, start) == "reference"
    letters = "".join(filter(str.isalpha, code)).lower()
    if _NO_CODE.fullmatch(code) or _IBAN.fullmatch(code) or letters in cues("units"):
        return False
    has_own_cue = letters in cues("reference") and code[-4:].isdecimal()  # As in "REF-20931"
    cue = "reference" if has_own_cue else _cue(text, start)
    digits = len(_digits(code))
    if not letters:  # Longer numbers are judged as numbers.
        return cue == "reference" and digits == len(code) == 5 and not _is_amount(text, start, end)
    if cue:
        return cue != _IMPERSONAL and digits >= (1 if cue == "reference" else 6)
    alternations = len(list(groupby(filter(str.isalnum, code), str.isdecimal))) - 1
    is_booking_code = len(code) == 6 and code.isalnum() and code.isupper() and alternations >= 3
    is_long = digits >= 6 and alternations >= 4 and code.count("-") <= 4
    return is_booking_code or is_long or bool(re.search(r"\d{6}", code))


def _cue(text: str, start: int) -> str | None:
    """The name of the list that holds the nearest word before a number, fillers aside."""
    words = _WORD_OR_STOP.findall(text[max(start - 50, 0) : start])[:-6:-1]
    word = next((each for each in map(str.lower, words) if each not in cues("fillers")), "")
    is_unspaced = word[-1:] >= "\u3000"
    for name in (_IMPERSONAL, *_CUED):
        listed = cues(name)
        if word in listed or (is_unspaced and any(c in word[-8:] for c in listed if c >= "\u3000")):
            return name
    return None


def _is_amount(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 5, 0) : start].rstrip(" ."), _NEXT_WORD.match(text, end)
    unit = after[1].lower() if after else ""
    return len(_digits(text[start:end])) <= 9 and (
        before.endswith(_CURRENCY_SIGNS)
        or unit.startswith(_CURRENCY_SIGNS)
        or not cues("units").isdisjoint((unit, before.rpartition(" ")[2].lower()))
    )


def _digits(text: str) -> str:
    """In ASCII."""
    return "".join(str(int(digit)) for digit in re.findall(r"\d", text))
