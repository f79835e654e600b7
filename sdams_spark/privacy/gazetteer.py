"""The word lists of masking: names, everyday words and places from libraries, and our cue words."""

import gzip
import json
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pkgutil import get_data, iter_modules
from zoneinfo import available_timezones

from sdams_spark.text.languages import LANGUAGES, load_language

_EVERYDAY_USES = 7500
"""In the spelling dictionary's counts, "Tom" and "John" are just below this."""
_RARE_USES = 300
_ENGLISH_LOCALES = ("en_US", "en_GB")
_CUES = tomllib.loads((get_data(__name__, "cues.toml") or b"").decode())
Words = set[str]


class Gazetteer:
    """The lists for text in one language, or by default in English. All are in lower case."""

    def __init__(self, language: str | None) -> None:
        from babel import Locale
        from faker.providers.address.en_US import Provider as Addresses

        self.is_english = language in (None, "en")
        self.given, self.family = _names()
        self.common_given, self.common_family = _names(_ENGLISH_LOCALES)
        """Common in English, so that they count even if they are everyday words: "Mark Brown"."""
        cities = (zone.rpartition("/")[2].replace("_", " ") for zone in available_timezones())
        self.not_people = _lower([*cities, *Addresses.states, *cues("brands"), *cues("places")])
        """Places and brands, of one word or more."""
        self.function_words = set[str]()
        self.everyday = {word for word, uses in english_words().items() if uses >= _EVERYDAY_USES}
        for code in {"en", language or "en"}.intersection(LANGUAGES):
            own, locale = load_language(code), Locale(code)
            self.function_words.update(own.phrases())
            self.everyday.update(own.seeds, *own.themes.values(), *own.clauses.values())
            self.everyday |= _common_words(code) | cues(f"everyday_{code}")
            for dates in (locale.months, locale.days):
                self.everyday |= _lower(dates["format"]["wide"].values())
            self.not_people |= _lower([*locale.territories.values(), *locale.languages.values()])
        self.everyday |= self.function_words | cues("titles") | cues("after_places") | cues("works")

    def is_name(self, word: str) -> bool:
        """Whether it is a listed name, and hardly anything else."""
        is_listed = word in self.given or word in self.family
        return is_listed and len(word) > 2 and self.is_free(word)

    def is_only_a_name(self, word: str) -> bool:
        """Whether it is a name even with no capital or context to say so, unlike "bland"."""
        if not self.is_name(word):
            return False
        if not self.is_english:  # There is no dictionary with which to tell.
            return word in self.common_given and len(word) > 3
        stem, words = word.removesuffix("e"), english_words()
        forms = [f"{word}ly", f"{word}ness", f"{word}ful"]
        if word in self.common_given:
            return words.keys().isdisjoint(forms)
        forms += [f"{stem}ed", f"{stem}ing", f"{word[:-1]}ier"]
        if root := re.fullmatch(r"(.{3,}?)(?:e?rs?|s|ing)", word):  # "Holder", "Parks"
            forms += [f"{root[1]}ed", f"{root[1]}ing"]
        is_rare = len(word) > 4 and words.get(word, 0) < _RARE_USES
        return (is_rare or word in self.common_family) and words.keys().isdisjoint(forms)

    def is_unknown(self, word: str) -> bool:
        """Whether it could be a name that no list has."""
        return len(word) > 2 and english_words().get(word, 0) < _RARE_USES and self.is_free(word)

    def is_free(self, word: str) -> bool:
        return word not in self.everyday and word not in self.not_people


gazetteer = cache(Gazetteer)


@cache
def cues(name: str) -> frozenset[str]:
    """A list in `cues.toml`, or nothing."""
    return frozenset(word.replace("_", " ") for word in _CUES.get(name, "").split())


@cache
def english_words() -> dict[str, int]:
    """A spelling dictionary with counts. Its own loader takes four times as long."""
    return json.loads(gzip.decompress(get_data("spellchecker", "resources/en.json.gz") or b""))


@cache
def _names(locales: tuple[str, ...] = ()) -> tuple[Words, Words]:
    """Faker's given and family names, by default of all its locales."""
    from faker.providers import person

    given, family = set[str](), set[str]()
    for locale in locales or [each.name for each in iter_modules(person.__path__)]:
        for key, names in vars(import_module(f"{person.__name__}.{locale}").Provider).items():
            if isinstance(names, tuple | list | dict) and "name" in key and "format" not in key:
                (family if "last" in key else given).update(_lower(names))
    return given, family


def _common_words(code: str) -> Words:
    """Faker's few hundred, for a language other than English."""
    from faker.providers import lorem

    locales = (each.name for each in iter_modules(lorem.__path__) if code != "en")
    own = (import_module(f"{lorem.__name__}.{name}") for name in locales if name[:2] == code)
    return _lower(word for module in own for word in getattr(module.Provider, "word_list", ()))


def _lower(words: Iterable[object]) -> Words:
    return {word.lower() for word in words if isinstance(word, str)}
