"""Opinions in notes, which have too little grammar to parse: "Food: awful", "staff friendly"."""

import re

from sdams_spark.parse.opinions.rules import Tie
from sdams_spark.parse.opinions.schema import NOTE
from sdams_spark.parse.opinions.tree import Word, as_written
from sdams_spark.text.languages import load_language

_SEPARATOR = re.compile(r"[:=\u2013\u2014-]+")
_LONGEST_LABEL, _LONGEST_REMARK = 4, 5
_DEGREES = frozenset({"very", "really", "so", "too", "quite", "not", "a", "bit", "all", "always"})
_THINGS_TOO = frozenset({"value", "quality", "care", "friend", "friends", "welcome", "benefits"})
_NO_THINGS = frozenset(
    {"update", "edit", "note", "ps", "verdict", "result", "conclusion", "summary", "overall"}
)


def as_note(words: list[Word]) -> tuple[list[Word], Tie] | None:
    """The thing's name and what is said of it, if the sentence is a label and a short remark."""
    end = len(words)
    while end and words[end - 1].lower in ".!":
        end -= 1
    # The tagger takes a capitalised adjective for a part of the name: "Spotless showers".
    is_mistagged = 1 < end <= _LONGEST_LABEL and words[0].tag[:2] == "NN" == words[end - 1].tag[:2]
    if is_mistagged and _judges(words[0].lower) and _is_name(words[1:end]):
        return words[1:end], Tie(NOTE, words[0], 0, 1)
    for size in range(1, min(_LONGEST_LABEL + 1, end)):
        mark = words[size]
        is_marked = bool(_SEPARATOR.fullmatch(mark.lower)) and mark.written[-1] == " "
        name, remark = words[:size], words[size + is_marked : end]
        is_remark = 0 < len(remark) <= _LONGEST_REMARK and _is_remark(remark, is_marked)
        if is_remark and _is_name(name):
            return name, Tie(NOTE, remark[-1], remark[0].at, end)
    return None


def is_listed(noun: Word) -> bool:
    """Whether it is an item in its own right, as both are in "legroom, crew"."""
    word = noun
    while word.role in ("conj", "appos", "dep", "npadvmod"):
        word = word.head
    return word.head is word and word.tag[:2] not in ("MD", "JJ") and not word.having("nsubj")


def _is_name(words: list[Word]) -> bool:
    english = load_language("en")
    parts = as_written(words).lower().split()
    unfit = {*english.function_words, *english.negators, *english.conjunctions, *_NO_THINGS}
    has_a_noun = words[0].tag[:2] not in ("RB", "UH", "IN", "CC") and words[-1].lower != "-"
    return has_a_noun and all(
        part.replace("-", "").isalpha() and part not in unfit and not _judges(part)
        for part in parts
    )


def _is_remark(remark: list[Word], is_marked: bool) -> bool:
    """After a colon or a dash, it must name no thing of its own. With neither, it is one word."""
    if is_marked:
        return not any(word.tag[:2] == "NN" and not _judges(word.lower) for word in remark[1:])
    *degrees, last = remark
    is_a_judgement = last.tag == "JJ" or (_judges(last.lower) and last.tag[:2] != "RB")
    return is_a_judgement and all(word.lower in _DEGREES for word in degrees)


def _judges(word: str) -> bool:
    return word in load_language("en").seeds and word not in _THINGS_TOO
