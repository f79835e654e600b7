"""Gates on the trained models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from sdams_spark.learn.domain_text import DomainText, encode_domains
from sdams_spark.learn.junk_filter import filter_junk
from sdams_spark.model.linear import Vector
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import NEGATIVE, POSITIVE
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.workflow.gates.proposed_run import SAMPLE_REVIEWS, ProposedRun

Samples = Sequence[DomainText]
_FEWEST_JUDGED, _FEWEST_OF_A_CLASS, _COMPARED = 50, 15, 1000
_UNSURE, _FEW_READABLE = 1 / 3, 0.15


def unconverged_solves(run: ProposedRun, models: RunModels, samples: Samples) -> Iterator[str]:
    for solve in run.manifest.solves:
        if not solve.converged:
            yield (
                f"the solver did not converge in {solve.iterations:,} iterations "
                f"({solve.problem}; raise sdams.max_iterations)"
            )


def accuracy_drops(run: ProposedRun, models: RunModels, samples: Samples) -> Iterator[str]:
    limit = run.settings.gates.max_accuracy_drop
    for name, check in run.manifest.checks.items():
        if (before := check.accuracy_before or 0) - check.accuracy > limit:
            yield (
                f"accuracy on the check file of {name!r} fell from {before:.3f} to "
                f"{check.accuracy:.3f} (gates.max_accuracy_drop is {limit})"
            )


def no_better_than_chance(run: ProposedRun, models: RunModels, samples: Samples) -> Iterator[str]:
    limit = run.settings.gates.min_held_out_accuracy
    for domain in samples:
        if min(np.sum(domain.labels > 0), np.sum(domain.labels < 0)) < _FEWEST_JUDGED:
            continue
        model = models.by_domain.get(domain.name)
        accuracy = model.record.held_out_accuracy if model else None
        accuracy = _cross_validated_accuracy(domain) if accuracy is None else accuracy
        if accuracy < limit:
            yield (
                f"on held-out labels of {domain.name!r}, balanced accuracy is {accuracy:.2f}, no "
                "better than chance; check that the labels belong to the texts and are the right "
                f"way round (gates.min_held_out_accuracy is {limit})"
            )


def collapsed_models(run: ProposedRun, models: RunModels, samples: Samples) -> Iterator[str]:
    """A lesser language's model is only marked as weak, so that it cannot hold up the others."""
    for name in models.domains:
        record = models.by_domain[name].record
        if record.is_at_chance and record.trained_in == run.manifest.id:
            reasons = ", and ".join(record.weaknesses or ())
            yield f"the model for {name!r} is no better than chance: {reasons}"


def unreadable_reviews(run: ProposedRun, models: RunModels, samples: Samples) -> Iterator[str]:
    """A file in a language that we cannot read always has a few rows that pass for English."""
    domains = run.manifest.corpus.domains
    if all(domain.readable_share < _FEW_READABLE for domain in domains.values()):
        for name, domain in domains.items():
            yield f"hardly any review of {name!r} is in a language that sdams reads: {domain.mix}"


def disagreement(run: ProposedRun, models: RunModels, samples: Samples) -> Iterator[str]:
    """Each class is judged apart, since a collapse may reverse only the rare one."""
    limit = run.settings.gates.max_disagreement
    if not (run.live and run.base) or run.manifest.user_words != run.base.user_words:
        return
    for domain in samples:
        is_known = domain.domain in run.live.by_domain
        old = run.live.languages(domain.domain).get(domain.language) if is_known else None
        new = models.by_domain.get(domain.name)
        if not old or not new or old.record.method != new.record.method or new.record.tagger:
            continue
        if old == new or old.record.is_at_chance:
            continue
        whole = run.base.corpus.domains.get(domain.domain)
        earlier = whole.languages.get(domain.language) if whole else None
        has_more_text = not earlier or domain.reviews > 2 * earlier.reviews
        has_more_labels = (new.record.labels_used or 0) > 2 * (old.record.labels_used or 0)
        is_in_doubt = old.record.weaknesses != []  # Weak, or of a release that did not check.
        # A model with cause to be better may differ in any way short of the opposite.
        allowed = max(limit, 0.5) if has_more_text or has_more_labels or is_in_doubt else limit
        texts = _without_junk(domain)
        for side, share in _reversals(old.open().scores(texts), new.open().scores(texts), allowed):
            yield (
                f"the new model for {domain.name!r} reverses {share:.0%} of the live model's "
                f"surer {side} verdicts (gates.max_disagreement is {limit})"
            )


def _reversals(before: Vector, after: Vector, allowed: float) -> Iterator[tuple[str, float]]:
    """Doubtful reviews change sides every night, so the least sure of each class do not count."""
    for side, sign in ((POSITIVE, 1), (NEGATIVE, -1)):
        rows = np.flatnonzero(sign * before > 0)
        surer = rows[np.argsort(sign * before[rows], kind="stable")[round(_UNSURE * len(rows)) :]]
        if len(surer) >= _FEWEST_OF_A_CLASS:
            share = float(np.mean(sign * after[surer] < 0))
            if share > allowed + np.sqrt(allowed * (1 - allowed) / len(surer)):
                yield side, share


def _without_junk(domain: DomainText) -> pa.Array:
    """A sample of its reviews, without templates and logs, whose labels do not matter."""
    texts = pa.concat_arrays([domain.unlabeled[:_COMPARED], domain.labeled[:_COMPARED]])
    some = replace(domain, labeled=texts[:0], unlabeled=texts, pairs=domain.pairs[:0])
    vocabulary, (encoded,) = encode_domains([some], spec=current_spec(domain.language))
    is_kept = filter_junk(encoded.unlabeled, vocabulary.seeds).is_kept
    return texts.filter(is_kept) if is_kept.sum() >= _FEWEST_JUDGED else texts


def _cross_validated_accuracy(domain: DomainText) -> float:
    """For a method that holds no labels out: naive Bayes, over folds of as many of each class."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import cross_val_score
    from sklearn.naive_bayes import MultinomialNB

    sides = [np.flatnonzero(domain.labels == side) for side in (1, -1)]
    size = min(*map(len, sides), SAMPLE_REVIEWS)
    rows = np.concatenate([side[:size] for side in sides])
    tokens = current_spec(domain.language).tokens
    words = CountVectorizer(analyzer=lambda text: ["", *tokens(text)], binary=True)
    counts = words.fit_transform(domain.labeled.take(rows).to_pylist())
    return float(cross_val_score(MultinomialNB(), counts, domain.labels[rows]).mean())


GATES = (
    unconverged_solves,
    accuracy_drops,
    no_better_than_chance,
    collapsed_models,
    unreadable_reviews,
    disagreement,
)
