"""`refresh`, `train` and `run`: build on the live run, and publish once, at the end."""

import platform
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Literal

from pyspark.sql import DataFrame

from sdams_spark import __version__
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.corpus.annotators import Relations
from sdams_spark.corpus.counts.update import with_current_word_counts
from sdams_spark.corpus.refresh import Refresh
from sdams_spark.corpus.reviews import StoredReviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.method import load_method
from sdams_spark.parse.grammar import RULES_VERSIONS
from sdams_spark.parse.model_files import model_fingerprint
from sdams_spark.reviews.readings import Reading, open_inputs
from sdams_spark.scoring.evaluate import labeled_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import NO_GUIDANCE, Settings
from sdams_spark.settings.sections import DEFAULT_RULES, ScoreSettings
from sdams_spark.spark.executors import check_executors
from sdams_spark.spark.threads import at_once
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import report_path
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.themes.learning import Keeping
from sdams_spark.workflow import gates
from sdams_spark.workflow.guidance import Guidance, GuidanceFiles

Command = Literal["run", "refresh", "train"]


@dataclass
class Update:
    """One job, inside its attempt."""

    warehouse: Warehouse
    attempt: Attempt
    command: Command
    settings: Settings

    def publish(self, readings: Iterable[Reading] = ()) -> Manifest:
        """Do the work, and do it again on the newer base if another job published meanwhile."""
        base, live, kept = self._take_base()
        self.settings = _with_stored_rules(self.settings, base)
        store, spark, settings = self.warehouse.store, self.warehouse.spark, self.settings
        trains = self.command != "refresh"
        taught = settings if trains else settings.model_copy(update=NO_GUIDANCE)
        files = GuidanceFiles(spark, taught, kept, live)
        on_executors = partial(check_executors, spark, self._spacy_model, store.storage.uri)
        _, opened = at_once(spark, on_executors, partial(list, readings))
        check = None
        if settings.check and trains:
            check = labeled_reviews(open_inputs(spark, settings.check, labeled=True))
        refresh = Refresh(self.warehouse, self.attempt, opened, settings) if opened else None
        while True:
            run = self._propose(refresh, base, live)
            reviews = StoredReviews(self.warehouse, run.manifest.corpus)
            guidance = files.added_to(kept, reviews)
            guidance.save(store, run.manifest)
            gates.check_corpus(run)
            if trains:
                self._train_models(run, reviews, guidance, check)
            elif live and base:
                run.manifest.solves = base.solves
                store.add_models(run.manifest, live.by_domain, live.global_model)
            if self.attempt.publish(run.manifest):
                return run.manifest
            log.info("Another job published meanwhile; building on its run")
            base, live, kept = self._take_base()

    def _take_base(self) -> tuple[Manifest | None, RunModels | None, Guidance]:
        """The live run, its models, and what the user has taught them."""
        store = self.warehouse.store
        if base := self.attempt.take_base():
            store.verify(base)
            live = RunModels.load(store, base, ScoreSettings()) if base.global_model else None
            return base, live, Guidance.of_run(store, base)
        if self.command == "train":
            raise InputError(f"'{store.name}' has no reviews yet. `sdams refresh` adds them.")
        return None, None, Guidance()

    def _propose(
        self, refresh: Refresh | None, base: Manifest | None, live: RunModels | None
    ) -> gates.ProposedRun:
        """The new run, as yet without models."""
        if refresh:
            corpus = refresh.build(base.corpus if base else None)
        else:
            assert base is not None
            corpus = with_current_word_counts(
                self.warehouse, self.attempt, base.corpus, self.settings
            )
        manifest = Manifest(
            id=self.attempt.id,
            command=self.command,
            base=base.id if base else None,
            settings=self.settings.model_dump(mode="json"),
            versions=self._versions(),
            corpus=corpus,
        )
        rows = refresh.rows if refresh else None
        return gates.ProposedRun(manifest, base, live, self.settings, self.warehouse.store, rows)

    def _train_models(
        self,
        run: gates.ProposedRun,
        reviews: StoredReviews,
        guidance: Guidance,
        check: DataFrame | None,
    ) -> None:
        from sdams_spark.report.page import render_report  # Slow imports, which `refresh` skips.
        from sdams_spark.workflow.training import train_models

        store, manifest = self.warehouse.store, run.manifest
        keeping: Keeping = "append" if self.settings.append else "identity"
        trained = train_models(reviews, guidance, run.live, self.settings, manifest.id, keeping)
        models, samples, manifest.solves, notes = trained
        manifest.notes += notes
        gates.check_models(run, models, samples, check)
        store.add_models(manifest, models.by_domain, models.global_model)
        if self.command == "run":
            log.info("Writing the report")
            page = render_report(store, manifest, samples, self.settings.show_personal_data)
            store.storage.write(report_path(manifest.id), page.encode())

    @property
    def _spacy_model(self) -> str | None:
        """The spaCy pipeline that this job runs, if any."""
        parses = self.command != "train" and Relations(self.settings).in_refresh
        tags = self.command != "refresh" and load_method(self.settings.method).needs.tags
        return self.settings.parse.model if parses or tags else None

    def _versions(self) -> dict[str, str]:
        model = self._spacy_model
        packages = ["numpy", "scipy", "pyarrow", *(["spacy"] if model else [])]
        return {
            "sdams": __version__,
            "python": platform.python_version(),
            "spark": self.warehouse.spark.version,
            **{package: version(package) for package in packages},
            **({"model": f"{model} {model_fingerprint(model)}"} if model else {}),
            "rules": str(RULES_VERSIONS[self.settings.parse.rules or DEFAULT_RULES]),
            "tokeniser": str(current_spec().version),
        }


def _with_stored_rules(settings: Settings, base: Manifest | None) -> Settings:
    """Other rules would mean a new parse of every review, so only the user changes them."""
    names = {str(number): name for name, number in RULES_VERSIONS.items()}
    rules = settings.parse.rules or (names.get(base.versions["rules"]) if base else None)
    return settings.model_copy(update={"parse": settings.parse.model_copy(update={"rules": rules})})
