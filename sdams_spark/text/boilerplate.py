"""Sentences that a site or a form adds to many reviews: notices, footers and date stamps.

A sentence is kept as it reads, with <date> and <number> in place of what varies.
"""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.text.keys import on_one_line
from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.layout.own_words import own_parts
from sdams_spark.text.layout.passages import passages
from sdams_spark.text.layout.screening import laid_out, replaced
from sdams_spark.text.written_dates import date_pattern, replace_dates

DATE, NUMBER = "<date>", "<number>"
_MAX_TEXTS, _MAX_CANDIDATES, _MAX_SENTENCE_CHARS = 20_000, 200, 500
_MIN_REVIEWS, _MIN_SHARE = 10, 0.005
_LONG, _MEDIUM, _SHORT = 14, 6, 4
"""In words. Many people do write the same few, so a shorter notice needs more evidence."""
_SHARE_OF_SHORT_PRAISE = 0.1
_TOGETHER = 0.8
"""The Jaccard index of their reviews from which sentences are parts of one notice."""

_ANY_NUMBER = r"\b[A-Z-]*\d[\dA-Z]*(?:[-.,:/][A-Z]*\d[\dA-Z]*)*"
_ANY_WORD = r"[^\s\d[:punct:]]+"
_VARYING = {DATE: date_pattern(_ANY_WORD, _ANY_WORD), NUMBER: _ANY_NUMBER}
_SENTENCE = re.compile(
    r"\[[^\[\]\n]{12,}\]|\S(?:[^\n.!?|。！？\[]+|\[(?![^\[\]\n]{12,}\])|[.!?]+(?=[\w,/]))*"
    r"""[.!?|。！？]*["')]?"""
)
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|(?<![<\w])[^\W\d_]+(?:['’]\w+)?")
_TAG = re.compile(rf"\[.{{12,}}\]|.*\||.*[:：] ?{DATE}\W*")
"""As in "[Sponsored review]", "Not Verified |" and "Visited: 3 May"."""
_STAMP = re.compile(rf".*[:：#] ?#?{NUMBER}\W*|.*{DATE}.*")
"""As in "Order: 1234" and "Stayed in May 2026"."""


def learn_boilerplate(texts: pa.Array) -> list[str]:
    """The sentences that are added to many different plain texts, the commonest first."""
    texts = pc.unique(texts.drop_null())
    texts = _generalised(texts[:: 1 + len(texts) // _MAX_TEXTS])
    reviews = [dict.fromkeys(map(str.strip, _SENTENCE.findall(text))) for text in texts.to_pylist()]
    counts = Counter(sentence for review in reviews for sentence in review)
    least = max(_MIN_REVIEWS, _MIN_SHARE * len(reviews))
    holders = {
        sentence: {row for row, review in enumerate(reviews) if sentence in review}
        for sentence, count in counts.most_common(_MAX_CANDIDATES)
        if count >= least and len(sentence) <= _MAX_SENTENCE_CHARS and _WORD.search(sentence)
    }
    own_words = [tuple(each for each in review if counts[each] < least) for review in reviews]

    def is_boilerplate(sentence: str, rows: set[int]) -> bool:
        if _TAG.fullmatch(sentence):
            return True
        # A pasted complaint is the whole review. A notice comes with each writer's own words.
        if len({own_words[row] for row in rows} - {()}) < max(least, len(rows) / 3):
            return False
        notice = " ".join(
            each for each, its in holders.items() if len(rows & its) >= _TOGETHER * len(rows | its)
        )
        words = len(_WORD.findall(notice))
        if words >= _LONG:
            return True
        if -1 in (sides := _sides(notice)):
            return False
        if _STAMP.fullmatch(sentence):
            return True
        if words >= _SHORT and 1 in sides and len(rows) >= _SHARE_OF_SHORT_PRAISE * len(reviews):
            return True
        return words >= _MEDIUM and _texts_with_half_of(sentence, texts) < 2 * len(rows)

    return [sentence for sentence, rows in holders.items() if is_boilerplate(sentence, rows)]


def without_boilerplate(texts: pa.Array, sentences: Sequence[str]) -> pa.Array:
    """Plain texts without the sentences. One that had nothing else is empty, and nulls stay."""
    if not sentences:
        return texts
    hint, whole = _patterns(tuple(sentences))
    held = pc.match_substring_regex(texts, hint).fill_null(False)
    if not held.true_count:
        return texts
    rest = pc.replace_substring_regex(texts.filter(held), whole, "")
    return pc.replace_with_mask(texts, held, pc.utf8_trim_whitespace(rest))


@cache
def _patterns(sentences: tuple[str, ...]) -> tuple[str, str]:
    """A pattern of literals that is quick to compile and to rule out, and the exact one."""
    hints, wholes = [], []
    for sentence in sorted(sentences, key=len, reverse=True):
        parts = re.split(f"({DATE}|{NUMBER})", sentence)
        literals = [r"[\s\xa0]+".join(map(_escaped, part.split(" "))) for part in parts]
        hints.append(max(literals[::2], key=len))
        wholes.append("".join(map(_VARYING.get, parts, literals)))
    return "|".join(hints), rf"(?:{'|'.join(wholes)}) *"


def _escaped(literal: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", literal)


def _generalised(texts: pa.Array) -> pa.Array:
    """With placeholders, and a line for each passage. Headings and replies are left out."""
    rows = laid_out(texts)
    lines = [
        "\n".join(" ".join(text[a:b].split()) for a, b, *_ in passages(text, own_parts(text)))
        for text in texts.take(rows).to_pylist()
    ]
    texts = replaced(on_one_line(texts), rows, lines)
    return pc.replace_substring_regex(replace_dates(texts, DATE), _ANY_NUMBER, NUMBER)


def _texts_with_half_of(sentence: str, texts: pa.Array) -> int:
    """How many hold its commoner half. People's own phrases also occur in other sentences."""
    halves = sentence[: len(sentence) // 2], sentence[len(sentence) // 2 :]
    return max(pc.match_substring(texts, half).true_count for half in halves)


def _sides(sentence: str) -> set[int]:
    """1 if it holds a positive seed word, and -1 if it holds a negative one or a negation."""
    (code,) = detect_languages(pa.array([sentence])).to_pylist()
    language = load_language(code if code in LANGUAGES else "en")
    text = re.sub(r"n['’]t\b|(?<=can)not\b", " not", sentence.lower())
    sides = {word: 1 if polarity > 0 else -1 for word, polarity in language.seeds.items()}
    sides |= dict.fromkeys((*language.negators, *language.modal_negators), -1)
    sides |= dict.fromkeys(("thank", "thanks"), 1)
    edge, spelt = " " * language.spaced, " ".join(["", *re.findall(r"\w+", text), ""])
    # A longer word may have an ending: "crashing".
    return {side for word, side in sides.items() if edge + word + edge * (len(word) < 5) in spelt}
