"""Which words are people's names, and which are everyday words or places, from libraries' lists."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import chain
from pkgutil import iter_modules

from sdams_spark.privacy.spans import cues
from sdams_spark.text.languages import LANGUAGES, load_language

_EVERYDAY_USES = 7500
"""In the spelling dictionary's counts, "Tom" and "John" are just below this."""
_ENGLISH_LOCALES = ("en_US", "en_GB")


@dataclass(frozen=True)
class Gazetteer:
    """All in lower case."""

    given: frozenset[str]
    family: frozenset[str]
    common_given: frozenset[str]
    """Common in English, so that they count even if they are everyday words: "Mark Brown"."""
    common_family: frozenset[str]
    everyday: frozenset[str]
    dictionary: frozenset[str]
    """Rare words too, but no names."""
    function_words: frozenset[str]
    not_people: frozenset[str]


@cache
def gazetteer(language: str | None) -> Gazetteer:
    """For text in this language, or in English."""
    from babel import Locale

    given, family = _names()
    own = [load_language(code) for code in {"en", language} if code in LANGUAGES]
    function_words = frozenset(chain.from_iterable(each.phrases() for each in own))
    everyday = {word for word, uses in _english().items() if uses >= _EVERYDAY_USES}
    everyday |= function_words | cues("titles")
    not_people = set(cues("brands") | cues("places"))
    for each in own:
        everyday.update(each.seeds, *each.themes.values(), *each.clauses.values())
        locale = Locale(each.code)
        everyday |= _lower(locale.months["format"]["wide"].values())
        everyday |= _lower(locale.days["format"]["wide"].values())
        not_people |= _lower([*locale.territories.values(), *locale.languages.values()])
    common_given, common_family = _names(_ENGLISH_LOCALES)
    dictionary = (_english().keys() - given - family) | everyday
    return Gazetteer(
        given,
        family,
        common_given,
        common_family,
        frozenset(everyday),
        frozenset(dictionary),
        function_words,
        frozenset(not_people),
    )


@cache
def _names(locales: tuple[str, ...] = ()) -> tuple[frozenset[str], frozenset[str]]:
    """Faker's given and family names, by default of all its locales."""
    from faker.providers import person

    given, family = set[str](), set[str]()
    for locale in locales or [each.name for each in iter_modules(person.__path__)]:
        for key, names in vars(import_module(f"{person.__name__}.{locale}").Provider).items():
            if isinstance(names, tuple | list | dict) and "name" in key and "format" not in key:
                (family if "last" in key else given).update(_lower(names))
    return frozenset(given), frozenset(family)


@cache
def _english() -> dict[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker("en").word_frequency.dictionary


def _lower(words: Iterable[object]) -> set[str]:
    return {word.lower() for word in words if isinstance(word, str) and len(word) > 1}
