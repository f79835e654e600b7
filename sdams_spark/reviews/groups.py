"""A domain's groups: which spellings in the `--by` column are one, and which are too small."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

EVERYONE = ""
"""In place of a group's name: all of the domain's reviews."""
BLANK, OTHERS = UNNAMED = ("(blank)", "(smaller groups)")
_LETTERS_PER_CAPITAL = 3
"""As in McDonald and easyJet. An identifier such as aBxQ changes case more often."""


@dataclass(frozen=True)
class Groups:
    sizes: dict[str, int] = field(default_factory=dict)
    """The reviews of each group, the largest first."""
    names: dict[str, str] = field(default_factory=dict)
    """The group of each spelling. Any other spelling belongs to `OTHERS`."""

    @classmethod
    def of(cls, spellings: Mapping[str, int], reviews: int, limit: int) -> "Groups":
        """From the commonest spellings in so many reviews. A group takes its commonest as name."""
        alike = defaultdict(list)
        for spelling in sorted(
            spellings, key=lambda each: (-spellings[each], not each.istitle(), each)
        ):
            alike[_key(spelling)].append(spelling)
        sizes = {key: sum(spellings[each] for each in own) for key, own in alike.items()}
        largest = sorted(alike, key=lambda key: -sizes[key])[:limit]
        names = {each: alike[key][0] for key in largest for each in alike[key]}
        kept = {alike[key][0]: sizes[key] for key in largest}
        if rest := reviews - sum(kept.values()):
            kept[OTHERS] = kept.get(OTHERS, 0) + rest
        return cls(kept, names)

    @property
    def merged(self) -> dict[str, list[str]]:
        """The other spellings of each group that has any."""
        others = defaultdict(list)
        for spelling, name in self.names.items():
            if spelling != name:
                others[name].append(spelling)
        return dict(others)


def _key(spelling: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", spelling).split())
    is_code = len(plain) == 1 or any(map(_is_code, re.findall(r"[^\W_]+", plain)))
    return plain if is_code else plain.casefold()


def _is_code(word: str) -> bool:
    if not word.isalpha():
        return not re.fullmatch(r"\d+(st|nd|rd|th)?", word, re.IGNORECASE)
    capitals = 1 + sum(letter.isupper() for letter in word[1:])
    return not word.isupper() and capitals > 1 and len(word) < _LETTERS_PER_CAPITAL * capitals
