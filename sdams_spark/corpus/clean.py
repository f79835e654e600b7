"""Removes old runs, and erases what is left of the reviews that no kept run holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from sdams_spark.corpus import pooled
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.store import retention
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import MEMBERS
from sdams_spark.store.pools import Pool


@dataclass(frozen=True)
class Cleaned:
    kept: list[str]
    removed: list[str]
    erased: int | None
    """Reviews erased, or None if another job was running and the text was left for next time."""


def clean(warehouse: Warehouse, keep: int) -> Cleaned:
    """Keep the last `keep` published runs and the live one, and whatever a running job needs."""
    with Attempt(warehouse.store, "clean", None) as attempt:
        retained = retention.remove_old_runs(attempt, keep)
        erased = _erase(warehouse, attempt, retained) if retained.is_alone else None
    return Cleaned([run.id for run in retained.kept], retained.removed, erased)


def _erase(warehouse: Warehouse, attempt: Attempt, retained: retention.Retained) -> int | None:
    # Runs that were made by appends have most of their layers in common.
    layers = {id: n for run in retained.kept for id, n in run.corpus.layers[MEMBERS].items()}
    held = warehouse.of_layers(MEMBERS, layers).select("key")
    erased = pooled.stored_texts(warehouse).join(held, "key", "left_anti").select("key")
    count = erased.distinct().count()

    def rewrite(pool: Pool, segments: Sequence[str]) -> str:
        return pooled.rewrite(warehouse, pool, segments, among=held)

    return count if retention.erase(attempt, retained, rewrite) else None
