"""Removes old runs, and erases what is left of the reviews that no kept run holds."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pyspark.sql import functions as F

from sdams_spark.common.progress import spark_step
from sdams_spark.corpus import pools
from sdams_spark.corpus.orphans import without_orphans
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.reviews.rows import exact_key
from sdams_spark.store import retention
from sdams_spark.store.attempt import Attempt, SupersededError
from sdams_spark.store.manifest import FORMAT, MEMBERS
from sdams_spark.store.pools import all_pools


@dataclass(frozen=True)
class Cleaned:
    kept: list[str]
    removed: list[str]
    erased: int | None
    """Reviews erased, or None if another job was running and erasure was left for next time."""
    terms: int
    """How many terms the live models lost."""


def clean(warehouse: Warehouse, keep: int) -> Cleaned:
    """Keep the last `keep` published runs and the live one, and whatever a running job needs."""
    with Attempt(warehouse.store, "clean", None) as attempt:
        retained = retention.remove_old_runs(attempt, keep)
        erased = _erase(warehouse, attempt, retained) if retained.is_alone else None
        terms = None if erased is None else _publish_without_orphans(warehouse, attempt, retained)
    removed = retained.removed
    if terms:  # A new run was published without them, so one more old run may go.
        with Attempt(warehouse.store, "clean", None) as attempt:
            retained = retention.remove_old_runs(attempt, keep)
        removed = removed + retained.removed
    if terms is None or not retained.is_alone:
        erased = None
    return Cleaned([run.id for run in retained.kept], removed, erased, terms or 0)


def _erase(warehouse: Warehouse, attempt: Attempt, retained: retention.Retained) -> int | None:
    """How many reviews were erased. None if another job got in first."""
    # Runs that were made by appends have most of their layers in common.
    layers = {id: size for run in retained.kept for id, size in run.corpus.layers[MEMBERS].items()}
    held = warehouse.of_layers(MEMBERS, layers).select("key")
    with spark_step("Rewriting the stored reviews"):
        # Of a review that was given only to `aspects`, the store has the parse and not the text.
        segments = (each for pool in all_pools(warehouse.store) for each in pool.segments())
        stored = warehouse.read("key binary", *dict.fromkeys(segments))
        exact = exact_key(F.col("text"))  # A parse may lie under this second key of a stored text.
        known = pools.stored_texts(warehouse).where(exact != F.col("key")).select(exact).union(held)
        count = stored.subtract(known).count()
        is_done = retention.erase(attempt, retained, partial(pools.rewrite, warehouse, among=held))
    return count if is_done else None


def _publish_without_orphans(
    warehouse: Warehouse, attempt: Attempt, retained: retention.Retained
) -> int | None:
    """Replace live models that hold terms of erased reviews. None if another job got in first."""
    store, live = warehouse.store, attempt.take_base()
    if live is None or live.global_model is None or live.corpus.last_removal is None:
        return 0
    if live not in retained.kept:
        return None
    models = {name: store.model(live, record) for name, record in live.models.items()}
    shared = store.model(live, live.global_model)
    texts = pools.stored_texts(warehouse)  # After `_erase`, only kept reviews' texts.
    cut, terms = without_orphans({*models.values(), shared}, live.corpus.last_removal, texts)
    if not terms:
        return 0
    manifest = live.model_copy(update={"id": attempt.id, "command": "clean", "base": live.id})
    manifest.format, manifest.notes, manifest.checks = FORMAT, [], {}
    store.add_coded_rows(manifest, store.coded_rows(live))
    store.add_models(manifest, {name: cut[each] for name, each in models.items()}, cut[shared])
    with suppress(SupersededError):
        return terms if attempt.publish(manifest) else None
    return None
