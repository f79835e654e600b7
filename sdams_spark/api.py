"""The Python API: `fit` in your own Spark session, or `load` a store with no Java at all."""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from sdams_spark.common.errors import GateError, InputError, SdamsError
from sdams_spark.learn.lexicon import Contribution, Explanation
from sdams_spark.serving.run_models import RunModels, Sentiment
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.settings.job import load_settings
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

if TYPE_CHECKING:
    from os import PathLike

    from pyspark.sql import DataFrame, SparkSession

    Frames = Mapping[str, DataFrame] | DataFrame

__all__ = [
    "Contribution",
    "Explanation",
    "GateError",
    "InputError",
    "Models",
    "SdamsError",
    "Sentiment",
    "fit",
    "load",
]


class Models:
    """One run's models, in memory. Get them from `fit` or `load`."""

    def __init__(self, models: RunModels) -> None:
        self._models = models

    def __repr__(self) -> str:
        return f"<Models of run {self.run}: {', '.join(self.domains)}>"

    @property
    def run(self) -> str:
        """The id of the run that the models are from."""
        return self._models.run

    @property
    def domains(self) -> list[str]:
        """The domains that have a model."""
        return list(self._models.by_domain)

    def score(self, domain: str, texts: Iterable[str | None]) -> list[Sentiment | None]:
        """Each text's sentiment, or None for one that is blank."""
        return self._models.score(domain, texts)

    def explain(self, domain: str, text: str) -> Explanation:
        """The text's terms, with contributions that add up to its score."""
        return self._models.explain(domain, text)

    def lexicon(self, domain: str) -> pa.Table:
        """The domain's terms and weights, as `sdams export lexicon` writes them."""
        return self._models.lexicon(domain).as_table()

    def transform(
        self,
        frame: "DataFrame",
        domain: str | None = None,
        *,
        domain_column: str | None = None,
        text_column: str | None = None,
        use_title: bool = True,
    ) -> "DataFrame":
        """The DataFrame, batch or streaming, with the columns that `sdams score` adds."""
        from sdams_spark.scoring.score import score_frame

        options = ReadOptions(
            domain_column=domain_column, text_column=text_column, use_title=use_title
        )
        return score_frame(frame, self._models, domain, options)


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
    return Models(
        RunModels.load(opened, opened.manifest(run), load_settings(None, settings or {}).score)
    )


def fit(
    labeled: "Frames",
    unlabeled: "Frames | None" = None,
    *,
    store: "str | PathLike[str] | None" = None,
    settings: Mapping[str, Any] | None = None,
) -> Models:
    """Do what `sdams run` does, on DataFrames, in their session, and leave it as it was.

    Give a DataFrame for each domain, or one for all with the setting `read.domain_column`.
    Without a `store`, a temporary local folder serves, which only suits local mode.
    """
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.reviews.rows import open_frames
    from sdams_spark.store.attempt import Attempt
    from sdams_spark.workflow.update import Update

    chosen = load_settings(None, settings or {})
    readings = open_frames(labeled, chosen.read, labeled=True)
    readings += open_frames({} if unlabeled is None else unlabeled, chosen.read, labeled=False)
    if not readings:
        raise InputError("Give `fit` at least one DataFrame.")
    spark = readings[0].table.rows.sparkSession
    with ExitStack() as stack:
        location = store or chosen.store or stack.enter_context(tempfile.TemporaryDirectory())
        opened = Store(open_storage(str(location), lambda: spark), create=True)
        with Attempt(opened, "run", chosen.tag) as attempt:
            manifest = Update(Warehouse(spark, opened), attempt, "run", chosen).publish(readings)
        return Models(RunModels.load(opened, manifest, chosen.score))
