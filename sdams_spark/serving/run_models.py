"""A run's models, ready to apply. They are small enough to send to executors, and need no Java."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.common.errors import InputError
from sdams_spark.model.lexicon import Explanation, Lexicon
from sdams_spark.model.names import domain_of
from sdams_spark.serving.second_opinion import check_classifier, with_second_opinion
from sdams_spark.serving.verdicts import NO_NEUTRAL, neutral_band, verdicts
from sdams_spark.settings.inputs import Input, common_language, domain_name
from sdams_spark.settings.sections import Decision, ScoreSettings
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import Store
from sdams_spark.store.weights import StoredModel
from sdams_spark.text.boilerplate import without_boilerplate
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.layout.own_words import own_words
from sdams_spark.text.layout.reading import as_read
from sdams_spark.text.markup import plain_text
from sdams_spark.text.side_headings import without_side_headings
from sdams_spark.themes.model import ThemeList


@dataclass(frozen=True)
class Sentiment:
    """`label` is None if the model knows nothing in the text. `probability` is that of positive."""

    label: str | None
    score: float
    probability: float


@dataclass(frozen=True)
class RunModels:
    """Each domain's models, the global one, and how to apply them."""

    run: str
    by_domain: dict[str, StoredModel]
    """By `model_name`, which for a domain's main language is the domain."""
    global_model: StoredModel | None
    settings: ScoreSettings = ScoreSettings()  # noqa: RUF009 (frozen)
    language: str | None = None
    """The language that all texts are said to be in. Without it, each text's is detected."""

    @classmethod
    def load(cls, store: Store, manifest: Manifest, settings: ScoreSettings) -> "RunModels":
        if manifest.global_model is None:
            raise InputError(f"Run {manifest.id} has no models yet. `sdams train` makes them.")
        if settings.second_opinion:
            check_classifier(settings.second_opinion)
        by_domain = {name: store.model(manifest, each) for name, each in manifest.models.items()}
        return cls(manifest.id, by_domain, store.model(manifest, manifest.global_model), settings)

    @property
    def domains(self) -> list[str]:
        return list(dict.fromkeys(map(domain_of, self.by_domain)))

    def in_language(self, language: str | None) -> "RunModels":
        return replace(self, language=language or self.language)

    def for_inputs(self, inputs: Collection[Input]) -> "RunModels":
        """The models that these inputs can call for."""
        models = self.in_language(common_language(inputs))
        if any(source.domain_column is not None for source in inputs):
            return models.only(None)
        return models.only({source.domain or "" for source in inputs})

    def only(self, domains: Collection[str] | None) -> "RunModels":
        """What scoring these domains needs, or any domain; it raises now if one has no model."""
        if domains is None:
            return self if self.settings.use_global_model else replace(self, global_model=None)
        for domain in domains:
            self.stored(domain, self.language)
        names = set(map(domain_name, domains))
        kept = {name: model for name, model in self.by_domain.items() if domain_of(name) in names}
        shared = None if names <= set(kept) else self.global_model
        return replace(self, by_domain=kept, global_model=shared)

    def languages(self, domain: str | None) -> dict[str, StoredModel]:
        """The domain's model for each language, the main one first."""
        name = domain_name(domain or "")
        fallback = self.global_model if self.settings.use_global_model else None
        if (main := self.by_domain.get(name, fallback)) is None:
            raise InputError(
                f"Run {self.run} has no model for {repr(domain) if domain else 'a blank domain'}, "
                f"only for {', '.join(map(repr, self.domains))}. Train one, or add "
                "--use-global-model."
            )
        own = (model for each, model in self.by_domain.items() if domain_of(each) == name)
        return {model.record.language: model for model in (main, *own)}

    def stored(self, domain: str | None, language: str | None = None) -> StoredModel:
        """By default, that of the domain's main language."""
        models = self.languages(domain)
        if language is None or _reads_every_text(models):
            language = next(iter(models))
        if (model := models.get(language)) is None:
            raise InputError(
                f"Run {self.run} has no model for {domain!r} in {language}, only in "
                f"{', '.join(models)}. Check --language, or train on such reviews."
            )
        if self.settings.decision == "estimated-mix" and model.record.positive_share is None:
            raise InputError(
                f"The model for {domain!r} has no estimate of its class mix. Train one for it "
                "with sdams-plus, or use --decision balanced."
            )
        return model

    def theme_lists(self, domain: str) -> list[ThemeList]:
        """One for each of the domain's languages that has themes."""
        return list(filter(None, (each.open_themes() for each in self.languages(domain).values())))

    def boilerplate(self, domain: str | None) -> list[str]:
        return next(iter(self.languages(domain).values())).record.boilerplate

    def as_read(self, domain: str | None, plain: pa.Array) -> pa.Array:
        """Plain texts without the domain's boilerplate."""
        return without_boilerplate(plain, self.boilerplate(domain))

    def lexicon(self, domain: str | None, language: str | None = None) -> Lexicon:
        return _opened(self.stored(domain, language), self.settings.decision)

    def lexicon_table(self, domain: str, language: str | None = None) -> pa.Table:
        """Its terms and weights. Those of several languages have a column that says which."""
        codes = [language] if language else list(self.languages(domain))
        tables = [self.lexicon(domain, code).as_table() for code in codes]
        if len(tables) > 1:
            tables = [
                table.append_column("language", pa.repeat(code, len(table)))
                for code, table in zip(codes, tables, strict=True)
            ]
        return pa.concat_tables(tables, promote_options="default")

    def by_language(
        self, domain: str | None, texts: pa.Array
    ) -> Iterator[tuple[str | None, NDArray[np.intp]]]:
        """The rows of the plain texts that each model reads, and under None those that none can."""
        models = self.languages(domain)
        codes, places = [*models, None], np.zeros(len(texts), int)
        if not _reads_every_text(models):
            places = self._places(list(models), texts)
        for place in np.unique(places):
            yield codes[place], np.flatnonzero(places == place)

    def predict(self, domain: str | None, texts: pa.Array) -> dict[str, pa.Array]:
        """label, score, probability and what the settings add: null for a text that is blank.

        `is_foreign` marks the texts in a language for which the domain has no model, and
        `has_others_words` those of which a part was left out.
        """
        texts, models = self.as_read(domain, plain_text(texts)), self.languages(domain)
        groups = list(self.by_language(domain, texts)) or [(None, np.arange(0))]
        parts = [
            self._predict(domain, code, texts if len(groups) == 1 else texts.take(rows))
            for code, rows in groups
        ]
        places = np.argsort(np.concatenate([rows for _, rows in groups]))
        columns = {
            name: pa.concat_arrays([part[name] for part in parts]).take(places) for name in parts[0]
        }
        if _reads_every_text(models):
            columns["is_foreign"] = pa.array(self._places(list(models), texts) > 0)
        return columns

    def score(self, domain: str, texts: Iterable[str | None]) -> list[Sentiment | None]:
        columns = self.predict(domain, _as_arrow(texts))
        rows = zip(*(columns[each.name].to_pylist() for each in fields(Sentiment)), strict=True)
        return [None if score is None else Sentiment(label, score, p) for label, score, p in rows]

    def explain(self, domain: str, text: str) -> Explanation:
        if not (plain := self.as_read(domain, plain_text(_as_arrow([text])))[0].as_py().strip()):
            raise InputError("There is no text to explain.")
        ((language, _),) = self.by_language(domain, pa.array([plain]))
        return self.lexicon(domain, language).explain(plain) if language else Explanation(0, 0, [])

    def _places(self, languages: list[str], texts: pa.Array) -> NDArray:
        """Each text's place among the languages, the main one first; past the last for another."""
        said = self.language
        found = pa.repeat(said, len(texts)) if said else detect_languages(texts, languages)
        places = pc.index_in(found.fill_null(languages[0]), pa.array(languages))
        return places.fill_null(len(languages)).to_numpy()

    def _predict(
        self, domain: str | None, language: str | None, texts: pa.Array
    ) -> dict[str, pa.Array]:
        """For plain texts in one language. Without one, they get no label and a score of 0."""
        lexicon = self.lexicon(domain, language)
        is_blank = pc.or_(pc.utf8_is_space(texts), pc.equal(texts, "")).fill_null(True)
        mask, slope = np.asarray(is_blank), lexicon.model.slope
        if lexicon.spec.reads_layout:
            read, has_others_words = as_read(texts)
        else:
            read, has_others_words = without_side_headings(texts), np.zeros(len(texts), bool)
            texts = read
        if language:
            scores, _, known = lexicon.weigh(read)
        else:
            texts = read = pa.repeat("", len(texts))
            scores, known = np.zeros((2, len(texts)))
        log_odds, has_evidence = slope * scores, known > 0
        columns = {
            "is_foreign": pa.array(~mask & (language is None)),
            "has_others_words": pa.array(has_others_words),
        }
        if self.settings.second_opinion:
            says_nothing = np.asarray(pc.equal(read, "").fill_null(True))
            ours = np.where(mask | says_nothing, np.nan, log_odds)
            own = own_words(texts) if has_others_words.any() else texts
            together, was_read = with_second_opinion(ours, own, self.settings)
            log_odds = np.where(was_read, together, log_odds)
            scores = np.where(was_read, log_odds / slope, scores)
            has_evidence |= was_read
            columns["second_opinion"] = pa.array(was_read)
        band = NO_NEUTRAL
        if self.settings.neutral:
            share = self.stored(domain, language).record.positive_share
            band = neutral_band(None if self.settings.decision == "estimated-mix" else share)
        columns |= verdicts(log_odds, has_evidence, mask, band)
        columns["score"] = pa.array(scores, mask=mask)
        if self.settings.top_terms:
            terms = lexicon.strongest_terms(texts, self.settings.top_terms)
            columns["terms"] = pc.if_else(is_blank, None, terms)
        return columns


def _reads_every_text(models: dict[str, StoredModel]) -> bool:
    """Whether it scores texts in any language, as the models of formats 1 and 2 do."""
    return not any(each.record.is_for_its_language for each in models.values())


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
