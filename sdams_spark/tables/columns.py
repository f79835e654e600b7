"""Chooses the columns that hold the text, the title, the label and the domain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sdams_spark.common.errors import InputError, listed
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.headers import plain_name


def _with_prefixes(names: str) -> set[str]:
    return {prefix + name for name in names.split() for prefix in ("", "review", "reviews")}


_TEXTS = _with_prefixes("text body content") | {
    *("review", "reviews", "verifiedreviews", "customerreview", "userreview"),
    *("sentence", "phrase", "comment", "comments", "tweet", "tweettext", "fulltext"),
}
_FURTHER_TEXTS = {"feedback", "customerfeedback", "customercomment", "commenttext", "verbatim"}
"""Taken only if there is none of the above."""
_TITLES = _with_prefixes("title summary headline")
_RATINGS = _with_prefixes("rating ratings score stars star starrating overall overallrating")
_LABELS = {
    *("label", "labels", "sentiment", "polarity", "airlinesentiment", "liked", "votedup"),
    *("recommended", "recommend", "recommendation", "ispositive"),
}
_FURTHER_RATINGS = {"reviewerscore", "nps", "npsscore"}


@dataclass(frozen=True)
class Columns:
    """Positions in a table's columns. `verdicts` seem to hold a rating or a label, used or not."""

    texts: tuple[int, ...]
    title: int | None
    label: int | None
    is_rating: bool
    domain: int | None
    verdicts: tuple[int, ...]

    def describe(self, names: Sequence[str]) -> dict[str, str]:
        """Each role with the name of the column that has it."""
        label = "rating" if self.is_rating else "label"
        roles = {"title": self.title, label: self.label, "domain": self.domain}
        text = {"text": " + ".join(names[index] for index in self.texts)}
        return text | {role: names[index] for role, index in roles.items() if index is not None}


def choose_columns(
    names: Sequence[str],
    options: ReadOptions,
    where: str,
    labeled: bool | None,
    text_hint: Callable[[], str] = lambda: "Choose with --text-column.",
) -> Columns:
    """Take the columns that the options name, or else the only one with a usual name.

    With `labeled=None`, a label is taken if there is one.
    """

    def named(name: str | None, flag: str) -> int | None:
        return None if name is None else position_of(name, names, where, flag)

    def only(found: list[int], role: str, flag: Callable[[int], str], more: str = "") -> int | None:
        if len(found) > 1:
            raise InputError(
                f"'{where}' has several columns that could be the {role}: "
                f"{' and '.join(repr(names[index]) for index in found)}. "
                f"Choose with {' or '.join(f'{flag(i)} {names[i]!r}' for i in found)}{more}."
            )
        return found[0] if found else None

    def lacking(role: str, cure: str) -> InputError:
        return InputError(
            f"'{where}' has no column with a usual name for {role}. "
            f"Its columns are {listed(names)}. {cure}"
        )

    given = (position_of(name, names, where, "--text-column") for name in options.text_column)
    if not (texts := tuple(dict.fromkeys(given))):
        found = _matching(names, _TEXTS) or _matching(names, _FURTHER_TEXTS)
        text = only(found, "text", lambda _: "--text-column", ", or give both to join them")
        if text is None:
            raise lacking("the text", text_hint())
        texts = (text,)

    title = named(options.title_column, "--title-column") if options.use_title else None
    if title is None and options.use_title:
        found = [index for index in _matching(names, _TITLES) if index not in texts]
        # Beside "review/summary", a bare "Title" is the product's.
        prefixed = [index for index in found if plain_name(names[index]).startswith("review")]
        title = only(prefixed or found, "title", lambda _: "--title-column", ", or add --no-title")

    def label_flag(index: int) -> str:
        return "--label-column" if plain_name(names[index]) in _LABELS else "--rating-column"

    usual = _matching(names, _LABELS | _RATINGS) or _matching(names, _FURTHER_RATINGS)
    stated = options.label_column if options.rating_column is None else options.rating_column
    label, is_rating = None, options.rating_column is not None
    if labeled is not False:
        label = named(stated, "--rating-column" if is_rating else "--label-column")
        if label is None and (label := only(usual, "label", label_flag)) is not None:
            is_rating = label_flag(label) == "--rating-column"
        if label is None and labeled:
            raise lacking("a label or a rating", "Choose with --label-column or --rating-column.")
    verdicts = usual if stated is None else _matching(names, {plain_name(stated)})
    domain = named(options.domain_column, "--domain-column")
    return Columns(texts, title, label, is_rating or options.net_promoter, domain, tuple(verdicts))


def position_of(name: str, names: Sequence[str], where: str, flag: str) -> int:
    exact = [index for index, each in enumerate(names) if each == name]
    if len(found := exact or _matching(names, {plain_name(name)})) == 1:
        return found[0]
    if found:
        raise InputError(f"'{where}' has several columns {name!r}. Rename all but one of them.")
    raise InputError(
        f"'{where}' has no column {name!r}. Its columns are {listed(names)}. Choose with {flag}."
    )


def names_a_text_column(names: Sequence[str], options: ReadOptions) -> bool:
    wanted = set(map(plain_name, options.text_column)) or _TEXTS | _FURTHER_TEXTS
    return bool(_matching(names, wanted))


def _matching(names: Sequence[str], wanted: set[str]) -> list[int]:
    return [index for index, name in enumerate(names) if plain_name(name) in wanted]
