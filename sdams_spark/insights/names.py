"""The names under which the page and its tables show themes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.text.languages import load_language
from sdams_spark.themes.model import OR, Theme

_COMMON_REVIEWS = 5


class CommonWording:
    """Themes' names for a page without quotes, which holds no phrase that few reviews use."""

    def __init__(self, sample: pa.Table, themes: Sequence[Theme], languages: Iterable[str]) -> None:
        distinct = sample.group_by("key", use_threads=False).aggregate([("text", "first")])
        self._texts = pc.utf8_lower(distinct["text_first"]).to_pylist()
        self._words = {theme.name: theme.words for theme in themes}
        forms = [f"#{OR}#", "#, #"]
        for language in map(load_language, languages):
            forms += [f"#{language.names.get('and', ', ')}#", *language.names.values()]
            forms += [name for quality in language.qualities.values() for name in quality.values()]
        # Our own wording, as in "Problems with #". Only what stands for # came from reviews.
        self._forms = [re.escape(form).replace(r"\#", "(.+?)s?") for form in [*forms, "#"]]

    def name(self, phrase: str) -> str:
        """The phrase if it is common; else two common words of its theme, or of itself."""
        matches = filter(None, (re.fullmatch(form, phrase) for form in self._forms))
        if any(all(map(self._is_common, each.groups())) for each in matches):
            return phrase
        words = self._words.get(phrase) or sorted(re.findall(r"\w+", phrase), key=len, reverse=True)
        return OR.join([*filter(self._is_common, words[:8])][:2]) or "(rare wording)"

    def _is_common(self, phrase: str) -> bool:
        wanted = pc.utf8_lower(phrase).as_py()
        found = islice((text for text in self._texts if wanted in text), _COMMON_REVIEWS)
        return len(list(found)) == _COMMON_REVIEWS


def numbered(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number."""
    seen, found = Counter[str](), []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found
