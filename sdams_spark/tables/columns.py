"""Chooses the columns that hold the text, the title, the label and the domain."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from sdams_spark.common.errors import InputError, listed
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.headers import SUBNAME, plain_name
from sdams_spark.tables.labels import UnclearLabels


def _with_prefixes(names: str) -> set[str]:
    return {prefix + name for name in names.split() for prefix in ("", "review", "reviews")}


_TEXTS = _with_prefixes("text body content") | {
    *("review", "reviews", "verifiedreviews", "customerreview", "userreview"),
    *("sentence", "phrase", "comment", "comments", "tweet", "tweettext", "fulltext"),
}
_FURTHER_TEXTS = {
    *("feedback", "customerfeedback", "customercomment", "commenttext", "verbatim", "selftext"),
    *("transcript", "chattranscript"),
}
"""Taken only if there is none of the above."""
_IN_AN_ELEMENT = {"message", "answer", "response", "utterance", "value"}
_OF_A_TICKET = {"status", "priority", "assignee", "issuekey", "ticketid"}
_NEVER_THE_TEXT = re.compile(
    r"repl(y|ies)|respon[sd]|agent|internal|resolution|product|item|video|post|parent|listing|"
    r"author|user(?!comment|feedback)|name|title|subject|address|location|url|link|tags|question"
)
SPEAKER_FIELD = re.compile(
    r"(?i)role|speaker|sender|author|actor|^from|^user|direction|public|private|incoming"
)
QUESTION_FIELD = re.compile(r"(?i)(field\.)?ref|(question|field)([._]?(text|title|name|label|id))?")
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
    rf"^.*{SUBNAME}|^((attributes|node|data|fields|_source)\.|im:|\w+_rating\.)+|\.(label|text|value)$"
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
    unread_sides: tuple[int, ...] = ()
    """Those that seem to hold likes or dislikes, beside a column of text."""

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
    with_prose: Callable[[], Sequence[str]] = tuple,
) -> Columns:
    """Take the columns that the options name, or else the only one with a usual name.

    With `labeled=None`, a label is taken if there is one. `with_prose` names the columns that do
    hold sentences, and is called only if the names leave a doubt.
    """

    def named(name: str | None, flag: str) -> int | None:
        return None if name is None else position_of(name, names, where, flag)

    def only(found: list[int], role: str, flag: Callable[[int], str], more: str = "") -> int | None:
        if len(found) < 2:
            return found[0] if found else None
        flags = [f"{flag(i)} {names[i]!r}" for i in found if names.count(names[i]) == 1]
        cure = f"Choose with {' or '.join(flags)}{more}" if flags else "Rename all but one"
        raise (UnclearLabels if role == "label" else InputError)(
            f"'{where}' has several columns that could be the {role}: "
            f"{' and '.join(dict.fromkeys(repr(names[index]) for index in found))}. {cure}."
        )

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
    if not has_side and (asked := _sides_asked_for(names, given)):
        liked, disliked = asked
    found = given or _matching(names, _TEXTS, _FURTHER_TEXTS)
    texts = tuple(dict.fromkeys(index for index in found if index not in (liked, disliked)))
    likes, dislikes = _usual_sides(names, taken=(*texts, liked, disliked))
    if not given:
        rivals = []
        if _may_be_the_agents(names, texts):
            known = (*texts, liked, disliked, *likes, *dislikes, *_matching(names, _TITLES))
            rivals = [
                index
                for index in map(names.index, with_prose())
                if index not in known
                and names[index] != options.title_column
                and not _NEVER_THE_TEXT.search(plain_name(names[index]))
                and not any(names[text].startswith(names[index] + SUBNAME) for text in texts)
            ]
        only([*rivals, *texts], "text", lambda _: "--text-column")
    # Beside a column of text they count only when asked for, as "Liked" can be a label.
    if has_side or (not texts and not given and likes and dislikes):
        if liked is None:
            liked = only(likes, "likes", lambda _: "--liked-column")
        if disliked is None:
            disliked = only(dislikes, "dislikes", lambda _: "--disliked-column")
    elif not texts and (liked, disliked) == (None, None):
        raise lacking("the text", text_hint())
    taken = (*texts, liked, disliked)

    title = named(options.title_column, "--title-column") if options.use_title else None
    if title is None and options.use_title:
        found = [index for index in _matching(names, _TITLES) if index not in taken]
        found = [index for index in found if SUBNAME not in names[index]]  # A form's Dr or Ms.
        # Beside "review/summary", a bare "Title" is the product's.
        prefixed = [index for index in found if plain_name(names[index]).startswith("review")]
        title = only(prefixed or found, "title", lambda _: "--title-column", ", or add --no-title")

    def label_flag(index: int) -> str:
        return "--rating-column" if names_a_rating(names[index]) else "--label-column"

    votes = {"score"} if _matching(names, _OF_A_FORUM) else set()
    usual = _matching(names, _LABELS | _RATINGS - votes, _FURTHER_RATINGS)
    usual = [index for index in usual if index not in taken]
    stated = options.label_column if options.rating_column is None else options.rating_column
    label, is_rating = None, options.rating_column is not None
    if labeled is not False:
        label = named(stated, "--rating-column" if is_rating else "--label-column")
        if label is None and (label := only(usual, "label", label_flag)) is not None:
            is_rating = names_a_rating(names[label])
        if label is None and labeled:
            raise lacking("a label or a rating", "Choose with --label-column or --rating-column.")
    verdicts = usual if stated is None else _matching(names, {plain_name(stated)})
    domain = named(options.domain_column, "--domain-column")
    is_rating = is_rating or options.net_promoter
    unread = tuple(i for i in (*likes, *dislikes) if i not in (*taken, *verdicts, title, label))
    return Columns(texts, title, label, is_rating, domain, tuple(verdicts), liked, disliked, unread)


def positions_named(name: str, names: Sequence[str]) -> list[int]:
    """Those that a flag's value could mean. The end of a dotted name will do."""
    exact, wanted = [index for index, each in enumerate(names) if each == name], plain_name(name)
    ends = [at for at, each in enumerate(names) if each.lower().endswith(f".{name.lower()}")]
    return exact or _matching(names, {wanted}) or ends


