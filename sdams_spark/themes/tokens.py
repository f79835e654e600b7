"""The tokens that themes are over, and what a language's lists say about them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import Stemmer

from sdams_spark.text.languages import load_language
from sdams_spark.text.terms import composition as role
from sdams_spark.text.terms.specs import PHRASES, FeatureSpec, feature_spec
from sdams_spark.text.terms.term import GLUE

Key = tuple[str, ...]
"""The stems of a word's or a phrase's tokens. Every negation has the stem `NOT`."""
NOT = "\u00ac"


class _ThemeSpec(FeatureSpec):
    def __reduce__(self) -> tuple:
        return theme_spec, (self.version, self.language)


@cache
def theme_spec(version: int, language: str) -> FeatureSpec:
    """A model's own tokens and their pairs, unmarked: "can't log in" is still about "log in"."""
    spec = feature_spec(PHRASES, version, language)
    roles = {word: of & (role.SILENT | role.ALONE) for word, of in spec.grammar.roles.items()}
    grammar = replace(spec.grammar, numbers=role.Numbers(bigrams=True), roles=roles)
    return _ThemeSpec("themes", version, language, spec.split, grammar)


class Stems:
    """One language's stemmer, with the lists of its file's `[themes]` table as stems."""

    def __init__(self, version: int, code: str) -> None:
        self.spec, self.language = theme_spec(version, code), load_language(code)
        name = self.language.name.lower()
        stem = Stemmer.Stemmer(name).stemWord if name in Stemmer.algorithms() else str
        self._stem = cache(stem)
        self._roles = feature_spec(PHRASES, version, code).grammar.roles
        self.seeds = {self.of_phrase(word): value for word, value in self.language.seeds.items()}
        self._lists = {n: set(map(self.of_phrase, w)) for n, w in self.language.themes.items()}
        wishes = self.language.themes.get("wishing", self.language.wishes)
        self.wishing = [" ".join(self.spec.tokens(phrase)) for phrase in wishes]
        self.qualities = defaultdict[Key, dict[str, str]](dict)
        """By their stems, the words of the language's qualities, each with its quality."""
        for name, quality in self.language.qualities.items():
            for word in quality["words"].split():
                self.qualities[self.of_phrase(word.replace("_", " "))][word] = name

    def of(self, tokens: Iterable[str]) -> Key:
        return tuple(NOT if self._negates(each) else self._stem(each) for each in tokens)

    def of_phrase(self, phrase: str) -> Key:
        return self.of(self.spec.tokens(phrase))

    def listed(self, name: str) -> set[Key]:
        return self._lists.get(name, set())

    def quality_of(self, key: Key, written: str) -> str:
        """The quality that a keyword stands for, if any. "Politics" is no form of "polite"."""
        for word, name in self.qualities.get(key, {}).items():
            if "_" in word or written.startswith((word, word[:-1] + "ing", word[:-1] + "ie")):
                return name
        return ""

    def is_content(self, token: str) -> bool:
        """Whether it is a word, and more than grammar."""
        is_word = token[0].isalpha() and (len(token) > 1 or not token.isascii())
        return is_word and token not in self._roles

    def is_grammar(self, token: str) -> bool:
        return token in self._roles and token[0].isalpha() and (token,) not in self.seeds

    def written(self, tokens: Iterable[str]) -> str:
        return (" " * self.language.spaced).join(tokens).replace(GLUE, " ")

    def _negates(self, token: str) -> bool:
        negating = role.NEGATES | role.OPERATOR
        return self._roles.get(token, 0) & negating == negating


stems_of = cache(Stems)
