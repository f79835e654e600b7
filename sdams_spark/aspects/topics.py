"""Groups a domain's aspects into topics, and gives each aspect features from its counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

TALLIED_RULES = {"described": ("modifier", "predicate", "manner"), "subject": ("predicate",)}
"""The rules by which a thing counts as described, and as a subject, whatever is said of it."""
COUNT_FEATURES = ("often named", "often described", "often a subject")

_MIN_COMPOUND, _COMPOUND_SHARE = 3, 0.2
_PRIOR_MENTIONS = 4
_HALF_TRUSTED = 300
"""With this many mentions in all, a thing's frequency counts half."""


@dataclass(frozen=True)
class Topics:
    """One domain's common things. Any other is its own topic, with the `rare` features."""

    names: dict[tuple[str, str], str]
    count_features: dict[str, tuple[float, ...]]
    rare: tuple[float, ...]

    @classmethod
    def of(cls, domain: str, counts: pd.DataFrame) -> "Topics":
        """`counts` has modifier, head, and how often that was named, described, and a subject."""
        heads = counts.groupby("head")[["named", *TALLIED_RULES]].sum()
        total = heads["named"].sum()
        trust = total / (total + _HALF_TRUSTED)
        heads.loc[""] = (1, 0, 0)
        columns = [trust * np.log(heads["named"] * 1000 / (total + _HALF_TRUSTED))]
        for column in TALLIED_RULES:
            usual = (heads[column].sum() + 1) / (total + _PRIOR_MENTIONS)
            share = (heads[column] + _PRIOR_MENTIONS * usual) / (heads["named"] + _PRIOR_MENTIONS)
            columns.append(np.log(share / usual))
        count_features = dict(zip(heads.index, zip(*columns, strict=True), strict=True))
        return cls(_names(domain, counts), count_features, count_features.pop(""))

    def name(self, modifier: str, head: str) -> str:
        return self.names.get((modifier, head), head)

    def features(self, head: str) -> tuple[float, ...]:
        """The values of `COUNT_FEATURES`, each around zero for an ordinary thing."""
        return self.count_features.get(head, self.rare)


def _names(domain: str, counts: pd.DataFrame) -> dict[tuple[str, str], str]:
    """A compound is a topic if it is a fair part of its head's uses, as "battery life" is.

    "Hotel staff" is not, where hotels are what every review is about. Spellings that differ by
    a space or a hyphen share the commonest one.
    """
    if counts.empty:
        return {}
    counts = counts.sort_values(["named", "head", "modifier"], ascending=[False, True, True])
    modifier, head, named = counts["modifier"], counts["head"], counts["named"]
    written = (modifier + " " + head).str.strip()
    joined = written.str.replace(r"[ -]", "", regex=True)
    alone = named.where(modifier == "", 0).groupby(head).transform("sum")

    is_subject_matter = modifier.isin([domain, domain.removesuffix("s")]) | (
        (modifier == head.iloc[0]) & (named < 2 * alone)
    )
    is_common = (named >= _COMPOUND_SHARE * alone) & ((named >= _MIN_COMPOUND) | (alone == 0))
    is_one_word = (modifier == "").groupby(joined).transform("any")
    is_topic = is_one_word | (is_common & ~is_subject_matter)
    spelling = written.groupby(joined).transform("first")
    own = dict(zip(zip(modifier, head, strict=True), spelling.where(is_topic), strict=True))
    names = {
        key: name if pd.notna(name) else own.get(("", key[1]), key[1]) for key, name in own.items()
    }
    return {key: name for key, name in names.items() if name != key[1]}
