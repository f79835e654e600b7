"""A run's models, ready to apply. They are small enough to send to executors, and need no Java."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import logit

from sdams_spark.common.errors import InputError
from sdams_spark.learn.lexicon import Explanation, Lexicon
from sdams_spark.settings.inputs import domain_name
from sdams_spark.settings.score import Decision, ScoreSettings
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import Store
from sdams_spark.store.weights import StoredModel
from sdams_spark.text.markup import plain_text


@dataclass(frozen=True)
class Sentiment:
    """`label` is "positive" if `score` is above zero. `probability` is that of positive."""

    label: str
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
        """score, probability and, if asked for, terms: null for a text that is blank."""
        lexicon, texts = self.lexicon(domain), plain_text(texts)
        is_blank = pc.or_(pc.utf8_is_space(texts), pc.equal(texts, "")).fill_null(True)
        mask = np.asarray(is_blank)
        documents = lexicon.encode(texts)
        scores = lexicon.model.scores(documents)
        columns = {
            "score": pa.array(scores, mask=mask),
            "probability": pa.array(lexicon.model.probabilities(scores), mask=mask),
        }
        if self.settings.top_terms:
            terms = lexicon.strongest_terms(documents, self.settings.top_terms)
            columns["terms"] = pc.if_else(is_blank, None, terms)
        return columns

    def score(self, domain: str, texts: Iterable[str | None]) -> list[Sentiment | None]:
        columns = self.predict(domain, _as_arrow(texts))
        pairs = zip(columns["score"].to_pylist(), columns["probability"].to_pylist(), strict=True)
        return [
            None if score is None else Sentiment("positive" if score > 0 else "negative", score, p)
            for score, p in pairs
        ]

    def explain(self, domain: str, text: str) -> Explanation:
        if not (plain := plain_text(_as_arrow([text]))[0].as_py().strip()):
            raise InputError("There is no text to explain.")
        return self.lexicon(domain).explain(plain)


@lru_cache(maxsize=16)
def _opened(stored: StoredModel, decision: Decision) -> Lexicon:
    """Cached, so that a Python worker indexes a model once for all of its tasks."""
    lexicon, share = stored.open(), stored.record.positive_share
    if decision == "balanced" or share is None:
        return lexicon
    shift = float(logit(np.clip(share, 0.01, 0.99))) / lexicon.model.slope
    return replace(lexicon, model=replace(lexicon.model, intercept=lexicon.model.intercept + shift))


def _as_arrow(texts: Iterable[str | None]) -> pa.Array:
    if isinstance(texts, str):
        raise TypeError("Give a list of texts, not one string.")
    try:
        return pa.array(list(texts), pa.string(), from_pandas=True)
    except UnicodeEncodeError as error:
        raise InputError(f"A text is not valid Unicode: {error}.") from error
