"""Themes as they are stored. New fields need defaults."""

import re
from collections.abc import Set
from typing import Literal

from pydantic import BaseModel, Field

OTHER = "Other"
OR = " / "
"""Release 0.3 joined two keywords by this to name a theme."""
Kind = Literal["subject", "problem", "merit", "wish"]


class Theme(BaseModel):
    """A list of weighted words. A clause has the theme if its weights reach the threshold.

    Several may have one name. They then count as one theme.
    """

    name: str
    learned_as: str = ""
    """Its name before the user gave it another."""
    parent: str = ""
    description: str = ""
    kind: Kind = "subject"
    """A subject takes clauses on any side, and any other kind only those of its own."""
    words: list[str] = []
    """As its row in a themes file has them."""
    shown: bool = True
    is_given: bool = False
    """Whether the user's files name it."""
    is_taught: bool = False
    """Whether it was learned from the user's name, words or coded rows, and not found."""
    weights: dict[str, float] = {}
    threshold: float | None = None
    """None for a theme of release 0.3. Those compete for a clause, as `ThemeMatcher` says."""
    phrases: list[str] = []
    """Each is enough by itself, whatever the weights come to."""
    ruled_out: list[str] = []
    """A clause with one of these phrases never has the theme."""
    share: float = 0.0
    criticised: float = 0.0
    """The shares of the sampled reviews that have it, and that complain of it."""
    example: str = ""

    @property
    def identity(self) -> str:
        return self.learned_as or self.name


class GivenTheme(BaseModel):
    """A row of `--themes`. Without a domain or a language, it holds in all of them."""

    name: str
    words: list[str] = []
    description: str = ""
    parent: str = ""
    learned_as: str = ""
    shown: bool = True
    domain: str | None = None
    language: str | None = None
    where: str = Field(default="", exclude=True)

    @property
    def identity(self) -> str:
        return self.learned_as or self.name


class Verdict(BaseModel):
    """What a coder said of a random row, and what a model that it had not taught said."""

    id: str
    coded: list[str]
    predicted: list[str]
    """Themes by their `identity`, or one label."""


class ThemeList(BaseModel):
    """One domain's themes in one language, with the version of the tokens that they are over."""

    language: str
    version: int
    themes: list[Theme]
    other: Theme = Theme(name="")
    """The words for any other subject. A clause with none, and no theme, is a general verdict."""
    sides: Theme | None = None
    """From coded rows: a clause complains if its weights, less its score, reach the threshold."""
    wishing: list[str] = []
    """The phrases that make a clause a wish."""
    marks: dict[str, dict[str, bool]] = {}
    """By a review's id: the themes that a reader said it has or has not."""
    only_given: bool = False
    """Whether found themes are counted together, as "Other"."""
    verdicts: list[Verdict] = []
    label_verdicts: list[Verdict] = []
    coder: str | None = None
    """The language model whose rows the verdicts are of, if no person's."""
    sampled_from: int = 0
    """How many different reviews those rows were drawn from."""
    reviews: int = 0
    """How many reviews the domain had when the themes were learned."""
    sample_digest: str = ""
    guidance_digest: str = ""
    """Hashes of what they were learned from, so that the work is not repeated."""

    @property
    def ranked(self) -> list[Theme]:
        return sorted(self.themes, key=lambda theme: -theme.criticised)

    @property
    def counted(self) -> list[Theme]:
        """Those that a review can be given, the most criticised first."""
        shown = [theme for theme in self.ranked if theme.shown]
        if not self.only_given:
            return shown
        return [*(theme for theme in shown if theme.is_given), Theme(name=OTHER)]

    @property
    def lists(self) -> list[Theme]:
        return [*self.themes, self.other, *filter(None, [self.sides])]

    @property
    def terms(self) -> set[str]:
        return {term for theme in self.lists for term in theme.weights}

    @property
    def found_words(self) -> set[str]:
        """The words and phrases that came from reviews, besides its terms."""
        found = (theme for theme in self.lists if not theme.is_given)
        return {word for theme in found for word in (*theme.words, *theme.name.split(OR)[1:])}

    @property
    def quoted(self) -> set[str]:
        """Those, and the example clauses."""
        return self.found_words | {theme.example for theme in self.themes} - {""}

    def without(self, gone: Set[str]) -> "ThemeList":
        """Less these terms, words and clauses. What the user wrote stays.

        A found theme goes too if it loses a word of its name, and so does a heading.
        """

        def is_gone(name: str) -> bool:
            words = re.findall(r"\w+(?:['-]\w+)*", name.lower())
            words += [word.removesuffix("s") for word in words]
            unspaced = (word for word in gone if word >= "\u3000")  # Chinese and Japanese.
            return not gone.isdisjoint(words) or any(word in name for word in unspaced)

        kept = self.model_copy(deep=True)
        for theme in kept.lists:
            own = gone - set(map(str.lower, theme.words)) if theme.is_given else gone
            theme.weights = {term: by for term, by in theme.weights.items() if term not in own}
            theme.example = "" if theme.example in own else theme.example
            if not theme.is_given:
                theme.words = [word for word in theme.words if word not in own]
                theme.name = "" if is_gone(theme.name) else theme.name
                theme.parent = "" if is_gone(theme.parent) else theme.parent
        kept.themes = [theme for theme in kept.themes if theme.name]
        return kept
