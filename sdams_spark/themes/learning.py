"""One model's themes: those of the run before, any that are newly found, and the user's."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.common.progress import log
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.privacy.masking import PLACEHOLDER, mask
from sdams_spark.themes.clauses import ClauseSample
from sdams_spark.themes.coded_rows import RANDOM, CodedRow, in_force, plain_name
from sdams_spark.themes.discovery import MAX_THEMES, find_themes
from sdams_spark.themes.encoder import Encoder
from sdams_spark.themes.model import OTHER, GivenTheme, Theme, ThemeList, Verdict
from sdams_spark.themes.teaching import teach_themes

_MAX_BYTES = 3_000_000
_GROWTH = 1.1
"""After appends, themes are learned again once the domain has grown by this factor."""
_SAME = 0.6
"""Two themes are taken for the same if one has this share of the other's clauses."""
_EXAMPLE_BYTES = 60
Keeping = Literal["identity", "append", "keep"]
"""What becomes of the themes that an earlier run found. With "identity" they keep their names and
get new weights. "append" does so only once the domain has grown. "keep" leaves them as they are."""


@dataclass(frozen=True)
class ThemeTask:
    domain: str
    reviews: pa.Array
    """A sample of plain texts in one language, in a random order."""
    lexicon: Lexicon
    encoder: Encoder | None = None
    given: Sequence[GivenTheme] = ()
    coded: Sequence[CodedRow] = ()
    only_given: bool = False
    earlier: ThemeList | None = None
    keeping: Keeping = "identity"
    size: int = 0
    """How many reviews the domain has, if that is more."""
    label_verdicts: Sequence[Verdict] = ()


def learn_themes(task: ThemeTask) -> ThemeList:
    return _Learning(task).themes()


def measuring_rows(rows: Sequence[CodedRow]) -> list[CodedRow]:
    """The random rows of one kind of coder: people's, if they have enough."""
    random = [row for row in in_force(rows) if row.drawn == RANDOM]
    by_people = [row for row in random if not row.coder]
    return by_people if len(by_people) >= min(50, len(random)) else random


