"""The tokens of feature spec 2: words, emoticons, emoji, ratings and marks, once normalised."""

import re
import unicodedata
from itertools import chain, groupby

from sdams_spark.text.languages import Language

FULL_STOP, COMMA = ".", ","
EMOTICONS = {
    ":)": r"[:=]['-]?[)\]]+|(?<!\S)\(-?:(?!\S)|\^_*\^|:o\)",
    ":(": r"[:=]['-]?[(\[]+(?!\w)|(?<!\S)\)-?:(?!\S)|;\(|-_+-|>_+<|~_~|\bt_t\b",
    ":d": r"[:=]-?d+\b|(?<!\S)xd\b",
    ";)": r";-?[)d](?!\w)",
    ":p": r"[:;=]-?p\b",
    ":/": r"[:=]-?[/\\|](?![\w/\\])",
    "<3": r"<+3+(?![\w%]|[.,]\d)",
    "</3": r"</3+\b",
}
_MAX_WORD_CHARS = 40
_INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_IGNORED = re.compile(f"[{_INVISIBLE}\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
_APOSTROPHES = re.compile("[\u2018\u2019\u00b4\u02bc`]")
_ADDRESS = re.compile(r"https?://\S*|\bwww\.\S*|(?<!\w)@\w+")
_IDEOGRAPHS = "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_LETTER = rf"(?:[^\W_{_IDEOGRAPHS}]|[\u0300-\u036f])"
EMOJI = "".join(map(chr, chain(range(0x2600, 0x27C0), [0x2B50], range(0x1F300, 0x1FB00))))
_TOKENS = {
    **EMOTICONS,
    "number": r"(?<![\d/])\d\d?(?:[.,]5)?/(?:5|10)(?![\w/])|\d+(?:[.,:/]\d+)+",
    "word": rf"{_LETTER}+(?:['-]{_LETTER}+)*",
    "unspaced": f"[{_IDEOGRAPHS}]+",
    "stars": "(?=[\u2605\u2606\u2b50]{5}(?![\u2605\u2606\u2b50]))[\u2605\u2b50]+\u2606*",
    "symbol": f"[!?{EMOJI}]",
    FULL_STOP: r"[.\u3002]+",
    COMMA: r"[,;:()\u2013\u2014\u3001]+|--+|(?<!\S)-(?!\S)",
}
_TOKEN, _NAMES = re.compile("|".join(f"({each})" for each in _TOKENS.values())), ["", *_TOKENS]
_PLAIN = re.compile(rf"(?!xd\b)([a-z]{{1,{_MAX_WORD_CHARS}}})([.,!?]?)")
_SIMPLE = re.compile(rf"(?!xd\b)[a-z.,!?\"()*/-]{{2,{_MAX_WORD_CHARS}}}(?:(?<=[a-z])[;:])?")
_SIMPLE_TOKEN = re.compile(r"[a-z]+(?:-[a-z]+)*|[!?]|\.+|[,;:()]+|--+")
_SIMPLE_MARKS = {".": FULL_STOP} | dict.fromkeys(",;:()-", COMMA)
_UNSPACED = re.compile("[\u30a1-\u30fa][\u30a1-\u30fa\u30fc]{0,20}|.")
"""Each character, but a run of katakana is one word."""
_STRETCH = re.compile(r"([a-z\u00e0-\u00ff])\1\1")


class Splitter:
    """Splits a piece of text, which holds no ASCII space, by one language's rules."""

    def __init__(self, language: Language) -> None:
        self._rewrites = [(re.compile(old), new) for old, new in language.rewrites]
        self._needs_rules = re.compile(
            "|".join([_STRETCH.pattern, *(old for old, _ in language.rewrites)])
        )
        self._doubled = {_squeezed(word): word for word in language.doubled}

    def __call__(self, piece: str) -> list[str]:
        piece = piece.lower() if piece.isascii() else _normalised(piece)
        if not self._needs_rules.search(piece):  # As below, but far sooner.
            if plain := _PLAIN.fullmatch(piece):
                return [plain[1], plain[2]] if plain[2] else [piece]
            if _SIMPLE.fullmatch(piece):
                return [_SIMPLE_MARKS.get(each[0], each) for each in _SIMPLE_TOKEN.findall(piece)]
        piece = _ADDRESS.sub(" ", piece.replace("`", "'"))
        for pattern, replacement in self._rewrites if self._needs_rules.search(piece) else ():
            piece = pattern.sub(replacement, piece)
        return list(chain.from_iterable(map(self._tokens, _TOKEN.finditer(piece))))

    def _tokens(self, match: re.Match[str]) -> list[str]:
        name, text = _NAMES[match.lastindex or 0], match[0]
        if name == "unspaced":
            return _UNSPACED.findall(text)
        if name == "stars":
            return [f"{len(text.rstrip('☆'))}/5"]
        if name == "word" and _STRETCH.search(text):
            text = self._doubled.get(_squeezed(text)) or re.sub(r"(\D)\1{2,}", r"\1", text)
        if name in ("word", "number", "symbol"):
            return [text.replace(",", ".")] if len(text) <= _MAX_WORD_CHARS else []
        return [name]


def _normalised(text: str) -> str:
    """Lower case, in Unicode's compatibility form, and without what cannot be seen."""
    text = _APOSTROPHES.sub("'", _IGNORED.sub("", text))
    return unicodedata.normalize("NFKC", text).lower().replace("\u2010", "-")


def _squeezed(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))
