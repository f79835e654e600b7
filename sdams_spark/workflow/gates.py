"""What stops a finished run from going live. A gate is a function that yields its objections."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import GateError
from sdams_spark.common.progress import log
from sdams_spark.corpus.counts.tops import aggregates
from sdams_spark.learn.domain_text import DomainText, encode_domains
from sdams_spark.learn.junk_filter import filter_junk
from sdams_spark.learn.metrics import Metrics, balanced_accuracy
from sdams_spark.model.linear import Vector
from sdams_spark.scoring.evaluate import evaluate
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import NEGATIVE, POSITIVE
from sdams_spark.settings.inputs import common_language
from sdams_spark.settings.job import Settings
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.spark.sampling import ranked
from sdams_spark.store.manifest import Check, DomainCounts, Manifest
from sdams_spark.store.store import Store
from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.vocabulary import count_words

Samples = Sequence[DomainText]
_SAMPLE_REVIEWS, _SAMPLE_CHARS, _MOST_TOLD = 500, 1000, 6
_FEWEST_JUDGED, _FEWEST_HELD_OUT, _FEWEST_OF_A_CLASS = 20, 50, 15
_COMPARED, _FEWEST_COMPARED = 1000, 50
_UNSURE, _FEW_READABLE = 1 / 3, 0.15
_MOST_UNKNOWN = 0.5
"""The share of a job's texts that may be unreadable, on top of the domain's usual share."""


@dataclass(frozen=True)
class Arrivals:
    """A sample of one domain's rows in the job's own input."""

    texts: pa.Array
    labels: Vector
    """1, -1, or 0 for neither."""


@dataclass(frozen=True)
class ProposedRun:
    """An unpublished run, beside the live one that it would replace."""

    manifest: Manifest
    base: Manifest | None
    live: RunModels | None
    settings: Settings
    store: Store
    rows: DataFrame | None
    """The job's input, if it has one. A bad append would be lost in the whole corpus's totals."""

    @cached_property
    def arrivals(self) -> dict[str, Arrivals]:
        if self.rows is None:
            return {}
        side = F.coalesce(2 * F.col("label") - 1, F.lit(0))
        text = F.substring("text", 1, _SAMPLE_CHARS).alias("text")
        rows = self.rows.where("reason is null").select("domain", "key", text, side.alias("side"))
        at_random = [F.asc("key")]  # Keys are hashes.
        chosen = ranked(rows, ["domain", "side"], at_random, _SAMPLE_REVIEWS)
        table, found = chosen.toArrow().sort_by("key"), {}
        for name in sorted(pc.unique(table["domain"]).to_pylist()):
            own = table.filter(pc.field("domain") == name)
            found[name] = Arrivals(own["text"].combine_chunks(), np.array(own["side"], float))
        return found


def check_corpus(run: ProposedRun) -> None:
    if run.base:
        _enforce(run, [each for gate in ON_REVIEWS for each in gate(run, run.base)])


def check_models(
    run: ProposedRun, models: RunModels, samples: Samples, check: DataFrame | None
) -> None:
    """The labeled reviews of `--check`, if any, first measure the new models and the live ones."""
    if check is not None:
        language, seed, before = common_language(run.settings.check), run.settings.seed, {}
        if run.live:
            known = check.where(F.col("domain").isin(list(run.live.by_domain)))
            before = evaluate(known, run.live.in_language(language), seed)
        for name, (metrics, _) in evaluate(check, models.in_language(language), seed).items():
            earlier = _accuracy(before[name].metrics) if name in before else None
            run.manifest.checks[name] = Check(
                reviews=metrics.reviews, accuracy=_accuracy(metrics), accuracy_before=earlier
            )
    _enforce(run, [each for gate in ON_MODELS for each in gate(run, models, samples)])


def _accuracy(metrics: Metrics) -> float:
    """Balanced, unless the file has one class only."""
    estimate = metrics.estimates["balanced_accuracy"] or metrics.estimates["accuracy"]
    assert estimate is not None
    return estimate.value


def _enforce(run: ProposedRun, objections: Sequence[str]) -> None:
    """Raise on any objection. With `force`, the run records it and goes on."""
    if objections and not run.settings.force:
        told, more = "; ".join(objections[:_MOST_TOLD]), len(objections) - _MOST_TOLD
        told += f"; and {more} more" if more > 0 else ""
        live = f" Run {run.base.id} stays live." if run.base else ""
        raise GateError(f"Not published: {told}.{live} --force overrides this.")
    for objection in objections:
        log.warning("Forced past a gate: %s", objection)
        run.manifest.notes.append(f"Forced past a gate: {objection}.")


def shrunken_domains(run: ProposedRun, base: Manifest) -> Iterator[str]:
    limit = run.settings.gates.max_shrink
    for name, old in base.corpus.domains.items():
        new = run.manifest.corpus.domains.get(name)
        reviews = new.reviews if new else 0
        if old.reviews - reviews > limit * old.reviews:
            change = f"shrank from {old.reviews:,} to {reviews:,} reviews" if new else "vanished"
            yield f"the domain {name!r} {change} (gates.max_shrink is {limit})"


def lost_labels(run: ProposedRun, base: Manifest) -> Iterator[str]:
    """Labels that left with their reviews are a matter for `shrunken_domains`."""
    limit = run.settings.gates.max_label_loss
    for name, old, new in _domains_in_both(run, base):
        expected = old.labeled * min(new.reviews / old.reviews, 1)
        if expected - new.labeled > limit * expected:
            yield (
                f"{name!r} lost labels: they fell from {old.labeled:,} to {new.labeled:,}, as "
                f"blank or conflicting ones do not count (gates.max_label_loss is {limit})"
            )


def changed_label_mix(run: ProposedRun, base: Manifest) -> Iterator[str]:
    limit = run.settings.gates.max_label_mix_change
    for name, old, new in _domains_in_both(run, base):
        if fewer := min(old.labeled, new.labeled):
            before, after = old.positive / old.labeled, new.positive / new.labeled
            by_chance = 3 * sqrt(0.25 / fewer)  # Three standard errors, at their largest.
            if abs(after - before) > max(limit, by_chance):
                yield (
                    f"the positive share of the labels of {name!r} went from {before:.0%} to "
                    f"{after:.0%} (gates.max_label_mix_change is {limit})"
                )


def flipped_labels(run: ProposedRun, base: Manifest) -> Iterator[str]:
    """Even hard reviews' labels agree with the model half the time; flipped ones far less often."""
    limit = run.settings.gates.min_label_agreement
    if not run.live:
        return
    live = replace(run.live, settings=ScoreSettings(use_global_model=True))
    live = live.in_language(run.settings.read.language)
    for name, arrivals in run.arrivals.items():
        rows = np.flatnonzero(arrivals.labels)
        needs_tags = any(model.record.tagger for model in live.languages(name).values())
        if needs_tags or len(rows) < 2 * _FEWEST_JUDGED:  # The driver does not run spaCy.
            continue
        found = live.predict(name, arrivals.texts.take(rows))
        is_read = ~np.asarray(found["is_foreign"])
        labels, scores = arrivals.labels[rows][is_read], np.asarray(found["score"])[is_read]
        if len(labels) < 2 * _FEWEST_JUDGED or len(set(labels)) < 2:
            continue
        agreement = balanced_accuracy(labels, scores)
        error = sqrt(sum(0.25 / np.sum(labels == side) for side in (1, -1))) / 2
        if agreement < min(limit, 0.5 - 2 * error):
            yield (
                f"the labels given for {name!r} look flipped: the live model agrees with only "
                f"{agreement:.0%} of them (gates.min_label_agreement is {limit})"
            )


