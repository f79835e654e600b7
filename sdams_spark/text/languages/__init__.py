"""A language is one TOML file in this folder. This module imports nothing heavy."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import islice, product

LANGUAGES = tuple(
    sorted(
        file.name.removesuffix(".toml")
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    )
)
Words = tuple[str, ...]
_JUDGED_TEXTS, _JUDGED_CHARS, _MIN_CLUES = 500, 600, 12


@dataclass(frozen=True)
class Language:
    """`en.toml` explains each list. All but `seeds` belong to the feature spec, and are frozen."""

    code: str
    name: str
    function_words: Words
    conjunctions: Words
    contrasts: Words
    concessions: Words = ()
    negators: Words = ()
    modal_negators: Words = ()
    trailing_negators: Words = ()
    degrees: Words = ()
    wishes: Words = ()
    idioms: Words = ()
    doubled: Words = ()
    numerals: Words = ()
    stars: Words = ()
    out_of: Words = ()
    rewrites: Sequence[Sequence[str]] = ()
    spaced: bool = True
    capitals_mark_names: bool = True
    seeds: dict[str, float] = field(default_factory=dict)
    """From -1 to 1."""
    clauses: dict[str, Words] = field(default_factory=dict)

    def phrases(self) -> dict[str, str | None]:
        """What must be one token, with that token if it is not spelt as the phrase is."""
        lists = [self.function_words, self.conjunctions, self.contrasts, self.concessions]
        lists += [self.negators, self.modal_negators, self.trailing_negators]
        lists += [self.degrees, self.wishes, self.idioms]
        phrases: dict[str, str | None] = {phrase: None for each in lists for phrase in each}
        for value, number in (*enumerate(self.numerals), *((n, str(n)) for n in range(11))):
            if value <= 5:
                phrases |= {f"{number} {star}": f"{value}/5" for star in self.stars}
            for of, top in product(self.out_of, (5, 10) if value <= 5 else (10,)):
                for scale in (str(top), *self.numerals[top : top + 1]):
                    phrases[f"{number} {of} {scale}"] = f"{value}/{top}"
        return phrases


@cache
def load_language(code: str) -> Language:
    data = tomllib.loads((files(__name__) / f"{code}.toml").read_text("utf-8"))
    endings = data.pop("endings", {})
    strengths = {"positive": 1.0, "negative": -1.0, "mildly_positive": 0.5, "mildly_negative": -0.5}
    seeds = {
        form: strengths[side]
        for side, listed in data.pop("seeds").items()
        for word in _words(listed)
        for form in (
            [word[:-1] + end for end in endings[word[-1]]] if word[-1] in endings else [word]
        )
    }
    lists = {key: _words(text) for key, text in data.pop("words").items()}
    clauses = {key: _words(text) for key, text in data.pop("clauses", {}).items()}
    return Language(code, **data, **lists, seeds=seeds, clauses=clauses)  # type: ignore[arg-type]


def detect_language(texts: Iterable[str | None]) -> str | None:
    """The language whose function words the texts plainly use most, if there is one."""
    sample = " ".join((text or "")[:_JUDGED_CHARS] for text in islice(texts, _JUDGED_TEXTS)).lower()
    words = Counter(re.findall(r"\b[a-z\u00df-\u00ff]+\b|[\u3040-\u9fff]", sample))
    clues = {code: sum(words[word] for word in _clues(code)) for code in LANGUAGES}
    second, best = sorted(clues, key=lambda code: clues[code])[-2:]
    is_plain = clues[best] >= max(_MIN_CLUES, 2 * clues[second], 0.06 * words.total())
    return best if is_plain else None


@cache
def _clues(code: str) -> set[str]:
    """Its function words that no other language has."""

    def common(language: Language) -> set[str]:
        return {*language.function_words, *language.conjunctions, *language.negators}

    others = (common(load_language(other)) for other in LANGUAGES if other != code)
    return common(load_language(code)).difference(*others)


def _words(text: str) -> Words:
    return tuple(word.replace("_", " ") for word in text.split())
