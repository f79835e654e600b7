"""What each character and word means to the clause splitter."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sdams_spark.text.languages import load_language

# Kinds of character. A syllable, of Chinese, Japanese or Korean, is a token by itself.
SPACE, LETTER, SYLLABLE, SYMBOL, DOT, STOP, QUERY, SEMICOLON, COMMA, DASH, OPENER, CLOSER = range(
    12
)
_MARKS = {
    LETTER: "'\u2019",
    DOT: ".",
    STOP: "!\u3002\uff01\u2026\u0964",
    QUERY: "?\uff1f\u061f",
    SEMICOLON: ";\uff1b\u061b|\u2022",
    COMMA: ",\u3001\uff0c\u060c",
    DASH: "-\u2013\u2014",
    OPENER: "(\uff08",
    CLOSER: ")\uff09",
}
_SYLLABLES = ((0x3005, 0x3006), (0x3041, 0x3100), (0x3400, 0xA000), (0xAC00, 0xD7A4))

# A token's roles. `en.toml` explains those of words, under [clauses].
WORD, CONTENT, JUDGES, SUBJECT, VERB, ARTICLE, LEANS, UNREAL, GREETS = (1 << n for n in range(9))
ABBREVIATION, PAUSES, JOINS, TURNS, BREAKS, BREAKS_AFTER = (1 << n for n in range(9, 15))
ENDS, ASKS, ENDS_PHRASE = (1 << n for n in range(15, 18))
LONGEST_PHRASE = 5


@cache
def characters() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """The kind and the lower case of each of the first 65,536 characters."""
    chars = list(map(chr, range(0x10000)))
    by_category = {"L": LETTER, "M": LETTER, "N": LETTER, "Z": SPACE}
    kinds = np.array([by_category.get(unicodedata.category(c)[0], SYMBOL) for c in chars], np.uint8)
    kinds[:33], kinds[0xFE00:0xFE10] = SPACE, SYMBOL
    for first, end in _SYLLABLES:
        kinds[first:end] = SYLLABLE
    for kind, marks in _MARKS.items():
        kinds[list(map(ord, marks))] = kind
    lower = np.array([ord(char.lower()[0]) for char in chars], np.uint16)
    lower[0x2019] = ord("'")
    return kinds, lower


def word_roles(code: str) -> dict[str, int]:
    """For each listed word or phrase. Any other word is CONTENT."""
    language = load_language(code)
    roles = dict.fromkeys((*language.function_words, *language.conjunctions), 0)
    roles |= dict.fromkeys(language.seeds, JUDGES)
    roles |= dict.fromkeys(language.negators, JUDGES)
    by_list = {
        "subjects": SUBJECT,
        "verbs": VERB,
        "articles": ARTICLE,
        "leaning": LEANS,
        "unreal": UNREAL,
        "greetings": GREETS,
        "abbreviations": ABBREVIATION,
        "joining": JOINS,
        "turning": JOINS | TURNS,
        "breaking": BREAKS,
        "breaking_after": BREAKS_AFTER,
        "plain": 0,
    }
    for name, words in language.clauses.items():
        for word in words:
            roles[word] = roles.get(word, 0) & ~JUDGES | by_list[name]
    return roles
