"""`refresh`, `train` and `run`: build on the live run, and publish once, at the end."""

import platform
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from typing import Literal

from pyspark.sql import DataFrame

from sdams_spark import __version__
from sdams_spark.corpus.collect import collect_domains, sample_sizes, tag_on_executors
from sdams_spark.corpus.executors import check_executors
from sdams_spark.corpus.refresh import Refresh
from sdams_spark.corpus.tables import Tables
from sdams_spark.errors import InputError
from sdams_spark.learn.encoding import DomainText
from sdams_spark.models import ModelSet
from sdams_spark.progress import log
from sdams_spark.report.page import render_report
from sdams_spark.reviews.rows import Reading, open_inputs
from sdams_spark.scoring.evaluate import labeled_reviews
from sdams_spark.settings.job import ScoreSettings, Settings
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import Corpus, Manifest, Solve
from sdams_spark.store.store import report_path
from sdams_spark.store.weights import StoredModel
from sdams_spark.text.grammar import RULES_VERSION
from sdams_spark.text.model_files import model_fingerprint
from sdams_spark.text.tokens import TOKENISER_VERSION
from sdams_spark.training import train_lexicons
from sdams_spark.workflow import gates

Command = Literal["run", "refresh", "train"]


@dataclass(frozen=True)
class Update:
    """One job, inside its attempt."""

    tables: Tables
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
        needs_spacy = self.command != "train" or self.settings.method in ("fe", "ss-fe")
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
        )
        live = None
        if base:
            objections = gates.shrunken_domains(base.corpus, corpus, settings.gates)
            gates.enforce(objections, manifest, settings.force)
            live = ModelSet.load(store, base, ScoreSettings()) if base.global_model else None
        if self.command == "refresh":
            if live and base:
                manifest.solves = base.solves
                store.add_models(manifest, live.by_domain, live.global_model)
            return manifest

        texts, models = self._train(manifest, live)
        if check is not None:
            manifest.checks = gates.run_checks(check, models, live, settings.seed)
        objections = gates.unconverged_solves(manifest) + gates.accuracy_drops(
            manifest, settings.gates
        )
        gates.enforce(objections, manifest, settings.force)
        store.add_models(manifest, models.by_domain, models.global_model)
        if self.command == "run":
            log.info("Writing the report")
            store.storage.write(
                report_path(manifest.id), render_report(store, manifest, texts).encode()
            )
        return manifest

    def _train(
        self, manifest: Manifest, live: ModelSet | None
    ) -> tuple[list[DomainText], ModelSet]:
        settings, corpus = self.settings, manifest.corpus
        targets = settings.target or tuple(corpus.domains)
        for name in targets:
            corpus.require(name)
        sizes, notes = sample_sizes(corpus, settings.limits, targets)
        log.info("Collecting %s reviews", f"{sum(sizes.values()):,}")
        texts = collect_domains(self.tables, corpus, sizes, settings.seed)
        log.info("Training %s for %s", settings.method, ", ".join(targets))
        tag = partial(tag_on_executors, self.tables, model=settings.parse.model)
        trained = train_lexicons(texts, targets, settings, tag)

        manifest.solves = [Solve(**asdict(solve)) for solve in trained.fit.solves]
        manifest.notes += [*notes, *trained.fit.notes]
        stored = partial(StoredModel.of, method=settings.method, run=manifest.id)
        new = {name: stored(*model) for name, model in trained.models.items()}
        carried = live.by_domain if live and settings.target else {}
        shared = stored(*trained.global_model)
        return texts, ModelSet(manifest.id, dict(sorted((carried | new).items())), shared)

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
