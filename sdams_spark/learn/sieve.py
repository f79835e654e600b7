"""Which of a domain's texts may teach: not templates, logs, news or stray languages.

Near-copies and texts with hardly an opinion are suspects. Terms that keep their company are
strange, and so is a text that is made of such terms, whatever opinions it seems to hold.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from sdams_spark.model.linear import Vector
from sdams_spark.text.copies import originals
from sdams_spark.text.terms.vocabulary import Documents

COPY, NO_OPINION, STRANGE = "near-copies", "no known opinion word", "unlike the other reviews"
Mask = NDArray[np.bool_]
# Chosen on the tuning domains.
_THIN, _RICH = 0.25, 0.07
"""A text with this share of the usual opinion in each word, or less, is a suspect. The usual counts
as no more than rich, or long reviews would be suspects wherever most are short."""
_TOO_STRANGE = 0.3
_TWINS = 0.85
"""A looser copy that is not strange is only a stock phrase, such as "works great, thanks"."""
_PSEUDO_TEXTS, _PSEUDO_TERMS, _ROUNDS = 2, 5, 3


@dataclass(frozen=True)
class Sieve:
    """What a sample showed, for the rest of the corpus. Executors can run it."""

    opinions: Vector
    """(terms,): how strong an opinion each states."""
    strangeness: Vector
    """(terms,): the log of the factor by which each raises the odds that a text is a suspect."""

    def passed(self, documents: Documents) -> Documents:
        strangeness = _per_term(documents, self.strangeness[documents.terms.indices])
        return documents[(documents.terms @ self.opinions > 0) & (strangeness <= _TOO_STRANGE)]


class Sifted(NamedTuple):
    sieve: Sieve
    teaches: Mask
    is_review: Mask
    """Those that teach, and the ordinary ones with no known opinion."""
    left_out: dict[str, float]
    """For each reason, the share of the texts."""


def sift(sample: Documents, polarity: Vector) -> Sifted:
    """`polarity` is zero for the terms that are not known to state an opinion."""
    opinions = np.abs(polarity)
    density = sample.terms @ opinions / sample.lengths
    has_opinion = density > 0
    original, likeness = originals(sample.terms, np.sign(sample.scores(polarity)))
    is_copy = original != np.arange(len(sample))
    usual = np.median(density[has_opinion]) if has_opinion.any() else 0
    is_thin = density <= _THIN * min(usual, _RICH)

    is_strange = np.zeros(len(sample), bool)
    for _ in range(_ROUNDS):
        strangeness, of_texts = _strangeness(sample, is_copy | is_thin | is_strange)
        is_strange = of_texts > _TOO_STRANGE
    is_original = (np.bincount(original, minlength=len(sample)) > 1) & ~is_copy
    reasons = np.select(
        [~has_opinion, is_copy & (is_strange | (likeness >= _TWINS)), is_strange & ~is_original],
        [NO_OPINION, COPY, STRANGE],
        "",
    )
    teaches = reasons == ""
    left_out = {
        str(reason): round(int(count) / len(sample), 6)
        for reason, count in zip(*np.unique(reasons[~teaches], return_counts=True), strict=True)
    }
    return Sifted(
        Sieve(opinions, strangeness), teaches, teaches | (~has_opinion & ~is_strange), left_out
    )


def _strangeness(sample: Documents, is_suspect: Mask) -> tuple[Vector, Vector]:
    """Of each term, and of each text when it is itself left out of the counts."""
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
    """Each text's mean of a value for each of its terms, drawn towards zero if it has few."""
    indptr = documents.terms.indptr
    return np.diff(np.r_[0, entries.cumsum()][indptr]) / (np.diff(indptr) + _PSEUDO_TERMS)
