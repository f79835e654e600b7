"""A run's models, ready to apply. They are small enough to send to executors, and need no Java."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.common.errors import InputError
from sdams_spark.model.lexicon import Explanation, Lexicon
from sdams_spark.serving.second_opinion import check_classifier, with_second_opinion
from sdams_spark.serving.verdicts import NO_NEUTRAL, Band, neutral_band, verdicts
from sdams_spark.settings.inputs import domain_name
from sdams_spark.settings.score import Decision, ScoreSettings
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import Store
from sdams_spark.store.weights import StoredModel
from sdams_spark.text.markup import plain_text


@dataclass(frozen=True)
class Sentiment:
    """`label` is None if the model knows nothing in the text. `probability` is that of positive."""

    label: str | None
    score: float
    probability: float


@dataclass(frozen=True)
class RunModels:
    """Each domain's model, the global one, and how to apply them."""

    run: str
    by_domain: dict[str, StoredModel]
    global_model: StoredModel | None
    settings: ScoreSettings = ScoreSettings()  # noqa: RUF009 (frozen)

    @classmethod
    def load(cls, store: Store, manifest: Manifest, settings: ScoreSettings) -> "RunModels":
        if manifest.global_model is None:
            raise InputError(f"Run {manifest.id} has no models yet. `sdams train` makes them.")
        if settings.second_opinion:
            check_classifier(settings.second_opinion)
        by_domain = {name: store.model(manifest, each) for name, each in manifest.models.items()}
        return cls(manifest.id, by_domain, store.model(manifest, manifest.global_model), settings)

    def only(self, domains: Collection[str] | None) -> "RunModels":
        """What scoring these domains needs, or any domain; it raises now if one has no model."""
        if domains is None:
            return self if self.settings.use_global_model else replace(self, global_model=None)
        return replace(self, by_domain={d: self.stored(d) for d in domains}, global_model=None)

    def stored(self, domain: str | None) -> StoredModel:
        fallback = self.global_model if self.settings.use_global_model else None
        if (model := self.by_domain.get(domain_name(domain or ""), fallback)) is None:
            raise InputError(
                f"Run {self.run} has no model for {repr(domain) if domain else 'a blank domain'}, "
                f"only for {', '.join(map(repr, self.by_domain))}. Train one, or add "
                "--use-global-model."
            )
        if self.settings.decision == "estimated-mix" and model.record.positive_share is None:
            raise InputError(
                f"The model for {domain!r} has no estimate of its class mix. Train one for it "
                "with sdams-plus, or use --decision balanced."
            )
        return model

    def lexicon(self, domain: str | None) -> Lexicon:
        return _opened(self.stored(domain), self.settings.decision)

    def predict(self, domain: str | None, texts: pa.Array) -> dict[str, pa.Array]:
        """label, score, probability and what the settings add: null for a text that is blank."""
        lexicon, texts = self.lexicon(domain), plain_text(texts)
        is_blank = pc.or_(pc.utf8_is_space(texts), pc.equal(texts, "")).fill_null(True)
        mask = np.asarray(is_blank)
        (scores, _, known), slope = lexicon.read(texts), lexicon.model.slope
        log_odds, has_evidence, columns = slope * scores, known > 0, {}
        if self.settings.second_opinion:
            ours = np.where(mask, np.nan, log_odds)
            together, was_read = with_second_opinion(ours, texts, self.settings)
            log_odds = np.where(was_read, together, log_odds)
            scores = np.where(was_read, log_odds / slope, scores)
            has_evidence |= was_read
            columns["second_opinion"] = pa.array(was_read)
        columns |= verdicts(log_odds, has_evidence, mask, self._band(domain))
        columns["score"] = pa.array(scores, mask=mask)
        if self.settings.top_terms:
            terms = lexicon.strongest_terms(texts, self.settings.top_terms)
            columns["terms"] = pc.if_else(is_blank, None, terms)
        return columns

    def score(self, domain: str, texts: Iterable[str | None]) -> list[Sentiment | None]:
        columns = self.predict(domain, _as_arrow(texts))
        rows = zip(*(columns[each.name].to_pylist() for each in fields(Sentiment)), strict=True)
        return [None if score is None else Sentiment(label, score, p) for label, score, p in rows]

    def explain(self, domain: str, text: str) -> Explanation:
        if not (plain := plain_text(_as_arrow([text]))[0].as_py().strip()):
            raise InputError("There is no text to explain.")
        return self.lexicon(domain).explain(plain)

    def _band(self, domain: str | None) -> Band:
        if not self.settings.neutral:
            return NO_NEUTRAL
        is_in_the_scores = self.settings.decision == "estimated-mix"
        return neutral_band(None if is_in_the_scores else self.stored(domain).record.positive_share)


_lexicons: dict[StoredModel, dict[Decision, Lexicon]] = {}
_MAX_OPEN_TERMS = 20_000_000


def _opened(stored: StoredModel, decision: Decision) -> Lexicon:
    """Remembered, so that a Python worker indexes a model once for all of its tasks.

    The bound is in terms, and holds the most domains that a run may have by default.
    """
    if stored not in _lexicons and sum(each.record.terms for each in _lexicons) > _MAX_OPEN_TERMS:
        _lexicons.popitem()  # Batches cycle through the domains, so the newest goes.
    by_decision = _lexicons.setdefault(stored, {})
    if decision not in by_decision:
        lexicon, share = stored.open(), stored.record.positive_share
        if decision == "estimated-mix" and share is not None:
            share, model = min(max(share, 0.01), 0.99), lexicon.model
            shift = math.log(share / (1 - share)) / model.slope
            lexicon = replace(lexicon, model=replace(model, intercept=model.intercept + shift))
        by_decision[decision] = lexicon
    return by_decision[decision]


def _as_arrow(texts: Iterable[str | None]) -> pa.Array:
    if isinstance(texts, str):
        raise TypeError("Give a list of texts, not one string.")
    try:
        return pa.array(list(texts), pa.string(), from_pandas=True)
    except UnicodeEncodeError as error:
        raise InputError(f"A text is not valid Unicode: {error}.") from error
