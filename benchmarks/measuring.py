"""Times whole processes, and samples their memory."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa

from sdams_spark.corpus.counts.tops import empty, of_domain
from sdams_spark.corpus.samples import word_counts
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.store.manifest import PAIRS

DOMAINS = ("books", "dvd", "electronics", "kitchen")
RUNS = int(os.environ.get("BENCHMARK_RUNS", "3"))


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    """Of the process and its descendants. Other work on the machine changes it less."""
    total_gb: float
    """The peak resident memory of the process and all its descendants together."""
    python_gb: float
    """The peak of the process alone, which for a job is the driver's Python."""


def measure(module: str, *arguments: object, checkout: Path | None = None) -> Measured:
    """Run `python -m module`, here or in another checkout, with its output on standard error."""
    command, start = [sys.executable, "-m", module, *map(str, arguments)], time.perf_counter()
    process, total, own = psutil.Popen(command, stdout=sys.stderr, cwd=checkout), 0, 0
    cpu: dict[psutil.Process, float] = {}
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            cpu |= {each: sum(each.cpu_times()[:2]) for each in family}
            sizes = [each.memory_info().rss for each in family]
            total, own = max(total, sum(sizes)), max(own, sizes[0])
        time.sleep(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    figures = (time.perf_counter() - start, sum(cpu.values()), total / 1e9, own / 1e9)
    measured = Measured(*(round(each, 2) for each in figures))
    print(module, measured, file=sys.stderr)
    return measured


def median_run(runs: list[dict[str, Any]], figure: str) -> dict[str, Any]:
    return sorted(runs, key=itemgetter(figure))[len(runs) // 2]


@dataclass
class Bench:
    """The data, a working folder, and the steps that several benchmarks share."""

    data: Path
    work: Path

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def pool(self, domain: str) -> Path:
        return self.data / "pools" / f"{domain}.jsonl.gz"

    @property
    def pools(self) -> list[str]:
        return [f"--unlabeled={domain}={self.pool(domain)}" for domain in DOMAINS]

    @property
    def sources(self) -> list[str]:
        labeled = [f"--labeled={domain}={self.data}/blitzer/{domain}" for domain in DOMAINS[:3]]
        return [*labeled, "--no-title"]

    @cached_property
    def stock_spacy(self) -> float:
        """The seconds that it takes to parse the pools."""
        return measure("benchmarks.stock_spacy", *map(self.pool, DOMAINS)).seconds

    @cached_property
    def first_refresh(self) -> Measured:
        return measure("sdams_spark", "refresh", "--store", self.fresh("pools"), *self.pools)

    @cached_property
    def labeled_store(self) -> Path:
        """The four pools and three domains' labels, with no model."""
        if not (self.work / "pools").exists():
            _ = self.first_refresh
        store = shutil.copytree(self.work / "pools", self.fresh("labeled"))
        measure("sdams_spark", "refresh", "--append", "--store", store, *self.sources)
        return store

    @cached_property
    def training(self) -> Measured:
        return measure("sdams_spark", "train", "--store", self.labeled_store, "--target", "kitchen")


def as_sample(name: str, texts: pa.Array, language: str, reviews: int) -> DomainText:
    """Unlabeled plain texts with no graph, as training takes them."""
    pairs, words = of_domain(empty(PAIRS), name), word_counts(texts, language)
    return DomainText(name, texts[:0], np.zeros(0), texts, pairs, words, reviews, language)
