"""The Python API: `insights` and `fit` on Spark or pandas data, or `load` a store with no Java."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from sdams_spark.alerts.alert import Alert
from sdams_spark.common.errors import GateError, InputError, SdamsError
from sdams_spark.common.progress import log
from sdams_spark.model.lexicon import Contribution, Explanation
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
_RATING_KEYS = {"rating_scale", "net_promoter", "positive", "negative"}
_INSIGHTS_READ_KEYS = {*APPLIED_READ_KEYS, *_RATING_KEYS, "date_order"}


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
        rows = [["Domain", "Balanced accuracy to expect", "Most positive", "Most negative"]]
        for name, model in self._models.by_domain.items():
            expected, sides = model.record.expected_accuracy, model.record.masked().top_terms
            accuracy = f"{expected[0]:.0%} to {expected[1]:.0%}" if expected else "unknown"
            rows.append([name, accuracy, *(", ".join(terms[:8]) for terms in sides)])
        html = f"<table><caption>Models of run {escape(self.run)}</caption>"
        for row in rows:
            tag = "th" if row is rows[0] else "td"
            cells = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in row)
            html += f"<tr>{''.join(cells)}</tr>"
        return f"{html}</table>"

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
        """The domain's terms and weights, unmasked, in the columns of `sdams export lexicon`."""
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

        how = self._how_to_read(domain, domain_column, text_column, use_title)
        return with_added_columns(frame, lambda rows: score_frame(rows, self._models, *how))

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
        from sdams_spark.spark.local_data import with_added_columns
        from sdams_spark.workflow.themes import theme_frame

        how = self._how_to_read(domain, domain_column, text_column, use_title)
        settings = self._settings.model_copy(update=NO_GUIDANCE)  # Already learnt.

        def add(rows: "DataFrame") -> "DataFrame":
            return theme_frame(*self._open(rows, *how), _store_at(self._store, rows), settings)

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
        from sdams_spark.corpus.warehouse import Warehouse
        from sdams_spark.spark.local_data import with_added_columns

        how = self._how_to_read(domain, domain_column, text_column, use_title)

        def add(rows: "DataFrame") -> "DataFrame":
            tables = Warehouse(rows.sparkSession, _store_at(self._store, rows) or _scratch()[0])
            return find_aspects(*self._open(rows, *how), tables, self._settings)

        return with_added_columns(frame, add)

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
        kept = {"insights", "alerts", "encoder", "limits", "seed", "show_personal_data"}
        keys = self._settings.model_dump(include=kept)
        keys["read"] = self._settings.read.model_dump(include=_INSIGHTS_READ_KEYS)
        keys |= settings or {}
        keys |= _given("insights", by=by, date_column=date_column, period=period)
        keys |= _column_keys(domain_column, text_column, use_title, rating_column, label_column)
        return _insights(frame, self._domain(domain, domain_column), self, keys)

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
        from sdams_spark.spark.local_data import as_spark, session_for

        keys = self._settings.model_dump(include={"alerts", "limits", "seed", "show_personal_data"})
        keys |= _given("alerts", by=by, date_column=date_column, period=period)
        keys |= _given("alerts", as_of=as_of or None, since=since or None)
        chosen = load_settings(None, keys)
        domain, options = self._how_to_read(domain, domain_column, text_column, use_title)
        options = options.model_copy(update={"date_order": self._settings.read.date_order})
        rows = as_spark(frame, session_for([frame]), (chosen.alerts.by, chosen.alerts.date_column))
        readings, models = self._open(rows, domain, options)
        found = find_alerts(lambda _: readings, models, chosen)
        for note in found.notes:
            log.warning("%s", note)
        return found.alerts

    def _domain(self, domain: str | None, domain_column: str | None) -> str | None:
        """The domain to use. It need not be named if the models have only one."""
        is_lone = domain is None and domain_column is None and len(self.domains) == 1
        return self.domains[0] if is_lone else domain

    def _how_to_read(
        self, domain: str | None, domain_column: str | None, text_column: Any, use_title: bool
    ) -> tuple[str | None, ReadOptions]:
        _check_domain(domain := self._domain(domain, domain_column), domain_column)
        kept = self._settings.read.model_dump(include=APPLIED_READ_KEYS)
        return domain, ReadOptions(
            domain_column=domain_column, text_column=text_column, use_title=use_title, **kept
        )

    def _open(
        self, rows: "DataFrame", domain: str | None, options: ReadOptions
    ) -> tuple[list["Reading"], RunModels]:
        readings = _readings({domain or None: rows}, rows.sparkSession, options)
        return readings, self._models.for_inputs([each.source for each in readings])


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
    from sdams_spark.spark.local_data import session_for
    from sdams_spark.store.attempt import Attempt
    from sdams_spark.workflow.update import Update

    chosen = load_settings(None, settings or {})
    rated, unrated = _by_domain(labeled, chosen.read), _by_domain(unlabeled, chosen.read)
    if not rated and not unrated:
        raise InputError("Give `fit` at least one DataFrame or list.")
    spark = session_for([*rated.values(), *unrated.values()])
    readings = _readings(rated, spark, chosen.read, True) + _readings(unrated, spark, chosen.read)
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
    keys = {**(settings or {}), **_given("insights", by=by, date_column=date_column, period=period)}
    keys |= _column_keys(domain_column, text_column, use_title, rating_column, label_column)
    return _insights(frame, domain or (None if domain_column else ONLY_DOMAIN), None, keys)