def position_of(name: str, names: Sequence[str], where: str, flag: str) -> int:
    if len(found := positions_named(name, names)) == 1:
        return found[0]
    if found:
        whole = {names[index] for index in found}
        cure = f"Choose among {listed(sorted(whole))}" if len(whole) > 1 else "Rename all but one"
        raise InputError(f"'{where}' has several columns {name!r}. {cure}.")
    raise InputError(
        f"'{where}' has no column {name!r}. Its columns are {listed(names)}. Choose with {flag}."
    )


def names_a_rating(name: str) -> bool:
    """Of a column with a usual name for a verdict: whether it is a rating, and not a label."""
    return _inner_name(name) not in _LABELS


def names_a_text_column(names: Sequence[str], options: ReadOptions) -> bool:
    given = (*options.text_column, options.liked_column, options.disliked_column)
    if wanted := {plain_name(name) for name in given if name is not None}:
        return bool(_matching(names, wanted))
    return bool(_matching(names, _TEXTS | _FURTHER_TEXTS)) or all(_usual_sides(names))


def text_of_an_element(names: Sequence[str]) -> str | None:
    """Of the fields of a message or an answer, the one that has its words."""
    found = _matching(names, _TEXTS, _FURTHER_TEXTS, _IN_AN_ELEMENT)
    return names[found[0]] if found else None


def _may_be_the_agents(names: Sequence[str], texts: Sequence[int]) -> bool:
    """In a ticket, a "comment" or a "body" is often the agent's, beside the customer's text."""
    is_a_ticket = bool(_matching(names, _OF_A_TICKET))
    own = (_inner_name(names[index]) for index in texts)
    return any("comment" in name or (is_a_ticket and "review" not in name) for name in own)


def _sides_asked_for(names: Sequence[str], given: Sequence[int]) -> list[int | None] | None:
    """Among these texts, the answers to "What did you like?" and "What should we improve?"."""
    questions = [
        index
        for index in given
        if _inner_name(names[index]).startswith("what")
        and not re.search(r"(?i)\b(or|and)\b|/", names[index])
    ]
    sides = [[index for index in side if index in questions] for side in _usual_sides(names)]
    return [side[0] if side else None for side in sides] if any(sides) else None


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