def unknown_text(run: ProposedRun, base: Manifest) -> Iterator[str]:
    """Prose in a language that gets a model passes, however new its subject."""
    limit = run.settings.gates.min_known_words
    for name, old, new in _domains_in_both(run, base):
        arrivals = run.arrivals.get(name)
        if not arrivals or min(old.reviews, len(arrivals.texts)) < _FEWEST_JUDGED:
            continue
        # A new language may join a domain, but not replace its main one.
        welcome = new.modelled if new.language == old.language or base.format < 3 else old.modelled
        codes = detect_languages(arrivals.texts).to_pylist()
        others = arrivals.texts.filter([code not in welcome for code in codes])
        share = len(others) / len(arrivals.texts)
        if share <= _MOST_UNKNOWN + 1 - old.readable_share:
            continue
        (earlier,) = (d.words for d in aggregates(run.store, base.corpus) if d.name == name)
        known, usual = _known_share(others, earlier, old.language), _usual_share(earlier)
        if known < limit * usual:
            ((code, _),) = Counter(each for each in codes if each not in welcome).most_common(1)
            language = load_language(code).name if code in LANGUAGES else f"the language {code!r}"
            kind = f"is in {language}" if code else "may not be reviews"
            yield (
                f"{share:.0%} of the text given for {name!r} {kind}: only {known:.0%} of its words "
                f"are known there, where {usual:.0%} is usual; check its column and its "
                f"language (gates.min_known_words is {limit} of the usual)"
            )


