"""Gates on the trained models."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.workflow.gates.proposed_run import SAMPLE_REVIEWS, ProposedRun

Samples = Sequence[DomainText]
_FEWEST_JUDGED = 50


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
        if (accuracy := _learnable(domain) if accuracy is None else accuracy) < limit:
            yield (
                f"on held-out labels of {domain.name!r}, balanced accuracy is {accuracy:.2f}, no "
                "better than chance; check that the labels belong to the texts and are the right "
                f"way round (gates.min_held_out_accuracy is {limit})"
            )


def disagreement(run: ProposedRun, models: RunModels, samples: Samples) -> Iterator[str]:
    """Doubtful reviews change sides every night, so only the surer half counts."""
    limit = run.settings.gates.max_disagreement
    if not (run.live and run.base) or run.manifest.user_words != run.base.user_words:
        return
    for domain in samples:
        is_known = domain.domain in run.live.by_domain
        old = run.live.languages(domain.domain).get(domain.language) if is_known else None
        new = models.by_domain.get(domain.name)
        if not old or not new or old.record.method != new.record.method or new.record.tagger:
            continue
        texts = pa.concat_arrays(
            [domain.unlabeled[:SAMPLE_REVIEWS], domain.labeled[:SAMPLE_REVIEWS]]
        )
        if len(texts) < _FEWEST_JUDGED or old == new:
            continue
        before, after = old.open().scores(texts), new.open().scores(texts)
        surer = np.argsort(-np.abs(before), kind="stable")[: len(texts) // 2]
        changed = np.mean(before[surer] * after[surer] < 0)
        whole = run.base.corpus.domains.get(domain.domain)
        earlier = whole.languages.get(domain.language) if whole else None
        has_more_text = not earlier or domain.reviews > 2 * earlier.reviews
        has_more_labels = (new.record.labels_used or 0) > 2 * (old.record.labels_used or 0)
        # With twice as much to learn from, a model may differ in any way short of the opposite.
        if changed > (max(limit, 0.5) if has_more_text or has_more_labels else limit):
            yield (
                f"the new model for {domain.name!r} reverses {changed:.0%} of the live model's "
                f"surer verdicts (gates.max_disagreement is {limit})"
            )


def _learnable(domain: DomainText) -> float:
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


GATES = (unconverged_solves, accuracy_drops, no_better_than_chance, disagreement)
