"""Keeps the translation, where a site exports it beside the original in one text."""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

from functools import reduce
from operator import or_

from pyspark.sql import Column
from pyspark.sql import functions as F

_TRANSLATED = (
    r"translat(?:ed|ion)|übersetz|tradu[iczç]|tradott|vertaa?l|tłumacz|terjemah|çevr|çevir|dịch|"
    "перев|ترجم|翻訳|翻译|翻譯|번역"
)
_ORIGINAL = (
    r"(?:(?:avis|texte) d.|texto |wersja )?(?:origin(?:al|ale|eel|e)|orygina\w+|asli|orijinal)"
    r"(?: text| review| message| comment)?|bản gốc|оригинал|النص الأصلي|原文|원문|원본"
)
_OPEN, _INSIDE, _CLOSE = r"[(\[（]", r"[^()\[\]（）\n]{0,30}", r"[)\]）]"
_MACHINE = "google|deepl|microsoft|automat|auto-|machine"
_BY_MACHINE = rf"{_OPEN}(?={_INSIDE}(?:{_MACHINE})){_INSIDE}(?:{_TRANSLATED}){_INSIDE}{_CLOSE}"


def _label(words: str) -> str:
    """In brackets, or before a colon at the start of a line."""
    return rf"(?:{_OPEN}(?:{words}){_INSIDE}{_CLOSE}|(?<![^\n])(?:{words})[\w ()]{{0,20}}:)"


_TRANSLATION = _label(rf"(?:english |machine |auto-)?(?:{_TRANSLATED})")
# A review of a book may say "Translation: poor", so such a label needs the other beside it.
_BEFORE_IT = (
    rf".*?{_BY_MACHINE}|\s*{_TRANSLATION}(?=.*{_label(_ORIGINAL)})"
    rf"|\s*{_label(_ORIGINAL)}.*?{_TRANSLATION}"
)
_BOTH = rf"(?isu)^(?:{_BEFORE_IT}):?\s*+(\S.*?)\s*+(?:{_label(_ORIGINAL)}.*)?\z"


def may_be_translated(text: Column) -> Column:
    """It costs far less than the pattern, and is true of few texts."""
    return reduce(or_, map(text.contains, ("Google", "ranslat", "riginal")))


def translation_of(text: Column) -> Column:
    """The text itself, if it has only one version."""
    return F.regexp_replace(text, _BOTH, "$1")
