"""Word lists from the user's names, words and coded rows, measured by cross-fitting."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.model.lexicon import Lexicon
from sdams_spark.model.linear import PARTS
from sdams_spark.privacy.masking import mask
from sdams_spark.text.terms.term import Terms
from sdams_spark.text.terms.vocabulary import count_terms
from sdams_spark.themes.clauses import ClauseSample
from sdams_spark.themes.coded_rows import LABELS, RANDOM, CodedRow
from sdams_spark.themes.model import Theme, Verdict
from sdams_spark.themes.phrases import is_acronym, is_grammar, spellings
from sdams_spark.themes.teacher import Teacher
from sdams_spark.themes.word_lists import fit_word_lists, pruned

_FOLDS, _FEWEST_ROWS, _FEWER_ERRORS = 5, 20, 0.8
_LENIENCY = 0.4
"""Log-odds taken off each threshold, since F1 is highest at a probability well below a half."""
_BESIDE_WORDS = 2.0
"""Added if the user gave words and no rows. They find the plain cases, so others must be sure."""
_NAMES_OF_LABELS = {value: name for name, value in LABELS.items()}


class Taught(NamedTuple):
    themes: list[Theme]
    sides: Theme | None
    verdicts: list[Verdict]


def teach_themes(sample: ClauseSample, themes: Sequence[Theme], rows: Sequence[CodedRow]) -> Taught:
    """The sample's first reviews are those of `rows`, which name themes by their `identity`."""
    themes = [_with_phrases(theme, sample) for theme in themes]
    if not len(sample) or not sample.keys:
        return Taught(themes, None, [])
    lesson = _Lesson(sample, themes, rows)
    taught, sides = lesson.learn(np.ones(len(rows), bool))
    verdicts = []
    for held_out in _folds(rows, [row.themes is not None for row in rows]):
        fold_themes, _ = lesson.learn(~held_out, with_sides=False)
        found = sample.in_reviews(sample.matched(fold_themes)).toarray()
        for at in np.flatnonzero(held_out).tolist():
            predicted = [theme.identity for theme in compress(themes, found[at])]
            if rows[at].drawn == RANDOM and (coded := rows[at].themes) is not None:
                verdicts.append(Verdict(id=rows[at].id, coded=coded, predicted=predicted))
    return Taught(taught, sides, verdicts)


def teach_labels(
    lexicon: Lexicon, texts: pa.Array, rows: Sequence[CodedRow]
) -> tuple[Lexicon, list[Verdict]]:
    """The model, corrected by a logistic regression on the labeled rows; and their verdicts.

    The two classes weigh alike, as they do for the model's own threshold.
    """
    labels = np.array([row.label or 0 for row in rows])
    if not lexicon.tagger:
        texts = mask(texts, lexicon.spec.language, blank=True)
        lexicon = _with_terms(lexicon, count_terms(lexicon.spec, [texts], min_count=3)[0])
    documents, model = lexicon.encode(texts), lexicon.model
    X = sparse.csr_array(documents.terms / documents.lengths[:, None] ** model.length_power)

    def corrected(is_used: NDArray) -> Lexicon:
        used = np.flatnonzero(is_used & (labels != 0))
        sizes = np.bincount(labels[used] > 0, minlength=2)
        if sizes.min() < _FEWEST_ROWS / 4:
            return lexicon
        targets = (labels[used, None] > 0).astype(int)
        weights, (intercept,) = fit_word_lists(
            X[used],
            np.zeros((X.shape[1], 0), np.float32),
            targets,
            importance=sizes.mean() / sizes[targets],
            offsets=model.slope * model.scores(documents[used])[:, None],
        )
        weights = weights[:, 0] / model.slope
        weights[lexicon.terms.holding(term[0] for term in lexicon.user_terms)] = 0
        intercept = model.intercept + float(intercept) / model.slope
        taught = replace(model, intercept=intercept, from_target=model.from_target + weights)
        return replace(lexicon, model=taught)

    verdicts = []
    for held_out in _folds(rows, [row.label is not None for row in rows]):
        own = corrected(~held_out).model
        found = np.where(own.scores(documents) > 0, 1, -1) * (X @ (own.weights != 0) > 0)
        for row, side in compress(zip(rows, found.tolist(), strict=True), held_out):
            if row.drawn == RANDOM and row.label is not None:
                coded, predicted = _NAMES_OF_LABELS[row.label], _NAMES_OF_LABELS[side]
                verdicts.append(Verdict(id=row.id, coded=[coded], predicted=[predicted]))
    taught = corrected(np.ones(len(rows), bool))
    return taught.only(taught.model.weights != 0), verdicts


def _with_terms(lexicon: Lexicon, more: Terms) -> Lexicon:
    terms, model = Terms.union([lexicon.terms, more]), lexicon.model
    parts = {
        part: np.pad(getattr(model, part), (0, len(terms) - len(lexicon.terms))) for part in PARTS
    }
    return replace(lexicon, terms=terms, model=replace(model, **parts))  # type: ignore[arg-type]


def _folds(rows: Sequence[CodedRow], can_measure: Sequence[bool]) -> list[NDArray[np.bool_]]:
    """All rows of one review are in one fold. There are none if too few rows are random."""
    random = {
        row.id for row, can in zip(rows, can_measure, strict=True) if can and row.drawn == RANDOM
    }
    folds = {id: at % _FOLDS for at, id in enumerate(sorted(random))}
    of_row = np.array([folds.get(row.id, -1) for row in rows])
    return [of_row == fold for fold in range(_FOLDS)] if len(random) >= _FEWEST_ROWS else []


