"""Runs suites into an output folder, doing only what an earlier call has not."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.experiments.parsed_reviews import digest_of, load_dataset
from sdams_spark.experiments.suites import plus, robustness, sdams_paper, ss_fe_paper
from sdams_spark.experiments.trials import Lab
from sdams_spark.settings.job import Settings
from sdams_spark.store.output_files import OutputFiles, refuse_input
from sdams_spark.store.storage import open_storage

_SUITES = {
    "sdams": sdams_paper.run,
    "ss-fe": ss_fe_paper.run,
    "plus": plus.run_protocol,
    "all-labels": plus.run_all_labels,
    "mixes": robustness.run_mixes,
    "stress": robustness.run_stress,
}
_PACKAGE, _CODE = Path(__file__).parents[2], ("text", "learn", "experiments")


def run_suites(
    names: Sequence[str],
    data: Path,
    pools: Path | None,
    output: Path,
    draws: int,
    settings: Settings,
    session: Callable[[], SparkSession],
) -> Iterator[str]:
    """Each suite's results as Markdown. Spark starts only if there is something to parse."""
    cache, inputs = output / "cache", [str(path) for path in (data, pools) if path]
    for source in inputs:
        refuse_input(str(cache), source)
    inputs += settings.input_paths()
    for name in names:  # It refuses now, and not after the long work.
        OutputFiles(open_storage(str(output), None), [f"{name}.md"], inputs, settings.overwrite)
    dataset, folder = load_dataset(data, pools, cache, settings, session, tagged="ss-fe" in names)
    if len(dataset.names) < 2:
        raise InputError(f"'{data}' needs at least two domains with labels.")
    methods = settings.model_dump_json(include={"sdams", "ss_fe"})
    cases = folder / f"cases-{digest_of([_PACKAGE / name for name in _CODE], methods)}"
    cases.mkdir(exist_ok=True)
    lab = Lab(dataset, settings, draws, cases)
    for name in names:
        yield _SUITES[name](lab).write(output, name, inputs, settings.overwrite)
