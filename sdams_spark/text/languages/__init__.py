"""A language is one TOML file in this folder. This module imports nothing heavy."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import product

LANGUAGES = tuple(
    sorted(
        file.name.removesuffix(".toml")
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    )
)
Words = tuple[str, ...]


@dataclass(frozen=True)
class Language:
    """`en.toml` explains each list. Those before `seeds` belong to the feature spec."""

    code: str
    name: str
    function_words: Words
    conjunctions: Words
    contrasts: Words
    concessions: Words = ()
    negators: Words = ()
    modal_negators: Words = ()
    trailing_negators: Words = ()
    word_negators: Words = ()
    clause_negators: Words = ()
    back_scope: int = 0
    degrees: Words = ()
    wishes: Words = ()
    idioms: Words = ()
    verdicts: Words = ()
    doubled: Words = ()
    numerals: Words = ()
    stars: Words = ()
    out_of: Words = ()
    classes: Words = ()
    rewrites: Sequence[Sequence[str]] = ()
    spaced: bool = True
    capitals_mark_names: bool = True
    seeds: dict[str, float] = field(default_factory=dict)
    """From -1 to 1."""
    clauses: dict[str, Words] = field(default_factory=dict)
    themes: dict[str, Words] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    qualities: dict[str, dict[str, str]] = field(default_factory=dict)

    def phrases(self) -> dict[str, str | None]:
        """What must be one token, with that token if it is not spelt as the phrase is."""
        lists = [self.function_words, self.conjunctions, self.contrasts, self.concessions]
        lists += [self.negators, self.modal_negators, self.trailing_negators]
        lists += [self.word_negators, self.clause_negators, self.verdicts]
        lists += [self.degrees, self.wishes, self.idioms]
        phrases: dict[str, str | None] = {phrase: None for each in lists for phrase in each}
        for value, number in (*enumerate(self.numerals), *((n, str(n)) for n in range(11))):
            if value <= 5:
                phrases |= {f"{number} {star}": f"{value}/5" for star in self.stars}
            for of, top in product(self.out_of, (5, 10) if value <= 5 else (10,)):
                for scale in (str(top), *self.numerals[top : top + 1]):
                    phrases[f"{number} {of} {scale}"] = f"{value}/{top}"
        for value, phrase in product(range(1, 6), self.classes):
            phrases[phrase.replace("#", f"{value}/5")] = max(phrase.split(), key=len)
        return phrases


@cache
def load_language(code: str, spec: int = 3) -> Language:
    """With the lists that this version of the feature spec reads."""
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
    newer = data.pop("spec_3", {})
    sentences = {key: data.pop(key, {}) for key in ("names", "qualities")}
    data |= data.pop("words") | (newer if spec >= 3 else {})
    for key, value in data.items():
        if isinstance(value, dict):
            data[key] = {name: _words(listed) for name, listed in value.items()}
        elif isinstance(value, str) and key != "name":
            data[key] = _words(value)
    return Language(code, **data, **sentences, seeds=seeds)


def _words(text: str) -> Words:
    return tuple(word.replace("_", " ") for word in text.split())