def _known_share(texts: pa.Array, earlier: pa.Table, language: str) -> float:
    """Counted between spaces too, or the odd letter in an id would pass for a known word."""
    words, counts = count_words(current_spec(language), texts)
    is_known = pc.and_(pc.is_in(words, earlier["term"].combine_chunks()), pc.utf8_is_alpha(words))
    pieces = len(pc.utf8_split_whitespace(texts).flatten())
    return float(counts[np.asarray(is_known)].sum() / max(int(counts.sum()), pieces))


def _usual_share(earlier: pa.Table) -> float:
    """Good and Turing's estimate: new words are as common as the words seen only once."""
    counts = earlier["count"].to_numpy()
    is_word = np.asarray(pc.utf8_is_alpha(earlier["term"]))
    return float(counts[is_word & (counts > 1)].sum() / max(counts.sum(), 1))


def _domains_in_both(
    run: ProposedRun, base: Manifest
) -> Iterator[tuple[str, DomainCounts, DomainCounts]]:
    after = run.manifest.corpus.domains
    return ((name, old, after[name]) for name, old in base.corpus.domains.items() if name in after)


ON_REVIEWS = (shrunken_domains, lost_labels, flipped_labels, unknown_text, changed_label_mix)
"""They compare the reviews with those of the live run, before any training."""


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
        if min(np.sum(domain.labels > 0), np.sum(domain.labels < 0)) < _FEWEST_HELD_OUT:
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
    """Only the main language's model can block a run. Another language's is just marked weak."""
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
        # A model with more data, or one that replaces a weak one, may reverse up to half.
        allowed = max(limit, 0.5) if has_more_text or has_more_labels or is_in_doubt else limit
        texts = _without_junk(domain)
        for side, share in _reversals(old.open().scores(texts), new.open().scores(texts), allowed):
            yield (
                f"the new model for {domain.name!r} reverses {share:.0%} of the live model's "
                f"surer {side} verdicts (gates.max_disagreement is {limit})"
            )


def _reversals(before: Vector, after: Vector, allowed: float) -> Iterator[tuple[str, float]]:
    """The classes with too many reversed labels. The least sure, which often flip, do not count."""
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
    return texts.filter(is_kept) if is_kept.sum() >= _FEWEST_COMPARED else texts


def _cross_validated_accuracy(domain: DomainText) -> float:
    """For a method that holds no labels out: naive Bayes, over folds of as many of each class."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import cross_val_score
    from sklearn.naive_bayes import MultinomialNB

    sides = [np.flatnonzero(domain.labels == side) for side in (1, -1)]
    size = min(*map(len, sides), _SAMPLE_REVIEWS)
    rows = np.concatenate([side[:size] for side in sides])
    tokens = current_spec(domain.language).tokens
    words = CountVectorizer(analyzer=lambda text: ["", *tokens(text)], binary=True)
    counts = words.fit_transform(domain.labeled.take(rows).to_pylist())
    return float(cross_val_score(MultinomialNB(), counts, domain.labels[rows]).mean())


ON_MODELS = (
    unconverged_solves,
    accuracy_drops,
    no_better_than_chance,
    collapsed_models,
    unreadable_reviews,
    disagreement,
)
