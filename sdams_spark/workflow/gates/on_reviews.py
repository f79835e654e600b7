"""Gates on the reviews, against those of the live run. They come before any training."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.learn.metrics import balanced_accuracy
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.store.manifest import DomainCounts, Manifest
from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.vocabulary import count_words
from sdams_spark.workflow.gates.proposed_run import ProposedRun

_FEWEST_JUDGED = 20
_MOST_UNKNOWN = 0.5
"""Of a night's texts, beyond the share that no model could read before."""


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
    """Hard reviews agree with the model half the time, and flipped labels far less often."""
    limit = run.settings.gates.min_label_agreement
    if not run.live:
        return
    live = replace(run.live, settings=ScoreSettings(use_global_model=True))
    live = live.in_language(run.settings.read.language)
    for name, arrivals in run.arrivals.items():
        # Tagging is no work for the driver.
        if any(model.record.tagger for model in live.languages(name).values()):
            continue
        rows = np.flatnonzero(arrivals.labels)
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
        earlier = run.earlier_words[name]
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


GATES = (shrunken_domains, lost_labels, flipped_labels, unknown_text, changed_label_mix)
