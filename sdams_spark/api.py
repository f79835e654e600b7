"""The Python API: `insights` and `fit` on Spark or pandas data, or `load` a store with no Java."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from sdams_spark.alerts.alert import Alert
from sdams_spark.common.errors import GateError, InputError, SdamsError
from sdams_spark.common.progress import log
from sdams_spark.model.lexicon import Contribution, Explanation
from sdams_spark.serving.notebook import models_as_html
from sdams_spark.serving.run_models import RunModels, Sentiment
from sdams_spark.settings.inputs import APPLIED_READ_KEYS, ReadOptions
from sdams_spark.settings.job import NO_GUIDANCE, ONLY_DOMAIN, Settings, load_settings
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

if TYPE_CHECKING:
    from datetime import date
    from os import PathLike

    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.insights.result import Insights
    from sdams_spark.reviews.readings import Reading

    Data: TypeAlias = DataFrame | pd.DataFrame | pd.Series | Iterable[Any]
    Frames: TypeAlias = Mapping[str, Data] | Data

__all__ = [
    "Alert",
    "Contribution",
    "Explanation",
    "GateError",
    "InputError",
    "Models",
    "SdamsError",
    "Sentiment",
    "fit",
    "insights",
    "load",
    "sample",
]
_INSIGHTS_READ_KEYS = ("date_order", "rating_scale", "net_promoter", "positive", "negative")


class Models:
    """One run's models, in memory. Get them from `fit` or `load`."""

    def __init__(
        self, models: RunModels, store: str | None = None, settings: Settings | None = None
    ) -> None:
        self._store, self._settings = store, settings or Settings()
        self._models = models.in_language(self._settings.read.language)

    def __repr__(self) -> str:
        return f"<Models of run {self.run}: {', '.join(self.domains)}>"

    def _repr_html_(self) -> str:
        return models_as_html(self._models)

    @property
    def run(self) -> str:
        """The id of the run that the models are from."""
        return self._models.run

    @property
    def domains(self) -> list[str]:
        """The domains that have a model."""
        return self._models.domains

    def score(self, domain: str, texts: Iterable[str | None]) -> list[Sentiment | None]:
        """Each text's sentiment, or None for one that is blank."""
        return self._models.score(domain, texts)

    def explain(self, domain: str, text: str) -> Explanation:
        """The text's terms, with contributions that add up to its score."""
        return self._models.explain(domain, text)

    def lexicon(self, domain: str, language: str | None = None) -> pa.Table:
        """The domain's terms and weights, as `sdams export lexicon` writes them."""
        return self._models.lexicon_table(domain, language)

    def transform(
        self,
        frame: "Data",
        domain: str | None = None,
        *,
        domain_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
        use_title: bool = True,
    ) -> Any:
        """The rows with the columns that `sdams score` adds.

        A Spark DataFrame, batch or streaming, stays one. Other data comes back as pandas.
        """
        from sdams_spark.scoring.score import score_frame
        from sdams_spark.spark.local_data import with_added_columns

        domain, options = self._how_to_read(domain, domain_column, text_column, use_title)
        return with_added_columns(
            frame, lambda rows: score_frame(rows, self._models, domain, options)
        )

    def themes(
        self,
        frame: "Data",
        domain: str | None = None,
        *,
        domain_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
        use_title: bool = True,
    ) -> Any:
        """A row for each review, theme and side, with the columns that `sdams themes` adds."""
        from sdams_spark.reviews.readings import open_frames
        from sdams_spark.spark.local_data import with_added_columns
        from sdams_spark.workflow.themes import theme_frame

        domain, options = self._how_to_read(domain, domain_column, text_column, use_title)

        def add(rows: "DataFrame") -> "DataFrame":
            readings = open_frames({domain: rows} if domain else rows, options, labeled=False)
            models = self._models.for_inputs([each.source for each in readings])
            return theme_frame(readings, models, _store_at(self._store, rows), self._applying)

        return with_added_columns(frame, add)

    def aspects(
        self,
        frame: "Data",
        domain: str | None = None,
        *,
        domain_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
        use_title: bool = True,
    ) -> Any:
        """A row for each thing that a review judges, with the columns that `sdams aspects` adds."""
        from sdams_spark.aspects.mentions import find_aspects
        from sdams_spark.spark.local_data import with_added_columns

        how = self._how_to_read(domain, domain_column, text_column, use_title)
        return with_added_columns(
            frame, lambda rows: find_aspects(*self._analysed(rows, *how), self._settings)
        )

    def insights(
        self,
        frame: "Data",
        domain: str | None = None,
        *,
        by: str | None = None,
        date_column: str | None = None,
        period: str | None = None,
        domain_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
        use_title: bool = True,
        rating_column: str | None = None,
        label_column: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "Insights":
        """What `sdams insights` finds: `html`, four tables, and `save(folder)`."""
        if domain is None and domain_column is None and len(self.domains) == 1:
            (domain,) = self.domains
        own = self._settings
        read = own.read.model_dump(include={*APPLIED_READ_KEYS, *_INSIGHTS_READ_KEYS})
        keys = {"insights", "alerts", "encoder", "limits", "seed", "show_personal_data"}
        kept = own.model_dump(include=keys) | {"read": read}
        given = _insights_keys(
            by,
            date_column,
            period,
            domain_column,
            text_column,
            use_title,
            rating_column,
            label_column,
        )
        return _insights(frame, domain, self, kept | dict(settings or {}) | given)

    def alerts(
        self,
        frame: "Data",
        domain: str | None = None,
        *,
        date_column: str | None = None,
        by: str | None = None,
        period: str | None = None,
        as_of: "date | str | None" = None,
        since: "date | str | None" = None,
        domain_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
        use_title: bool = True,
    ) -> list[Alert]:
        """What `sdams alerts` tells. It logs what it could not judge, and sends nothing."""
        from sdams_spark.alerts.job import find_alerts
        from sdams_spark.reviews.readings import open_frames
        from sdams_spark.spark.local_data import as_spark, session_for

        given = {
            "date_column": date_column,
            "by": by,
            "period": period,
            "as_of": as_of,
            "since": since,
        }
        keys = self._settings.model_dump(include={"alerts", "limits", "seed", "show_personal_data"})
        chosen = load_settings(None, keys | {f"alerts.{k}": v for k, v in given.items() if v})
        domain, options = self._how_to_read(domain, domain_column, text_column, use_title)
        options = options.model_copy(update={"date_order": self._settings.read.date_order})
        rows = as_spark(frame, session_for([frame]), (chosen.alerts.by, chosen.alerts.date_column))
        readings = open_frames({domain: rows} if domain else rows, options, labeled=False)
        models = self._models.for_inputs([each.source for each in readings])
        found = find_alerts(lambda _: readings, models, chosen)
        for note in found.notes:
            log.warning("%s", note)
        return found.alerts

    @property
    def _applying(self) -> Settings:
        """Its settings, less the files that it has been taught from already."""
        return self._settings.model_copy(update=NO_GUIDANCE)

    def _how_to_read(
        self, domain: str | None, domain_column: str | None, text_column: Any, use_title: bool
    ) -> tuple[str | None, ReadOptions]:
        if domain is None and domain_column is None and len(self.domains) == 1:
            (domain,) = self.domains
        if (domain is None) == (domain_column is None):
            raise InputError("Give either a domain or a domain column.")
        kept = self._settings.read.model_dump(include=APPLIED_READ_KEYS)
        return domain, ReadOptions(
            domain_column=domain_column, text_column=text_column, use_title=use_title, **kept
        )

    def _analysed(
        self, rows: "DataFrame", domain: str | None, options: ReadOptions
    ) -> tuple[list["Reading"], RunModels, "Warehouse"]:
        from sdams_spark.corpus.warehouse import Warehouse
        from sdams_spark.reviews.readings import open_frames

        readings = open_frames({domain: rows} if domain else rows, options, labeled=False)
        storage = open_storage(self._store or _scratch().name, lambda: rows.sparkSession)
        tables = Warehouse(rows.sparkSession, Store(storage, create=not self._store))
        return readings, self._models.for_inputs([each.source for each in readings]), tables


def load(
    store: "str | PathLike[str]",
    run: str | None = None,
    *,
    spark: "SparkSession | None" = None,
    settings: Mapping[str, Any] | None = None,
) -> Models:
    """The models of a store's live run, or of the named one.

    `spark` lends its connectors for a URI. `settings` has keys of the config file, such as
    `{"score.decision": "estimated-mix"}`.
    """
    opened = Store(open_storage(str(store), (lambda: spark) if spark else None))
    chosen = load_settings(None, settings or {})
    return Models(RunModels.load(opened, opened.manifest(run), chosen.score), str(store), chosen)


def fit(
    labeled: "Frames | None" = None,
    unlabeled: "Frames | None" = None,
    *,
    store: "str | PathLike[str] | None" = None,
    settings: Mapping[str, Any] | None = None,
) -> Models:
    """Do what `sdams run` does, on Spark or pandas DataFrames, or on lists.

    Give the data of each domain by its name, or one table for all with the setting
    `read.domain_column`. Data with neither is one domain, "reviews". Without a `store`, a temporary
    local folder serves, which only suits local mode.
    """
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.reviews.readings import open_frames
    from sdams_spark.spark.local_data import as_spark, session_for
    from sdams_spark.store.attempt import Attempt
    from sdams_spark.workflow.update import Update

    chosen = load_settings(None, settings or {})
    inputs = [
        (name, data, has_labels)
        for frames, has_labels in ((labeled, True), (unlabeled, False))
        for name, data in _by_domain(frames, chosen.read).items()
    ]
    if not inputs:
        raise InputError("Give `fit` at least one DataFrame or list.")
    spark, readings = session_for(data for _, data, _ in inputs), []
    for name, data, has_labels in inputs:
        rows = as_spark(data, spark)
        readings += open_frames(rows if name is None else {name: rows}, chosen.read, has_labels)
    with ExitStack() as stack:
        kept = str(store) if store else chosen.store
        location = kept or stack.enter_context(tempfile.TemporaryDirectory())
        opened = Store(open_storage(location, lambda: spark), create=True)
        with Attempt(opened, "run", chosen.tag) as attempt:
            manifest = Update(Warehouse(spark, opened), attempt, "run", chosen).publish(readings)
        return Models(RunModels.load(opened, manifest, chosen.score), kept, chosen)


def insights(
    frame: "Data",
    domain: str | None = None,
    *,
    by: str | None = None,
    date_column: str | None = None,
    period: str | None = None,
    domain_column: str | None = None,
    text_column: str | Sequence[str] | None = None,
    use_title: bool = True,
    rating_column: str | None = None,
    label_column: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> "Insights":
    """Do what `sdams insights` does with no store: learn from the text, and keep nothing."""
    given = _insights_keys(
        by, date_column, period, domain_column, text_column, use_title, rating_column, label_column
    )
    domain = domain or (None if domain_column else ONLY_DOMAIN)
    return _insights(frame, domain, None, dict(settings or {}) | given)


def sample(
    frames: "Frames",
    count: int,
    output: "str | PathLike[str]",
    *,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Do what `sdams sample` does. `settings` may have `themes`, `store`, `llm.url` and so on."""
    from sdams_spark.reviews.readings import open_frames
    from sdams_spark.sheet.job import SampleJob
    from sdams_spark.spark.local_data import as_spark, session_for

    chosen = load_settings(None, {**(settings or {}), "count": count, "output": str(output)})
    given = _by_domain(frames, chosen.read)
    spark = session_for(given.values())
    job = SampleJob(chosen, lambda location: open_storage(location, lambda: spark))
    rows = {name: as_spark(data, spark) for name, data in given.items()}
    store = Store(open_storage(chosen.store, lambda: spark)) if chosen.store else None
    job.run(open_frames(rows.get(None, rows), chosen.read, labeled=False), store)


def _insights_keys(*values: Any) -> dict[str, Any]:
    """The settings that the arguments of `insights` stand for, in their order."""
    keys = [f"insights.{name}" for name in ("by", "date_column", "period")]
    keys += [
        f"read.{name}"
        for name in ("domain_column", "text_column", "use_title", "rating_column", "label_column")
    ]
    return {
        key: value
        for key, value in zip(keys, values, strict=True)
        if value is not None and value is not True
    }


def _insights(
    frame: "Data", domain: str | None, models: Models | None, keys: Mapping[str, Any]
) -> "Insights":
    from sdams_spark.reviews.readings import open_frames
    from sdams_spark.spark.local_data import as_spark, session_for
    from sdams_spark.workflow.insights import insights_from

    chosen = load_settings(None, keys)
    if (domain is None) == (chosen.read.domain_column is None):
        raise InputError("Give either a domain or a domain column.")
    wanted = (chosen.insights.by, chosen.insights.date_column)
    rows = as_spark(frame, session_for([frame]), wanted)
    readings = open_frames({domain: rows} if domain else rows, chosen.read, labeled=False)
    if models is None:
        return insights_from(readings, None, None, chosen)
    return insights_from(readings, models._models, _store_at(models._store, rows), chosen)


def _store_at(location: str | None, rows: "DataFrame") -> Store | None:
    return Store(open_storage(location, lambda: rows.sparkSession)) if location else None


def _by_domain(frames: "Frames | None", options: ReadOptions) -> Mapping[Any, "Data"]:
    """A table that has its own domain column goes under None."""
    if frames is None or isinstance(frames, Mapping):
        return frames or {}
    return {None if options.domain_column else ONLY_DOMAIN: frames}


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    """A store for models that have none. It lasts, so that a text is parsed once."""
    return tempfile.TemporaryDirectory()
