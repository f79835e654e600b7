"""Keeps templates, logs, news and stray languages out of training.

Near-copies, and texts with almost no opinion word, are the first suspects. Naive Bayes then learns
which terms are typical of suspects, and flags every text that is mostly made of those terms.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from sdams_spark.model.linear import Vector
from sdams_spark.text.copies import originals
from sdams_spark.text.terms.vocabulary import Documents

COPY, NO_OPINION, UNUSUAL = "near-copies", "no known opinion word", "unlike the other reviews"
Mask = NDArray[np.bool_]
# Chosen on the tuning domains.
_THIN, _RICH = 0.25, 0.07
"""A text is a suspect if its density of opinion words is at most `_THIN` times the median. The
median is capped at `_RICH`, or long reviews would be suspects wherever most are short."""
_JUNK_SCORE = 0.3
_TWINS = 0.85
"""Below this Jaccard index, a copy may be a stock phrase, such as "works great, thanks"."""
_PSEUDO_TEXTS, _PSEUDO_TERMS, _ROUNDS = 2, 5, 3


@dataclass(frozen=True)
class JunkFilter:
    """The filter that was learnt on a sample, for the rest of the corpus. Executors can run it."""

    opinions: Vector
    """(terms,): how strong an opinion each states."""
    log_ratios: Vector
    """(terms,): the log of the factor by which each raises the odds that a text is a suspect."""

    def passed(self, documents: Documents) -> Documents:
        scores = _per_term(documents, self.log_ratios[documents.terms.indices])
        return documents[(documents.terms @ self.opinions > 0) & (scores <= _JUNK_SCORE)]


class Filtered(NamedTuple):
    junk_filter: JunkFilter
    is_kept: Mask
    is_review: Mask
    """The kept texts, and the ordinary ones that only lack a known opinion word."""
    left_out: dict[str, float]
    """For each reason, the share of the texts."""


def filter_junk(sample: Documents, polarity: Vector) -> Filtered:
    """`polarity` is zero for the terms that are not known to state an opinion."""
    opinions = np.abs(polarity)
    density = sample.terms @ opinions / sample.lengths
    has_opinion = density > 0
    original, likeness = originals(sample.terms, np.sign(sample.scores(polarity)))
    is_copy = original != np.arange(len(sample))
    usual = np.median(density[has_opinion]) if has_opinion.any() else 0
    is_thin = density <= _THIN * min(usual, _RICH)

    is_unusual = np.zeros(len(sample), bool)
    for _ in range(_ROUNDS):
        log_ratios, of_texts = _junk_scores(sample, is_copy | is_thin | is_unusual)
        is_unusual = of_texts > _JUNK_SCORE
    is_original = (np.bincount(original, minlength=len(sample)) > 1) & ~is_copy
    reasons = np.select(
        [~has_opinion, is_copy & (is_unusual | (likeness >= _TWINS)), is_unusual & ~is_original],
        [NO_OPINION, COPY, UNUSUAL],
        "",
    )
    is_kept = reasons == ""
    counts = Counter(sorted(reasons[~is_kept].tolist()))
    left_out = {reason: round(count / len(sample), 6) for reason, count in counts.items()}
    is_review = is_kept | (~has_opinion & ~is_unusual)
    return Filtered(JunkFilter(opinions, log_ratios), is_kept, is_review, left_out)


def _junk_scores(sample: Documents, is_suspect: Mask) -> tuple[Vector, Vector]:
    """Each term's log ratio, and each text's leave-one-out mean of them."""
    columns, usual = sample.terms.indices, (is_suspect.sum() + 1) / (len(sample) + 2)
    own = np.repeat(is_suspect, np.diff(sample.terms.indptr))
    suspects = np.bincount(columns[own], minlength=len(sample.uses))

    def log_ratio(suspects: NDArray, uses: Vector) -> Vector:
        share = (np.clip(suspects, 0, uses) + _PSEUDO_TEXTS * usual) / (uses + _PSEUDO_TEXTS)
        return logit(share) - logit(usual)

    others = np.maximum(sample.uses - 1, 0)
    without = np.array([log_ratio(suspects, others), log_ratio(suspects - 1, others)])
    return log_ratio(suspects, sample.uses), _per_term(sample, without[own.astype(int), columns])


def _per_term(documents: Documents, entries: Vector) -> Vector:
    """Each text's mean of a value for each of its terms, shrunk towards zero if it has few."""
    indptr = documents.terms.indptr
    return np.diff(np.r_[0, entries.cumsum()][indptr]) / (np.diff(indptr) + _PSEUDO_TERMS)
