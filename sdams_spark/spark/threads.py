"""Runs independent Spark jobs side by side, as a small job leaves most cores idle."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from pyspark import inheritable_thread_target
from pyspark.sql import SparkSession

_JOBS_AT_ONCE = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    spark: SparkSession, job: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """Like `map`. The jobs stay in the caller's job group, so cancelling that cancels them."""
    # Wrapped anew for each item: Spark writes to the properties that the wrapper copies.
    calls = [(inheritable_thread_target(spark)(job), item) for item in items]
    with ThreadPoolExecutor(_JOBS_AT_ONCE) as threads:
        return list(threads.map(lambda call: call[0](call[1]), calls))


def at_once(spark: SparkSession, *steps: Callable[[], Any]) -> list[Any]:
    return side_by_side(spark, lambda step: step(), steps)
