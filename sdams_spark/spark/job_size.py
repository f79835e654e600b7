"""Settings for a local job that is too small to earn back what Spark spends on compiling."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import inf
from pathlib import Path

_MODEST_BYTES, _TINY_INPUT_BYTES, _TINY_STORE_BYTES = 50_000_000, 500_000, 10_000_000
_TINY_UNPARSED_BYTES = 5_000_000
"""A job with no store parses nothing, so it does far less for each byte."""
_MODEST = {"spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
_TINY = {
    "spark.master": "local[1]",  # A second Python worker costs more to start than it would do.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "1",
}


def properties_for(inputs: Iterable[str], store: str | None) -> dict[str, str]:
    """A job with inputs reads little more of the store than its keys."""
    inputs, stored = list(inputs), [store] if store else []
    if not (inputs or stored) or not _fit_in(_MODEST_BYTES, inputs or stored):
        return {}
    limit = _TINY_INPUT_BYTES if store else _TINY_UNPARSED_BYTES
    is_tiny = _fit_in(limit, inputs) and _fit_in(_TINY_STORE_BYTES, stored)
    return _MODEST | (_TINY if is_tiny else {})


def _fit_in(limit: int, paths: Iterable[str]) -> bool:
    return all(total <= limit for total in accumulate(_sizes(paths)))


def _sizes(paths: Iterable[str]) -> Iterator[float]:
    """A URI, a pattern or a table may be of any size."""
    for path in map(Path, paths):
        try:
            files = path.rglob("*") if path.is_dir() else [path]
            yield from (file.stat().st_size for file in files)
        except OSError:
            yield inf