def _with_phrases(theme: Theme, sample: ClauseSample) -> Theme:
    """A word of grammar, such as "cannot", is about no subject, and is left out."""
    stems, lists = sample.stems, dict[bool, list[str]]({False: [], True: []})
    for word in theme.words:
        is_ruled_out, word = word.startswith("-"), word.removeprefix("-")
        if is_acronym(word, stems) or not is_grammar(word, stems):
            lists[is_ruled_out] += spellings(word, stems, sample.forms)
    fields = {"phrases": lists[False], "ruled_out": lists[True], "threshold": 1}
    return theme.model_copy(update=fields)


class _Lesson:
    """What all folds share. Its arrays have a row for each clause that the teacher scores."""

    def __init__(self, sample: ClauseSample, themes: list[Theme], rows: Sequence[CodedRow]) -> None:
        self._sample, self._themes, self._coded_rows = sample, themes, rows
        self._teacher = Teacher(sample, [self._seeds(theme) for theme in themes], len(rows))
        clauses = self._teacher.clauses
        self._held, self._rows = self._teacher.held, self._teacher.rows
        self._says = np.zeros((len(self._rows), len(themes)), bool)
        self._says[: len(clauses)] = sample.matched(themes)[clauses]
        """Whether a clause has one of the theme's own words."""
        names = [theme.identity for theme in themes]
        # A theme that no whole row has may have been added since they were coded.
        used = {name for row in rows if not row.is_mark for name in row.themes or ()}
        self._coded = np.full((len(rows), len(names)), np.nan)
        self._marked = self._coded.copy()
        for at, row in enumerate(rows):
            if row.themes is not None and not row.is_mark:
                self._coded[at] = [name in row.themes if name in used else np.nan for name in names]
            self._marked[at] = self._coded[at]
            self._marked[at, np.isin(names, row.not_themes)] = 0
            self._marked[at, np.isin(names, row.themes or [])] = 1

    def learn(self, is_used: NDArray, with_sides: bool = True) -> tuple[list[Theme], Theme | None]:
        sample, hidden = self._sample, np.where(is_used, 0, np.nan)[:, None]
        coded, marked = self._coded + hidden, self._marked + hidden
        chances = self._teacher.chances(coded)
        said = np.full(chances.shape, np.nan)
        is_coded = self._rows < len(coded)
        said[is_coded] = marked[self._rows[is_coded]]
        # The user's words decide, unless coders mostly disagree with them.
        right, wrong = ((self._says & (said == value)).sum(axis=0) for value in (1, 0))
        words_decide = wrong <= 2 * right + 5
        is_best = chances + self._says >= self._teacher.best_in_review(chances + self._says)
        targets = np.where(said == 0, 0, np.maximum(chances, (said == 1) & is_best))
        targets = np.where(self._says & words_decide & (said != 0), 1, targets)
        weights, intercepts = fit_word_lists(self._held, sample.vectors, targets)
        weights = pruned(weights, sample.uses)
        themes = []
        for at, theme in enumerate(self._themes):
            is_by_words = bool(theme.phrases) and np.isnan(coded[:, at]).all()
            leniency = _LENIENCY - _BESIDE_WORDS * is_by_words
            threshold = round(max(float(-intercepts[at] - leniency), 0.1), 2)
            learnt = {"weights": sample.by_term(weights[:, at]), "threshold": threshold}
            learnt["phrases"] = theme.phrases if words_decide[at] else []
            themes.append(theme.model_copy(update=learnt))
        return themes, self._sides((said == 1) & is_best) if with_sides else None

    def _sides(self, is_about: NDArray) -> Theme | None:
        """Word weights that correct which clauses complain, if they clearly beat the usual rule."""
        rows, sample = self._coded_rows, self._sample
        pairs = [
            (clause, self._themes[theme].identity in complaints)
            for clause, theme in zip(*np.nonzero(is_about), strict=True)
            if (complaints := rows[self._rows[clause]].complaints) is not None
        ]
        clauses, targets = np.array(pairs, int).reshape(-1, 2).T
        if np.bincount(targets, minlength=2).min() < _FEWEST_ROWS:
            return None
        held, own = self._held[clauses], self._teacher.clauses[clauses]
        scores, folds = sample.sides.scores[own], self._rows[clauses] % _FOLDS

        def fitted(used: NDArray) -> tuple[NDArray, float]:
            weights, (intercept,) = fit_word_lists(
                held[used], sample.vectors, targets[used, None], 1, -scores[used, None], penalty=1
            )
            return pruned(weights, sample.uses)[:, 0], -float(intercept)

        errors = 0
        for is_held_out in (folds == fold for fold in range(_FOLDS)):
            weights, threshold = fitted(~is_held_out)
            errors += ((held @ weights - scores >= threshold) != targets)[is_held_out].sum()
        if errors >= _FEWER_ERRORS * ((sample.sides.sides[own] < 0) != targets).sum():
            return None
        weights, threshold = fitted(folds >= 0)
        return Theme(name="", weights=sample.by_term(weights), threshold=round(threshold, 2))

    def _seeds(self, theme: Theme) -> list[str]:
        """What it is about, its name first."""
        words = [word for word in theme.words if not word.startswith("-")]
        words = [word for word in words if not is_grammar(word, self._sample.stems)]
        return [theme.identity, *filter(None, [theme.description]), *words]
