"""Runs suites, doing only what an earlier call has not, and writes JSON, tables and a plot."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import product
from pathlib import Path

import pandas as pd
from plotly import express
from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.experiments import plus, sdams_paper, ss_fe_paper
from sdams_spark.experiments.dataset import digest_of, load_dataset, written_whole
from sdams_spark.experiments.trials import Lab
from sdams_spark.settings.job import Settings
from sdams_spark.store.output_files import OutputFiles, refuse_input
from sdams_spark.store.storage import open_storage

_SUITES = {
    "sdams": sdams_paper.results,
    "ss-fe": ss_fe_paper.results,
    "plus": plus.ablation,
    "all-labels": plus.all_labels,
    "mixes": plus.mixes,
    "stress": plus.stress,
}
"""Each gives the results of one target and one draw. Its first table is the one to plot."""
_WITHOUT_DRAWS = ("ss-fe", "all-labels")
_CODE = [Path(__file__).parents[1] / name for name in ("text", "learn", "experiments")]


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
    storage, files = open_storage(str(output), None), {}
    for name in names:  # It refuses now, and not after the long work.
        paths = [f"{name}.md", f"{name}.json", f"{name}-plot.html"]
        files[name] = OutputFiles(storage, paths, inputs, settings.overwrite)
    dataset, folder = load_dataset(data, pools, cache, settings, session, tagged="ss-fe" in names)
    if len(dataset.names) < 2:
        raise InputError(f"'{data}' needs at least two domains with labels.")
    methods = settings.model_dump_json(include={"sdams", "ss_fe"})
    lab, cases = Lab(dataset, settings), folder / f"cases-{digest_of(_CODE, methods)}"
    for name in names:
        results = pd.DataFrame(_run(name, lab, 1 if name in _WITHOUT_DRAWS else draws, cases))
        page, plot = _presented(name, results)
        records = results.to_json(orient="records", indent=1)
        files[name].write(page.encode(), records.encode(), plot.encode())
        yield page


def _run(suite: str, lab: Lab, draws: int, folder: Path) -> Iterator[dict]:
    """Each result with its row and draw. The folder remembers every finished target and draw."""
    folder.mkdir(exist_ok=True)
    for (number, target), draw in product(enumerate(lab.dataset.names), range(draws)):
        if not (path := folder / f"{suite}-{number}-{draw}.json").exists():
            log.info("%s: %s, draw %d", suite, target, draw + 1)
            with written_whole(path) as part:
                part.write_text(json.dumps(list(_SUITES[suite](lab, target, draw))))
        for table, column, value, source in json.loads(path.read_text()):
            row = f"{source} to {target}" if source else target
            yield {"table": table, "row": row, "draw": draw, "column": column, "value": value}


def _presented(suite: str, results: pd.DataFrame) -> tuple[str, str]:
    """The tables as Markdown, and a plot as HTML. A cell has the draws' mean and its deviation."""
    tables, means = {}, {}
    for title, cells in results.groupby("table", sort=False):
        if isinstance(cells["value"].iloc[0], str):
            tables[title] = cells.set_index("row")[["column", "value"]]
            continue
        numbers = cells.astype({"value": float})
        wide = numbers.pivot_table("value", ["row", "draw"], "column", sort=False)
        draws = pd.concat([wide, pd.concat({"Mean": wide.groupby("draw").mean()})])
        mean, deviation = (draws.groupby(level=0, sort=False).agg(by) for by in ("mean", "std"))
        spread = deviation.map(lambda sd: "" if pd.isna(sd) else f" ± {sd:.4f}")
        tables[title], means[title] = mean.map("{:.4f}".format) + spread, mean.drop("Mean")
    if suite == "ss-fe":
        tables["The paper's claims"] = ss_fe_paper.check_claims(means)
        figure = ss_fe_paper.selection_plot(means)
    else:
        title, first = next(iter(means.items()))
        figure = express.scatter(first.rename(index=escape).T, orientation="h", title=title)
    parts = [f"# {suite}"]
    for title, table in tables.items():
        shown = table.map(_escaped).rename(index=_escaped)
        parts += [f"## {title}", shown.to_markdown(disable_numparse=True)]
    return "\n\n".join([*parts, f"[Plot]({suite}-plot.html)\n"]), figure.to_html()


def _escaped(cell: str) -> str:
    return re.sub(r"([|<\[\\])", r"\\\1", " ".join(cell.split()))
