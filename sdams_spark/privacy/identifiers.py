"""Finds e-mail addresses, phone, card and bank numbers and references, by shape and by cue words.

Shape decides, and a checksum only names the kind: a mistyped card number is still personal.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from stdnum import luhn

from sdams_spark.privacy.spans import Kind, Span, cues, words_before

_CJK = "\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af"
_ALNUM = rf"[^\W_{_CJK}]"
_DASHES = "\\-\u2010-\u2015\u2212\uff0d\u30fc"
_SPACES = " \u00a0\u2009\u202f\u3000"

_DOT = r"(?:[.\uff0e]| ?[\[({]dot[\])}] ?| dot )"
_AT = r"(?: ?[@\uff20] ?|%40| ?[\[({]at[\])}] ?)"
_LABEL = rf"{_ALNUM}(?:{_ALNUM}|-){{0,62}}"
_MAILBOX = rf"(?:{_ALNUM}|[_%+'.-]){{1,64}}(?: dot {_LABEL}){{0,3}}"
_EMAIL = re.compile(
    rf"(?={_ALNUM}|_)(?<!{_ALNUM}){_MAILBOX}"
    rf"(?:{_AT}(?:{_LABEL}{_DOT}){{1,5}}[a-z]{{2,24}}"
    rf"| at (?:{_LABEL}{_DOT}){{0,3}}{_LABEL} dot [a-z]{{2,24}}"
    r"|(?:@| at )(?:gmail|hotmail|yahoo|outlook|icloud)(?:\.[a-z]{2,3}){1,2}"
    r"|@(?:gmail|hotmail|yahoo|outlook|icloud))",
    re.IGNORECASE,
)
_EMAIL_SIGNS = ("@", "\uff20", "%40", "at]", "at)", "at}", "AT]", "AT)", " dot ", " DOT ", "mail.")

_IBAN = re.compile(
    r"(?<![A-Za-z\d])[A-Za-z]{2}\d\d(?:[A-Za-z\d]{11,30}"
    r"|(?:[ -](?=[A-Z]{4}|\w{0,3}\d)[A-Z\d]{4}){2,7}"
    r"(?:[ -]\d[A-Z\d]{0,2})?)(?![A-Za-z\d])"
)
_DIGIT_GROUPS = re.compile(rf"\d(?:[{_SPACES}{_DASHES}().\uff08\uff09/]{{0,3}}\d){{5,}}")
_CODE = re.compile(r"[A-Z\d](?:[A-Z\d]{4}|[A-Za-z\d-]{0,4}\d[A-Za-z\d-]*?[A-Za-z\d])")
_CODE_START = re.compile(r"[A-Za-z\d]+(?:[-_/][A-Za-z\d]+)*[-_/]?\Z")
_CODE_END = re.compile(r"[A-Za-z\d]*(?:[-_/](?![a-z]+\b)[A-Za-z\d]+)*")

_DAY, _YEAR = r"[0-3]?\d", r"(?:19|20)\d\d"
_TIME = r"(?:[01]?\d|2[0-4])[.:]?[0-5]\d"
_DATE = rf"{_YEAR}([-/.]) ?{_DAY}\1 ?{_DAY}|{_DAY}([-/. ]) ?{_DAY}\2 ?(?:{_YEAR}|\d\d)"
_DATES = re.compile(rf"(?:(?:{_DATE}|{_YEAR}[01]\d[0-3]\d)(?!\d)\W*(?:\d\d?(?:\.\d\d)?\b)?\W*)+")
_NOT_A_PHONE = re.compile(
    rf"(?:{_YEAR}\W*)+|{_TIME}\W+{_TIME}"  # Years, and opening hours
    r"|[1-9]\d*0\W+[1-9]\d*00|[1-9]\d*0000|[1-9]\d{0,2}(?:[. ]\d{3})*[. ]000"  # Round amounts
    r"|\d+\.\d+(?:\W+\d+\.\d+)*|[\d.]+\.\d(?:\.\d+)*"  # Decimals, and versions
    r"|(?:7\d7|3[1-8]0)\W.{0,12}"  # Aircraft
)
_CARD = re.compile(r"\d{4}(\D{1,3})(?:\d{4}\1\d{4}\1\d{1,4}|\d{6}\1\d{4,5})(?!\d)")
_CURRENCY_SIGNS = tuple("$€£¥₹₩₽₫円元원%")
_NEXT_WORD = re.compile(r"(?:[.,]\d\d)? ?([^\W\d_]+|\S)")
_CUED: tuple[Kind, ...] = ("card", "bank account", "reference", "phone")


def find_identifiers(text: str) -> Iterator[Span]:
    """They may overlap."""
    if any(sign in text for sign in _EMAIL_SIGNS):
        for match in _EMAIL.finditer(text):
            if " @" not in match[0] or "@ " in match[0] or match[0].endswith(".com"):
                yield Span(*match.span(), "email")
    for match in _DIGIT_GROUPS.finditer(text):
        yield from _number(text, *match.span())
    end = 0
    while code := _CODE.search(text, end):
        head = _CODE_START.search(text, max(code.start() - 40, end), code.start())
        tail = _CODE_END.match(text, code.end())
        start, end = (head or code).start(), (tail or code).end()
        if _is_reference(text, start, end):
            yield Span(start, end, "reference")


def _number(text: str, start: int, end: int) -> Iterator[Span]:
    """Judges six digits or more, which may be in groups."""
    for account in _IBAN.finditer(text, max(start - 12, 0), end + 30):
        if account.start() <= start < account.end() and _digits(account[0]) >= 10:
            yield Span(*account.span(), "bank account")
            return
    before = text[max(start - 1, 0) : start]
    if before.isascii() and before.isalpha():  # The end of a code, such as a flight's number
        if rest := _DIGIT_GROUPS.search(
            text, start + len(re.split(r"\D", text[start:end])[0]), end
        ):
            yield from _number(text, *rest.span())
        return
    written, cue = text[start:end], _cue(text, start)
    digits = "".join(str(int(each)) for each in written if each.isdecimal())
    lead = re.search(r"[(\uff08]?[+\uff0b]? ?[(\uff08]?\Z", text[max(start - 3, 0) : start])
    prefix = lead[0].lstrip() if lead else ""
    kind: Kind | None = None
    if _CARD.search(written) or (13 <= len(digits) <= 19 and luhn.is_valid(digits)):
        is_international = "+" in prefix or digits.startswith("00")
        kind = "phone" if is_international else cue if cue in _CUED[1:3] else "card"
    elif cue == "impersonal" or _is_amount(text, start, end):
        return
    elif prefix.strip("(\uff08 ") and len(digits) >= 8:
        kind = "phone"
    elif _DATES.fullmatch(written) and cue != "bank account":
        return
    elif cue and not (len(digits) < 9 and _NOT_A_PHONE.fullmatch(written)):
        kind = cue  # type: ignore[assignment]
    elif not _NOT_A_PHONE.fullmatch(written):
        kind = _kind_by_shape(re.findall(r"\d+", written))
    if kind:
        has_prefix = kind == "phone" and (")" in written or prefix.strip("(\uff08 "))
        yield Span(start - len(prefix) if has_prefix else start, end, kind)


def _kind_by_shape(groups: list[str]) -> Kind | None:
    sizes = [len(group) for group in groups]
    if sizes[1:].count(1) > 1:  # A list, a score or a layout of seats
        return None
    if sum(sizes) >= 13:
        return "card" if sizes == [16] else "reference"
    if len(sizes) == 1:
        return "phone" if sizes[0] in (10, 11) else "reference" if sizes[0] >= 7 else None
    is_local = sizes in ([3, 4], [4, 4]) or (sum(sizes) == 8 and groups[0].startswith("0"))
    return "phone" if is_local or sum(sizes) >= 9 else None


def _is_reference(text: str, start: int, end: int) -> bool:
    """Judges a code of letters and digits. With no cue, it must be unlike a product's name."""
    code = text[start:end]
    digits, cue = _digits(code), _cue(text, start)
    if len(code) < 5 or cue == "impersonal" or code.lower().startswith(("0x", "err", "kb")):
        return False
    if not any(map(str.isalpha, code)):
        return cue == "reference" and code.isdecimal() and not _is_amount(text, start, end)
    if cue == "reference":
        is_word = re.fullmatch(r"\d+-?[a-z-]+|[A-Z]{2}-?\d{1,4}", code)  # "24hrs", or a flight
        return not is_word if digits else len(code) == 6 and _is_named_code(text, start)
    alternations = len(list(groupby(filter(str.isalnum, code), str.isdecimal))) - 1
    if code.isalnum() and code.isupper() and alternations >= 3 and len(code) == 6:
        return True
    has_long_number = re.search(r"\d{6}", code) and not re.fullmatch(r"\d+[a-z]+", code)
    return bool(has_long_number and not _is_amount(text, start, end)) or (
        digits >= 7 and alternations >= 3 and "/" not in code
    )


def _is_named_code(text: str, start: int) -> bool:
    """Six capitals after "booking" may be a shouted word, but not in a text that does not shout."""
    return not text[max(start - 12, 0) : start].isupper() or "PNR" in text[start - 6 : start]


def _cue(text: str, start: int) -> str | None:
    """The name of the list that holds the nearest word before a number, fillers aside."""
    nearest = (word for word in words_before(text, start, 5) if word not in cues("fillers"))
    if (word := next(nearest, None)) is None:
        return None
    is_unspaced = word[-1] >= "\u3000"
    for name in ("impersonal", *_CUED):
        if word in cues(name) or (
            is_unspaced and any(cue in word[-8:] for cue in cues(name) if cue >= "\u3000")
        ):
            return name
    return None


def _is_amount(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 5, 0) : start].rstrip(), _NEXT_WORD.match(text, end)
    unit = after[1].lower() if after else ""
    return (
        before.endswith(_CURRENCY_SIGNS)
        or unit.startswith(_CURRENCY_SIGNS)
        or unit in cues("units")
        or (before[-3:].strip(" .").lower() in cues("units") and not before[-4:].isalpha())
    )


def _digits(text: str) -> int:
    return sum(map(str.isdecimal, text))
