"""The runs before this one, as far as the store still has them."""

from sdams_spark.store.manifest import Manifest, RefreshCounts
from sdams_spark.store.store import Store

_MAX_RUNS = 60


def base_of(store: Store, run: Manifest) -> Manifest | None:
    return store.read_manifest(run.base) if run.base in store.events().published else None


def refreshes_behind(store: Store, manifest: Manifest) -> dict[str, RefreshCounts]:
    """By run, newest first: the appends that made this corpus, and the refresh they added to."""
    published, refreshes, run = set(store.events().published), {}, manifest
    for _ in range(_MAX_RUNS):
        has_base, has_read = run.base in published, run.command != "train"
        if has_read or not has_base:
            refreshes[run.corpus.id] = run.corpus.refresh
        if not has_base or (has_read and not run.settings.get("append")):
            break
        run = store.read_manifest(str(run.base))
    return refreshes or {manifest.corpus.id: manifest.corpus.refresh}
