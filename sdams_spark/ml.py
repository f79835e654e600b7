"""A `pyspark.ml` Estimator and Model. Saved pipelines name this module and its classes."""

import threading
import uuid
from collections.abc import Callable
from typing import Any, Self

from pyspark import keyword_only
from pyspark.ml import Estimator, Model, util
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.sql import DataFrame, is_remote

from sdams_spark.api import Models, fit
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import APPLIED_READ_KEYS
from sdams_spark.settings.job import load_settings
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.store.manifest import FORMAT, ModelRecord
from sdams_spark.store.storage import open_storage
from sdams_spark.store.weights import StoredModel

__all__ = ["Sdams", "SdamsModel"]
_WEIGHTS = "domain string, record string, content binary, themes binary"


def _param(name: str, doc: str) -> Param[str]:
    return Param(Params._dummy(), name, doc, TypeConverters.toString)


def _accessors(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """A param's getter, which gives None if it is unset, and its setter."""
    return (
        lambda stage: stage.getOrDefault(name) if stage.isDefined(name) else None,
        lambda stage, value: stage._set(**{name: value}),
    )


class _Columns(Params):
    textCol = _param("textCol", "The one column with the text; by default, body and title by name.")
    domainCol = _param("domainCol", "The column with each row's domain.")
    getTextCol, setTextCol = _accessors("textCol")
    getDomainCol, setDomainCol = _accessors("domainCol")

    def setParams(self, **params: Any) -> Self:
        return self._set(**{name: value for name, value in params.items() if value is not None})


class SdamsModel(Model, _Columns, util.MLReadable["SdamsModel"], util.MLWritable):
    """Adds the sentiment columns. Set `domain` to score every row as one domain."""

    domain = _param("domain", "The domain of every row, in place of domainCol.")
    getDomain, setDomain = _accessors("domain")

    def __init__(self, models: Models, **params: Any) -> None:
        super().__init__()
        self.models = models
        self._setDefault(domainCol="domain")
        self.setParams(**params)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        domain = self.getDomain()
        return self.models.transform(
            dataset,
            domain,
            domain_column=None if domain else self.getDomainCol(),
            text_column=self.getTextCol(),
            use_title=not self.isDefined(self.textCol),
        )

    def write(self) -> util.MLWriter:
        return _ModelWriter(self)

    @classmethod
    def read(cls) -> util.MLReader["SdamsModel"]:
        return _Reader()


class Sdams(Estimator[SdamsModel], _Columns, util.DefaultParamsReadable, util.MLWritable):
    """Fits a model for each domain of one table. Rows whose label is null are unlabeled."""

    labelCol = _param("labelCol", "The column with the label; by default, one of a usual name.")
    method = _param("method", "The method, as for `sdams train`.")
    store = _param("store", "A store for the run. On a cluster, executors must reach it.")
    settings: Param[dict[str, Any]] = Param(Params._dummy(), "settings", "Keys of the config file.")
    getLabelCol, setLabelCol = _accessors("labelCol")
    getMethod, setMethod = _accessors("method")
    getStore, setStore = _accessors("store")
    getSettings, setSettings = _accessors("settings")
    _copied_in: int | None = None

    @keyword_only
    def __init__(
        self,
        *,
        textCol: str | None = None,
        labelCol: str | None = None,
        domainCol: str | None = None,
        method: str | None = None,
        store: str | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self._setDefault(domainCol="domain")
        self.setParams(**self._input_kwargs)  # type: ignore[attr-defined]

    def copy(self, extra: Any = None) -> Self:
        """A tuner makes one plain copy, even of a Pipeline, and fits its folds on other threads."""
        copied = super().copy(extra)
        if not extra and self._copied_in is None:
            copied._copied_in = threading.get_ident()
        return copied

    def write(self) -> util.MLWriter:
        return _Writer(self)

    def _fit(self, dataset: DataFrame) -> SdamsModel:
        given = {
            "read.text_column": self.getTextCol(),
            "read.use_title": not self.isDefined(self.textCol),
            "read.label_column": self.getLabelCol(),
            "read.domain_column": self.getDomainCol(),
            "method": self.getMethod(),
        }
        settings = (self.getSettings() or {}) | {k: v for k, v in given.items() if v is not None}
        store = self.getStore() or settings.get("store")
        if store and self._copied_in not in (None, threading.get_ident()):
            models = _fit_aside(dataset, store, settings)
        else:
            models = fit(dataset, store=store, settings=settings)
        return self._copyValues(SdamsModel(models))


def _fit_aside(dataset: DataFrame, store: str, settings: dict[str, Any]) -> Models:
    """In a temporary store inside the real one, which the executors are known to reach."""
    log.info("This is taken for a tuner's fold, so it is not published")
    storage, folder = open_storage(store, lambda: dataset.sparkSession), f"trial-{uuid.uuid4()}"
    try:
        fitted = fit(dataset, store=f"{store.rstrip('/')}/{folder}", settings=settings)
        return Models(fitted._models, settings=fitted._settings)
    finally:
        storage.delete(folder)


class _Writer(util.DefaultParamsWriter):
    def _handleOverwrite(self, path: str) -> None:
        if not is_remote():
            return super()._handleOverwrite(path)
        # Spark's own way for a Python stage needs Java in this process.
        from pyspark.ml.connect.readwrite import RemoteMLWriter

        return RemoteMLWriter.handleOverwrite(path, True)


class _ModelWriter(_Writer):
    """Spark's default writer would save the params and silently drop the weights."""

    instance: SdamsModel

    def saveImpl(self, path: str) -> None:
        models = self.instance.models._models
        extra = {"format": FORMAT, "run": models.run, "score": models.settings.model_dump()}
        extra |= {"read": self.instance.models._settings.read.model_dump(include=APPLIED_READ_KEYS)}
        util.DefaultParamsWriter.saveMetadata(self.instance, path, self.sparkSession, extra)
        stored = [*models.by_domain.items(), (None, models.global_model)]
        rows = [(name, m.record.model_dump_json(), m.content, m.themes) for name, m in stored if m]
        self.sparkSession.createDataFrame(rows, _WEIGHTS).write.parquet(f"{path}/data")


class _Reader(util.MLReader[SdamsModel]):
    def load(self, path: str) -> SdamsModel:
        metadata = util.DefaultParamsReader.loadMetadata(path, self.sparkSession)
        if metadata["format"] > FORMAT:
            raise InputError(f"The model at '{path}' was saved by a newer release. Upgrade sdams.")
        rows = self.sparkSession.read.schema(_WEIGHTS).parquet(f"{path}/data").collect()
        stored = {
            name: StoredModel(
                ModelRecord.model_validate_json(record), bytes(content), themes and bytes(themes)
            )
            for name, record, content, themes in rows
        }
        shared, settings = stored.pop(None), ScoreSettings(**metadata["score"])
        models = RunModels(metadata["run"], dict(sorted(stored.items())), shared, settings)
        read = load_settings(None, {"read": metadata.get("read", {})})
        model = SdamsModel(Models(models, settings=read))._resetUid(metadata["uid"])
        util.DefaultParamsReader.getAndSetParams(model, metadata)
        return model
