"""A suite's results, as JSON, Markdown and plots."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import pandas as pd
from plotly import express
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from sdams_spark.store.output_files import OutputFiles
from sdams_spark.store.storage import open_storage


@dataclass
class Findings:
    """Every measurement, and the tables and plots that summarise them, by title."""

    records: dict[str, pd.DataFrame] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    plots: dict[str, Figure] = field(default_factory=dict)

    def write(self, folder: Path, suite: str, inputs: Iterable[str], overwrite: bool) -> str:
        """Write the files, and return the Markdown."""
        records = {
            name: json.loads(each.to_json(orient="records")) for name, each in self.records.items()
        }
        parts, files = [f"# {suite}"], {f"{suite}.json": json.dumps(records, indent=1)}
        for title, table in self.tables.items():
            shown = table.map(_cell).rename(index=_cell, columns=_cell)
            parts += [f"## {title}", shown.to_markdown(disable_numparse=True)]
        for title, figure in self.plots.items():
            name = f"{suite}-{re.sub('[^a-z]+', '-', title.lower())}.html"
            script = f"{suite}-plotly.min.js"
            files[name] = figure.update_layout(title=title).to_html(include_plotlyjs=script)
            files[script] = get_plotlyjs()
            parts.append(f"[{title}]({name})")
        page = "\n\n".join(parts) + "\n"
        files = {f"{suite}.md": page} | files
        output = OutputFiles(open_storage(str(folder), None), list(files), inputs, overwrite)
        output.write(*map(str.encode, files.values()))
        return page


def by_target(records: pd.DataFrame, value: str = "accuracy", rows: str = "method") -> pd.DataFrame:
    """A column for each target and for their mean, with the standard deviation of draws."""
    wide = records.pivot_table(value, [rows, "draw"], "target", sort=False)
    draws = wide.assign(mean=wide.mean(axis=1)).groupby(rows, sort=False)
    means, spreads = draws.mean().map("{:.4f}".format), draws.std()
    return means + spreads.map(lambda sd: "" if pd.isna(sd) else f" ± {sd:.4f}")


def dot_plot(records: pd.DataFrame, value: str = "accuracy", rows: str = "method") -> Figure:
    """Each target's mean for each row, and the mean over targets."""
    means = records.pivot_table(value, rows, "target", sort=False)
    means = means.assign(mean=means.mean(axis=1)).rename(index=escape, columns=escape)
    return express.scatter(means, orientation="h", labels={"value": value})


def _cell(value: object) -> str:
    text = f"{value:.4f}" if isinstance(value, float) else str(value)
    return re.sub(r"([|<\[\\])", r"\\\1", " ".join(text.split()))
