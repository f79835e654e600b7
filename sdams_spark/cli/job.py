"""What a command works with. Spark starts only if the command asks for it."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sdams_spark.common.errors import InputError
from sdams_spark.settings.job import INPUT_KEYS, Settings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.reviews.readings import Reading
    from sdams_spark.serving.run_models import RunModels
    from sdams_spark.store.manifest import Manifest
    from sdams_spark.store.output_files import OutputFiles
    from sdams_spark.store.storage import Storage
    from sdams_spark.store.store import Store


@dataclass
class Job:
    settings: Settings

    def __post_init__(self) -> None:
        if "SPARK_YARN_STAGING_DIR" in os.environ:  # YARN fails a driver that starts no Spark.
            _ = self.spark

    def required(self, key: str) -> Any:
        if not (value := getattr(self.settings, key)):
            raise InputError(f"This command needs --{key}, or '{key}' in the config file.")
        return value

    @cached_property
    def spark(self) -> "SparkSession":
        from sdams_spark.spark.job_size import properties_for
        from sdams_spark.spark.session import cancel_jobs_on_interrupt, start_session

        settings = self.settings
        inputs = [each.path for key in INPUT_KEYS for each in getattr(settings, key)]
        spark = start_session(settings.spark, properties_for(inputs, settings.store))
        cancel_jobs_on_interrupt(spark)
        return spark

    def start_spark_while_importing(self, *modules: str) -> None:
        """Java's start and these modules of the package each take seconds."""
        import_module("sdams_spark.spark.session")  # First, so that no two threads import Spark.
        with ThreadPoolExecutor(1) as thread:
            thread.map(import_module, [f"sdams_spark.{name}" for name in modules])
            _ = self.spark

    def storage(self, location: str) -> "Storage":
        from sdams_spark.store.storage import open_storage

        # pyarrow reaches S3 with no Java, but knows nothing of credentials that Spark was given.
        has_connector = "PYSPARK_GATEWAY_PORT" in os.environ or any(
            key.startswith("spark.hadoop.fs.s3") for key in self.settings.spark
        )
        if location.startswith("s3://") and not has_connector:
            return open_storage(location, None)
        return open_storage(location, lambda: self.spark)

    def open_store(self, create: bool = False) -> "Store":
        from sdams_spark.store.store import Store

        return Store(self.storage(self.required("store")), create)

    @cached_property
    def store(self) -> "Store":
        return self.open_store()

    @cached_property
    def manifest(self) -> "Manifest":
        return self.store.manifest(self.settings.run)

    @cached_property
    def models(self) -> "RunModels":
        from sdams_spark.serving.run_models import RunModels

        return RunModels.load(self.store, self.manifest, self.settings.score)

    def input_models(self) -> "RunModels":
        """Those that --input calls for. It raises now if one of its domains has none."""
        inputs = self.required("input")
        return self.models.for_inputs(inputs)

    def readings(self, labeled: bool = False) -> list["Reading"]:
        from sdams_spark.reviews.readings import open_inputs

        return open_inputs(self.spark, self.required("input"), labeled)

    @property
    def warehouse(self) -> "Warehouse":
        from sdams_spark.corpus.warehouse import Warehouse

        store = self.store  # A wrong --store is told before Spark starts.
        return Warehouse(self.spark, store)

    def output_file(self) -> "OutputFiles":
        """The one file that --output names. Ask for it before the work, as it may refuse."""
        from sdams_spark.store.output_files import OutputFiles

        inputs, overwrite = self.settings.input_paths(), self.settings.overwrite
        return OutputFiles.at(self.required("output"), self.storage, inputs, overwrite)

    def output_files(self, names: Sequence[str], location: str = "") -> "OutputFiles":
        """Likewise, these files in a folder: by default, the one that --output names."""
        from sdams_spark.store.output_files import OutputFiles

        folder = self.storage(location or self.required("output"))
        return OutputFiles(folder, names, self.settings.input_paths(), self.settings.overwrite)

    def shown(self, text: str) -> str:
        """A user's text as it may be printed."""
        from sdams_spark.privacy.masking import mask_text

        return text if self.settings.show_personal_data else mask_text(text)