class _Learning:
    def __init__(self, task: ThemeTask) -> None:
        self._task, self._size = task, max(task.size, len(task.reviews))
        most = _MAX_BYTES // (20 if task.lexicon.tagger else 1)  # Tagging is slow.
        sizes = pc.binary_length(task.reviews).to_numpy().cumsum()
        self._reviews = self._masked(task.reviews[: np.searchsorted(sizes, most) + 1])
        self._sample = ClauseSample(self._reviews, task.lexicon, task.encoder)
        self._digest = _digest([str(bool(task.encoder)), *self._reviews.to_pylist()])

    def themes(self) -> ThemeList:
        task, sample, earlier = self._task, self._sample, self._task.earlier
        spec = sample.stems.spec
        if earlier and self._is_settled(earlier):
            listed, found = earlier.model_copy(deep=True), self._kept
        else:
            listed = ThemeList(language=spec.language, version=spec.version, themes=[])
            new, listed.other = find_themes(sample, task.domain)
            listed.reviews, listed.sample_digest = self._size, self._digest
            found = self._with_identities(new)
        listed.wishing, listed.only_given = sample.stems.wishing, task.only_given

        rows = [row for row in in_force(task.coded) if row.themes is not None]
        found, wanted = _as_the_user_has_them(found, task.given, rows)
        listed.themes = [*self._taught(listed, wanted, rows), *found]
        listed.marks = _marks(rows, listed.themes)
        measuring = measuring_rows(task.coded)
        ids = {row.id for row in measuring}
        listed.verdicts = [each for each in listed.verdicts if each.id in ids]
        listed.label_verdicts = [each for each in task.label_verdicts if each.id in ids]
        listed.coder = next((row.coder for row in measuring if row.coder), None)
        listed.sampled_from = max((row.sampled_from for row in measuring), default=0)
        self._hide_what_the_user_has(listed.themes)
        self._describe(listed)
        return listed

    def _is_settled(self, earlier: ThemeList) -> bool:
        """Whether the earlier themes are from these reviews, or from nearly all of them."""
        task = self._task
        has_hardly_grown = task.keeping == "append" and self._size < _GROWTH * earlier.reviews
        return earlier.sample_digest == self._digest or has_hardly_grown or task.keeping == "keep"

    @cached_property
    def _kept(self) -> list[Theme]:
        """The earlier found themes, as found. Those of release 0.3 last only through appends."""
        earlier = self._task.earlier.themes if self._task.earlier else []
        fresh = {"learned_as": "", "shown": True, "is_given": False}
        return [
            theme.model_copy(update=fresh | {"name": theme.identity})
            for theme in earlier
            if not theme.is_taught
            and (theme.threshold is not None or self._task.keeping != "identity")
        ]

    def _with_identities(self, new: list[Theme]) -> list[Theme]:
        """An earlier theme keeps its name and words, with the weights of the closest new one."""
        sample, kept = self._sample, self._kept
        if not kept or not len(sample):
            return kept + new
        wishing = sample.stems.wishing
        old, now = (sample.matched(each, wishing=wishing).astype("f4") for each in (kept, new))
        shared, sizes = old.T @ now, now.sum(axis=0)
        edited, themes = {row.identity for row in self._task.given}, []
        for at, theme in enumerate(kept):
            overlap = shared[at] / np.maximum(np.maximum(sizes, old[:, at].sum()), 1)
            overlap *= [each.kind == theme.kind for each in new]
            if overlap.max(initial=0) > _SAME:
                theme.weights = new[overlap.argmax()].weights
            if old[:, at].any() or theme.name in edited:
                themes.append(theme)
        names = {theme.name for theme in themes}
        is_covered = old.max(axis=1) @ now > _SAME * sizes
        added = [theme for theme in compress(new, ~is_covered) if theme.name not in names]
        return themes + added[: max(MAX_THEMES * 3 // 2 - len(themes), 0)]

    def _taught(
        self, listed: ThemeList, wanted: list[Theme], rows: Sequence[CodedRow]
    ) -> list[Theme]:
        """It also sets the list's sides and verdicts. A new name alone teaches nothing anew."""
        task, identities = self._task, {plain_name(t.name): t.identity for t in wanted}
        identities |= {plain_name(theme.identity): theme.identity for theme in wanted}
        rows = [_by_identity(row, identities) for row in rows]
        rows = [row for row in rows if row.names or not row.is_mark]
        wanted = sorted(wanted, key=lambda theme: theme.identity)
        digest = _digest(
            [repr((theme.identity, theme.words, theme.description)) for theme in wanted]
            + [row.model_dump_json(exclude={"file", "line", "is_stored"}) for row in rows]
        )
        if listed.guidance_digest == digest:
            taught = [theme for theme in listed.themes if theme.is_taught]
        elif wanted:
            log.info("Teaching %s themes from %s coded rows", len(wanted), len(rows))
            texts = self._masked(pa.array([row.text for row in rows], pa.string()))
            others = self._reviews.filter(pc.invert(pc.is_in(self._reviews, texts)))
            sample = self._sample
            if rows:
                sample = ClauseSample(pa.concat_arrays([texts, others]), task.lexicon, task.encoder)
            taught, listed.sides, listed.verdicts = teach_themes(sample, wanted, rows)
        else:
            taught, listed.sides, listed.verdicts = [], None, []
        listed.guidance_digest = digest
        learnt = {"weights", "threshold", "phrases", "ruled_out"}
        pairs = zip(wanted, taught, strict=True)
        return [theme.model_copy(update=own.model_dump(include=learnt)) for theme, own in pairs]

    def _hide_what_the_user_has(self, themes: Sequence[Theme]) -> None:
        """A found theme is hidden if the user's have its name, or most of its clauses."""
        sample = self._sample
        taught, found = [t for t in themes if t.is_taught], [t for t in themes if not t.is_given]
        names = {plain_name(name) for t in themes if t.is_given for name in (t.name, t.identity)}
        is_covered = np.zeros(len(found), bool)
        if taught and len(sample):
            own = sample.matched(found, wishing=sample.stems.wishing)
            theirs = sample.matched(_shown(taught)).any(axis=1)
            is_covered = own[theirs].sum(axis=0) > _SAME * own.sum(axis=0)
        for theme, is_theirs in zip(found, is_covered, strict=True):
            theme.shown = not is_theirs and plain_name(theme.name) not in names

    def _describe(self, listed: ThemeList) -> None:
        """Give each theme its shares of the sample, and a clear clause of a good length."""
        sample = self._sample
        if not len(sample) or not listed.themes:
            return
        held, sides = sample.matched(_shown(listed.themes), wishing=listed.wishing), sample.sides
        shares = sample.in_reviews(held).mean(axis=0).tolist()
        criticised = sample.in_reviews(held & (sides.sides < 0)[:, None]).mean(axis=0).tolist()
        lengths = pc.binary_length(sample.texts).to_numpy()
        clarity = np.minimum(np.abs(sides.own), 4) - np.abs(np.log(lengths / _EXAMPLE_BYTES)) * 3
        clarity = clarity + 2 * (sides.sides < 0)
        for at, theme in enumerate(listed.themes):
            theme.share, theme.criticised = round(shares[at], 5), round(criticised[at], 5)
            own = np.flatnonzero(held[:, at])
            theme.example = sample.texts[own[clarity[own].argmax()]].as_py() if len(own) else ""

    def _masked(self, texts: pa.Array) -> pa.Array:
        """Nothing is learned from a personal detail, nor from what stands for one in a sheet."""
        masked = mask(texts.cast(pa.string()), self._task.lexicon.spec.language)
        return pc.replace_substring_regex(masked, PLACEHOLDER, "\u2026")


def _as_the_user_has_them(
    found: list[Theme], given: Sequence[GivenTheme], rows: Sequence[CodedRow]
) -> tuple[list[Theme], list[Theme]]:
    """The found themes with the user's edits, and the themes that are to be taught.

    A row of the themes file is an edit if it has a found theme's words, or only its name.
    """
    coded = {name for row in rows if not row.is_mark for name in row.themes or ()}
    wanted: dict[str, Theme] = {}
    for row in given:
        fields = row.model_dump(include={"name", "shown", "description", "parent"})
        fields["is_given"] = True
        like = sorted(found, key=lambda theme: (theme.identity != row.identity, theme.is_given))
        same = next((theme for theme in like if _is_edit(row, theme)), None)
        if same and coded.isdisjoint([row.name, same.identity]):
            edits = fields | {"learned_as": same.identity, "parent": row.parent or same.parent}
            found[found.index(same)] = same.model_copy(update=edits)
            continue
        identity = row.name if row.name in coded and row.identity not in coded else row.identity
        if identity in wanted and wanted[identity].name != row.name:  # A copy of another's row.
            identity = row.name
        kinds = (t.kind for t in found if t.identity == row.learned_as and identity not in coded)
        new = Theme(**fields, learned_as=identity, kind=next(kinds, "subject"), is_taught=True)
        theme = wanted.setdefault(identity, new)
        theme.words = list(dict.fromkeys(theme.words + row.words * (same is None)))
    known = {name for theme in wanted.values() for name in (theme.name, theme.identity)}
    marked = {name for row in rows for name in row.themes or ()} - {OTHER}
    marked -= {name for theme in found for name in (theme.name, theme.identity)}
    for name in sorted((coded | marked) - known):
        wanted[name] = Theme(name=name, is_given=True, is_taught=True)
    return found, list(wanted.values())


def _shown(themes: Sequence[Theme]) -> list[Theme]:
    return [theme.model_copy(update={"shown": True}) for theme in themes]


def _is_edit(row: GivenTheme, theme: Theme) -> bool:
    if row.words and set(row.words) == set(theme.words):
        return len(row.words) > 3 or row.identity == theme.identity or theme.threshold is None
    is_merged = theme.threshold is None and set(row.words) <= set(theme.words)
    return row.identity == theme.identity and (is_merged or not (row.words or row.description))


def _by_identity(row: CodedRow, identities: dict[str, str]) -> CodedRow:
    def known(names: list[str] | None) -> list[str] | None:
        return names and [identities[n] for n in map(plain_name, names) if n in identities]

    lists = {name: known(getattr(row, name)) for name in ("themes", "complaints", "not_themes")}
    return row.model_copy(update=lists)


def _marks(rows: Sequence[CodedRow], themes: Sequence[Theme]) -> dict[str, dict[str, bool]]:
    names = {name: theme.name for theme in themes for name in (theme.identity, theme.name)}
    marks: dict[str, dict[str, bool]] = {}
    warned = set[str]()
    for row in (row for row in rows if row.is_mark):
        for name in row.names:
            if name in names:
                marks.setdefault(row.id, {})[names[name]] = name not in row.not_themes
            elif name != OTHER and name not in warned:
                warned.add(name)
                log.warning("%s marks %r, which is no theme now.", row.where, name)
    return marks


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
