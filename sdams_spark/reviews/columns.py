"""Chooses the columns that hold the text, the title, the label and the domain."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import ReadOptions


def _with_prefixes(names: str) -> set[str]:
    return {prefix + name for name in names.split() for prefix in ("", "review", "reviews")}


_TEXTS = _with_prefixes("text body content") | {
    *("review", "reviews", "verifiedreviews", "customerreview", "userreview"),
    *("sentence", "phrase", "comment", "comments", "tweet", "tweettext", "fulltext"),
}
_TITLES = _with_prefixes("title summary headline")
_RATINGS = _with_prefixes("rating ratings score stars star starrating overall overallrating")
_LABELS = {
    *("label", "labels", "sentiment", "polarity", "airlinesentiment", "liked", "votedup"),
    *("recommended", "recommend", "recommendation", "ispositive"),
}


@dataclass(frozen=True)
class Columns:
    """Positions in a table's columns."""

    text: int
    title: int | None
    label: int | None
    is_rating: bool
    domain: int | None

    def describe(self, names: Sequence[str]) -> dict[str, str]:
        """Each role with the name of the column that has it."""
        label = "rating" if self.is_rating else "label"
        roles = {"text": self.text, "title": self.title, label: self.label, "domain": self.domain}
        return {role: names[index] for role, index in roles.items() if index is not None}


def choose_columns(
    names: Sequence[str], options: ReadOptions, where: str, labeled: bool | None
) -> Columns:
    """Take the columns that the options name, or else the only one with a usual name.

    With `labeled=None`, a label is taken if there is one.
    """

    def refuse(problem: str, flag: str) -> InputError:
        listed = ", ".join(repr(name[:40]) for name in names[:40])
        return InputError(f"'{where}' {problem}. Its columns are {listed}. Choose with {flag}.")

    def only(found: list[int], role: str, flag: str) -> int | None:
        if len(found) > 1:
            candidates = " and ".join(repr(names[index]) for index in found)
            raise refuse(f"has several columns that could be the {role}: {candidates}", flag)
        return found[0] if found else None

    def named(name: str | None, flag: str) -> int | None:
        if name is None:
            return None
        exact = [index for index, each in enumerate(names) if each == name]
        if found := exact or _matching(names, {_plain(name)}):
            return only(found, repr(name), flag)
        raise refuse(f"has no column {name!r}", flag)

    text = named(options.text_column, "--text-column")
    if text is None:
        text = only(_matching(names, _TEXTS), "text", "--text-column")
    if text is None:
        hint = (
            "--text-column. The header must be the first line; if there is none, add --column-names"
        )
        raise refuse("has no column with a usual name for the text", hint)

    title = named(options.title_column, "--title-column") if options.use_title else None
    if title is None and options.use_title:
        found = [index for index in _matching(names, _TITLES) if index != text]
        # Beside "review/summary", a bare "Title" is the product's.
        prefixed = [index for index in found if _plain(names[index]).startswith("review")]
        title = only(prefixed or found, "title", "--title-column or --no-title")

    label, is_rating, flags = (
        None,
        options.rating_column is not None,
        "--label-column or --rating-column",
    )
    if labeled is not False:
        label = named(options.rating_column if is_rating else options.label_column, flags)
        if label is None:
            label = only(_matching(names, _LABELS | _RATINGS), "label", flags)
            is_rating = label is not None and _plain(names[label]) in _RATINGS
        if label is None and labeled:
            raise refuse("has no column with a usual name for a label or a rating", flags)
    return Columns(text, title, label, is_rating, named(options.domain_column, "--domain-column"))


def position_of(name: str, names: Sequence[str], where: str, flag: str) -> int:
    exact = [index for index, each in enumerate(names) if each == name]
    if len(found := exact or _matching(names, {_plain(name)})) == 1:
        return found[0]
    listed = ", ".join(repr(name[:40]) for name in names[:40])
    raise InputError(f"'{where}' has no one column {name!r}, but {listed}. Choose with {flag}.")


def names_a_text_column(names: Sequence[str], options: ReadOptions) -> bool:
    wanted = _TEXTS if options.text_column is None else {_plain(options.text_column)}
    return bool(_matching(names, wanted))


def _matching(names: Sequence[str], wanted: set[str]) -> list[int]:
    return [index for index, name in enumerate(names) if _plain(name) in wanted]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
