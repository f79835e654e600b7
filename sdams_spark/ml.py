"""A `pyspark.ml` Estimator and Model. Saved pipelines name this module and its classes."""

import threading
import uuid
from typing import Any, Self

from pyspark import keyword_only
from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWriter,
    MLReadable,
    MLReader,
    MLWritable,
    MLWriter,
)
from pyspark.sql import DataFrame, is_remote

from sdams_spark.api import Models, fit
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import APPLIED_READ_KEYS
from sdams_spark.settings.job import load_settings
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.store.manifest import FORMAT
from sdams_spark.store.model_record import ModelRecord
from sdams_spark.store.storage import open_storage
from sdams_spark.store.weights import StoredModel

__all__ = ["Sdams", "SdamsModel"]
_WEIGHTS = "domain string, record string, content binary, themes binary"


def _param(name: str, doc: str) -> Param[str]:
    return Param(Params._dummy(), name, doc, TypeConverters.toString)


class _Columns(Params):
    textCol = _param("textCol", "The one column with the text; by default, body and title by name.")
    domainCol = _param("domainCol", "The column with each row's domain.")

    def _given(self, param: Param) -> Any:
        return self.getOrDefault(param) if self.isDefined(param) else None

    def setParams(self, **params: Any) -> Self:
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def getTextCol(self) -> str | None:
        return self._given(self.textCol)

    def setTextCol(self, value: str) -> Self:
        return self._set(textCol=value)

    def getDomainCol(self) -> str:
        return self._given(self.domainCol)

    def setDomainCol(self, value: str) -> Self:
        return self._set(domainCol=value)


class SdamsModel(Model, _Columns, MLReadable["SdamsModel"], MLWritable):
    """Adds the sentiment columns. Set `domain` to score every row as one domain."""

    domain = _param("domain", "The domain of every row, in place of domainCol.")

    def __init__(self, models: Models, **params: Any) -> None:
        super().__init__()
        self.models = models
        self._setDefault(domainCol="domain")
        self.setParams(**params)

    def getDomain(self) -> str | None:
        return self._given(self.domain)

    def setDomain(self, value: str) -> Self:
        return self._set(domain=value)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        domain = self._given(self.domain)
        return self.models.transform(
            dataset,
            domain,
            domain_column=None if domain else self._given(self.domainCol),
            text_column=self._given(self.textCol),
            use_title=not self.isDefined(self.textCol),
        )

    def write(self) -> MLWriter:
        return _ModelWriter(self)

    @classmethod
    def read(cls) -> MLReader["SdamsModel"]:
        return _Reader()


class Sdams(Estimator[SdamsModel], _Columns, DefaultParamsReadable, MLWritable):
    """Fits a model for each domain of one table. Rows whose label is null are unlabeled."""

    labelCol = _param(
        "labelCol", "The column with the label; by default, a label or rating by name."
    )
    method = _param("method", "The method, as for `sdams train`.")
    store = _param(
        "store", "A store for the run. A cluster needs one that its executors can reach."
    )
    settings: Param[dict[str, Any]] = Param(Params._dummy(), "settings", "Keys of the config file.")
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

    def getLabelCol(self) -> str | None:
        return self._given(self.labelCol)

    def setLabelCol(self, value: str) -> Self:
        return self._set(labelCol=value)

    def getMethod(self) -> str | None:
        return self._given(self.method)

    def setMethod(self, value: str) -> Self:
        return self._set(method=value)

    def getStore(self) -> str | None:
        return self._given(self.store)

    def setStore(self, value: str) -> Self:
        return self._set(store=value)

    def getSettings(self) -> dict[str, Any] | None:
        return self._given(self.settings)

    def setSettings(self, value: dict[str, Any]) -> Self:
        return self._set(settings=value)

    def copy(self, extra: Any = None) -> Self:
        """A tuner makes one plain copy, even of a Pipeline, and fits its folds on other threads."""
        copied = super().copy(extra)
        if not extra and self._copied_in is None:
            copied._copied_in = threading.get_ident()
        return copied

    def write(self) -> MLWriter:
        return _Writer(self)

    def _fit(self, dataset: DataFrame) -> SdamsModel:
        keys = {
            "read.text_column": self.textCol,
            "read.label_column": self.labelCol,
            "read.domain_column": self.domainCol,
            "method": self.method,
        }
        given = {key: self._given(param) for key, param in keys.items() if self.isDefined(param)}
        given["read.use_title"] = not self.isDefined(self.textCol)
        settings = (self._given(self.settings) or {}) | given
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


class _Writer(DefaultParamsWriter):
    def _handleOverwrite(self, path: str) -> None:
        if not is_remote():
            return super()._handleOverwrite(path)
        # Spark's own way for a Python stage needs Java in this process.
        from pyspark.ml.connect.readwrite import RemoteMLWriter

        return RemoteMLWriter.handleOverwrite(path, True)


class _ModelWriter(_Writer):
    """Spark's default writer would save the params and silently drop the weights."""

    def __init__(self, model: SdamsModel) -> None:
        super().__init__(model)
        self._model = model

    def saveImpl(self, path: str) -> None:
        models = self._model.models._models
        extra = {"format": FORMAT, "run": models.run, "score": models.settings.model_dump()}
        extra |= {"read": self._model.models._settings.read.model_dump(include=APPLIED_READ_KEYS)}
        DefaultParamsWriter.saveMetadata(self._model, path, self.sparkSession, extra)
        stored = [*models.by_domain.items(), (None, models.global_model)]
        rows = [(name, m.record.model_dump_json(), m.content, m.themes) for name, m in stored if m]
        self.sparkSession.createDataFrame(rows, _WEIGHTS).write.parquet(f"{path}/data")


class _Reader(MLReader[SdamsModel]):
    def load(self, path: str) -> SdamsModel:
        metadata = DefaultParamsReader.loadMetadata(path, self.sparkSession)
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
        DefaultParamsReader.getAndSetParams(model, metadata)
        return model
