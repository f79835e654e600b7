"""`refresh`, `train` and `run`: build on the live run, and publish once, at the end."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

from pyspark.sql import DataFrame

from sdams_spark import __version__
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.corpus.executors import check_executors
from sdams_spark.corpus.refresh import Refresh
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.report.page import render_report
from sdams_spark.reviews.rows import Reading, open_inputs
from sdams_spark.scoring.evaluate import labeled_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.settings.score import ScoreSettings
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import Corpus, Manifest
from sdams_spark.store.store import report_path
from sdams_spark.text.grammar import RULES_VERSION
from sdams_spark.text.model_files import model_fingerprint
from sdams_spark.text.tokens import TOKENISER_VERSION
from sdams_spark.workflow import gates
from sdams_spark.workflow.training import needs_tags, train_models

Command = Literal["run", "refresh", "train"]


@dataclass(frozen=True)
class Update:
    """One job, inside its attempt."""

    tables: Warehouse
    attempt: Attempt
    command: Command
    settings: Settings

    def publish(self, readings: Sequence[Reading] = ()) -> Manifest:
        """Do the work, and do it again on the newer base if another job published meanwhile."""
        store, settings = self.tables.store, self.settings
        base = self._verified_base()
        if self.command == "train" and base is None:
            raise InputError(f"'{store.name}' has no reviews yet. `sdams refresh` adds them.")
        check_executors(self.tables.spark, self._spacy_model, store.storage.uri)
        check = None
        if settings.check and self.command != "refresh":
            check = labeled_reviews(open_inputs(self.tables.spark, settings.check, labeled=True))
        refresh = Refresh(self.tables, self.attempt, readings, settings) if readings else None
        while True:
            corpus = base.corpus if base else None
            corpus = refresh.build(corpus) if refresh else corpus
            assert corpus is not None
            manifest = self._build(corpus, base, check)
            if self.attempt.publish(manifest):
                return manifest
            log.info("Another job published meanwhile; building on its run")
            base = self._verified_base()

    def _verified_base(self) -> Manifest | None:
        if base := self.attempt.take_base():
            self.tables.store.verify(base)
        return base

    @property
    def _spacy_model(self) -> str | None:
        needs_spacy = self.command != "train" or needs_tags(self.settings)
        return self.settings.parse.model if needs_spacy else None

    def _build(self, corpus: Corpus, base: Manifest | None, check: DataFrame | None) -> Manifest:
        store, settings = self.tables.store, self.settings
        manifest = Manifest(
            id=self.attempt.id,
            command=self.command,
            base=base.id if base else None,
            settings=settings.model_dump(mode="json"),
            versions=self._versions(),
            corpus=corpus,
            user_words=base.user_words if base else [],
        )
        live = RunModels.load(store, base, ScoreSettings()) if base and base.global_model else None
        candidate = gates.Candidate(manifest, base, live, settings)
        gates.check_corpus(candidate)
        if self.command == "refresh":
            if live and base:
                manifest.solves = base.solves
                store.add_models(manifest, live.by_domain, live.global_model)
            return manifest

        texts, models = train_models(self.tables, manifest, live, settings)
        gates.check_models(candidate, models, texts, check)
        store.add_models(manifest, models.by_domain, models.global_model)
        if self.command == "run":
            log.info("Writing the report")
            store.storage.write(
                report_path(manifest.id), render_report(store, manifest, texts).encode()
            )
        return manifest

    def _versions(self) -> dict[str, str]:
        model = self._spacy_model
        return {
            "sdams": __version__,
            "python": platform.python_version(),
            "spark": self.tables.spark.version,
            **{package: version(package) for package in ("numpy", "scipy", "pyarrow", "spacy")},
            **({"model": f"{model} {model_fingerprint(model)}"} if model else {}),
            "rules": str(RULES_VERSION),
            "tokeniser": str(TOKENISER_VERSION),
        }