def sample(
    frames: "Frames",
    count: int,
    output: "str | PathLike[str]",
    *,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Do what `sdams sample` does. `settings` may have `themes`, `store`, `llm.url` and so on."""
    from sdams_spark.sheet.job import SampleJob
    from sdams_spark.spark.local_data import session_for

    chosen = load_settings(None, {**(settings or {}), "count": count, "output": str(output)})
    given = _by_domain(frames, chosen.read)
    spark = session_for(given.values())
    job = SampleJob(chosen, lambda location: open_storage(location, lambda: spark))
    store = Store(open_storage(chosen.store, lambda: spark)) if chosen.store else None
    job.run(_readings(given, spark, chosen.read), store)


def _given(table: str, **arguments: Any) -> dict[str, Any]:
    """The arguments that were given, as keys of this table of the config file."""
    return {f"{table}.{name}": value for name, value in arguments.items() if value is not None}


def _column_keys(domain: Any, text: Any, use_title: bool, rating: Any, label: Any) -> dict:
    keys = _given("read", domain_column=domain, rating_column=rating, label_column=label)
    return keys | _given("read", text_column=text, use_title=None if use_title else False)


def _insights(frame: "Data", domain: str | None, models: Models | None, keys: dict) -> "Insights":
    from sdams_spark.spark.local_data import as_spark, session_for
    from sdams_spark.workflow.insights import insights_from

    chosen = load_settings(None, keys)
    _check_domain(domain, chosen.read.domain_column)
    rows = as_spark(frame, session_for([frame]), (chosen.insights.by, chosen.insights.date_column))
    readings = _readings({domain or None: rows}, rows.sparkSession, chosen.read)
    if models is None:
        return insights_from(readings, None, None, chosen)
    return insights_from(readings, models._models, _store_at(models._store, rows), chosen)


def _check_domain(domain: str | None, domain_column: str | None) -> None:
    if (domain is None) == (domain_column is None):
        raise InputError("Give either a domain or a domain column.")


def _by_domain(frames: "Frames | None", options: ReadOptions) -> Mapping[Any, "Data"]:
    """A table that has its own domain column goes under None."""
    if frames is None or isinstance(frames, Mapping):
        return frames or {}
    return {None if options.domain_column else ONLY_DOMAIN: frames}


def _readings(
    frames: Mapping[Any, "Data"], spark: "SparkSession", options: ReadOptions, labeled: bool = False
) -> list["Reading"]:
    from sdams_spark.reviews.readings import open_frames
    from sdams_spark.spark.local_data import as_spark

    readings = []
    for name, data in frames.items():
        rows = as_spark(data, spark)
        readings += open_frames(rows if name is None else {name: rows}, options, labeled)
    return readings


def _store_at(location: str | None, rows: "DataFrame") -> Store | None:
    return Store(open_storage(location, lambda: rows.sparkSession)) if location else None


@cache
def _scratch() -> tuple[Store, tempfile.TemporaryDirectory]:
    """A store for models that have none. It lasts, so that a text is parsed once."""
    folder = tempfile.TemporaryDirectory()
    return Store(open_storage(folder.name, None), create=True), folder
