"""Chooses the columns that hold the text, the title, the label and the domain."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from sdams_spark.common.errors import InputError, listed
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.headers import SUBNAME, plain_name


def _with_prefixes(names: str) -> set[str]:
    return {prefix + name for name in names.split() for prefix in ("", "review", "reviews")}


_TEXTS = _with_prefixes("text body content") | {
    *("review", "reviews", "verifiedreviews", "customerreview", "userreview"),
    *("sentence", "phrase", "comment", "comments", "tweet", "tweettext", "fulltext"),
}
_FURTHER_TEXTS = {
    *("feedback", "customerfeedback", "customercomment", "commenttext", "verbatim", "selftext")
}
"""Taken only if there is none of the above."""
_TITLES = _with_prefixes("title summary headline")
_RATINGS = _with_prefixes("rating ratings score stars star starrating overall overallrating")
_LABELS = {
    *("label", "labels", "sentiment", "polarity", "airlinesentiment", "liked", "votedup"),
    *("recommended", "recommend", "recommendation", "ispositive"),
}
_FURTHER_RATINGS = {"reviewerscore", "nps", "npsscore"}
_OF_A_FORUM = {"subreddit", "createdutc", "selftext", "upvoteratio", "numcomments"}
"""Beside any of these, a score counts votes."""
_WRAPPERS = re.compile(
    rf"^.*{SUBNAME}|^((attributes|node|data|fields|_source)\.|im:)+|\.(label|text|value)$"
)
"""What surveys and APIs put around a name: attributes.body, im:rating.label."""
# "Likes" and "Positive" are left out, since they often hold counts.
_DISLIKED = re.compile(
    r"(review)?(cons|disadvantages|disliked(text)?)|negative(review|comment|feedback)s?|nachteile"
    r"|what.*(dislike|notlike|n?tyoulike|likeleast|liketheleast|improve|dobetter).*"
)
_LIKED = re.compile(
    r"(review)?(pros|advantages|liked(text)?)|positive(review|comment|feedback)s?|vorteile"
    r"|what((do|did)?you(like|love|enjoy)|wentwell|(do|did)wedowell).*"
)


@dataclass(frozen=True)
class Columns:
    """Positions in a table's columns. `verdicts` seem to hold a rating or a label, used or not."""

    texts: tuple[int, ...]
    title: int | None
    label: int | None
    is_rating: bool
    domain: int | None
    verdicts: tuple[int, ...]
    liked: int | None = None
    disliked: int | None = None

    @property
    def sides(self) -> tuple[int, ...]:
        return tuple(index for index in (self.liked, self.disliked) if index is not None)

    def describe(self, names: Sequence[str]) -> dict[str, str]:
        """Each role with the name of the column that has it."""
        label = "rating" if self.is_rating else "label"
        roles = {"liked": self.liked, "disliked": self.disliked, "title": self.title}
        roles |= {label: self.label, "domain": self.domain}
        text = {"text": " + ".join(names[index] for index in self.texts)} if self.texts else {}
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

    liked = named(options.liked_column, "--liked-column")
    disliked = named(options.disliked_column, "--disliked-column")
    if liked is not None and liked == disliked:
        raise InputError("--liked-column and --disliked-column name the same column.")
    has_side = (liked, disliked) != (None, None)
    given = [position_of(name, names, where, "--text-column") for name in options.text_column]
    found = given or _matching(names, _TEXTS, _FURTHER_TEXTS)
    texts = tuple(dict.fromkeys(index for index in found if index not in (liked, disliked)))
    if not given:
        only(list(texts), "text", lambda _: "--text-column", ", or give both to join them")
    likes, dislikes = _usual_sides(names, taken=(*texts, liked, disliked))
    # Beside a column of text they count only when asked for, as "Liked" can be a label.
    if has_side or (not texts and likes and dislikes):
        if liked is None:
            liked = only(likes, "likes", lambda _: "--liked-column")
        if disliked is None:
            disliked = only(dislikes, "dislikes", lambda _: "--disliked-column")
    elif not texts:
        raise lacking("the text", text_hint())
    taken = (*texts, liked, disliked)

    title = named(options.title_column, "--title-column") if options.use_title else None
    if title is None and options.use_title:
        found = [index for index in _matching(names, _TITLES) if index not in taken]
        found = [index for index in found if SUBNAME not in names[index]]  # That is Dr or Ms.
        # Beside "review/summary", a bare "Title" is the product's.
        prefixed = [index for index in found if plain_name(names[index]).startswith("review")]
        title = only(prefixed or found, "title", lambda _: "--title-column", ", or add --no-title")

    def label_flag(index: int) -> str:
        return "--label-column" if _inner_name(names[index]) in _LABELS else "--rating-column"

    votes = {"score"} if _matching(names, _OF_A_FORUM) else set()
    usual = _matching(names, _LABELS | _RATINGS - votes, _FURTHER_RATINGS)
    usual = [index for index in usual if index not in taken]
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
    is_rating = is_rating or options.net_promoter
    return Columns(texts, title, label, is_rating, domain, tuple(verdicts), liked, disliked)


def position_of(name: str, names: Sequence[str], where: str, flag: str) -> int:
    exact = [index for index, each in enumerate(names) if each == name]
    if len(found := exact or _matching(names, {plain_name(name)})) == 1:
        return found[0]
    if found:
        whole = {names[index] for index in found}
        cure = f"Choose among {listed(sorted(whole))}" if len(whole) > 1 else "Rename all but one"
        raise InputError(f"'{where}' has several columns {name!r}. {cure}.")
    raise InputError(
        f"'{where}' has no column {name!r}. Its columns are {listed(names)}. Choose with {flag}."
    )


def names_a_text_column(names: Sequence[str], options: ReadOptions) -> bool:
    given = (*options.text_column, options.liked_column, options.disliked_column)
    if wanted := {plain_name(name) for name in given if name is not None}:
        return bool(_matching(names, wanted))
    return bool(_matching(names, _TEXTS | _FURTHER_TEXTS)) or all(_usual_sides(names))


def _usual_sides(
    names: Sequence[str], taken: Sequence[int | None] = ()
) -> tuple[list[int], list[int]]:
    """The columns that seem to hold what was liked, and those with what was not."""
    free = {index: _inner_name(name) for index, name in enumerate(names) if index not in taken}
    dislikes = [index for index, name in free.items() if _DISLIKED.fullmatch(name)]
    return [i for i, name in free.items() if _LIKED.fullmatch(name) and i not in dislikes], dislikes


def _matching(names: Sequence[str], *choices: set[str]) -> list[int]:
    """Those in the first of the choices that has any. Whole names go before wrapped ones."""
    for form, wanted in product((plain_name, _inner_name), choices):
        if found := [index for index, name in enumerate(names) if form(name) in wanted]:
            return found
    return []


def _inner_name(name: str) -> str:
    return plain_name(_WRAPPERS.sub("", name))
