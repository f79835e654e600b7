"""A suite's results, as JSON, Markdown and plots."""

import json
import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import pandas as pd
from plotly import express
from plotly.graph_objects import Figure


@dataclass
class Findings:
    """Every measurement, and the tables and plots that summarise them, by title."""

    records: dict[str, pd.DataFrame] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    plots: dict[str, Figure] = field(default_factory=dict)

    def write(self, folder: Path, suite: str) -> str:
        """Write the files, and return the Markdown."""
        records = {
            name: json.loads(each.to_json(orient="records")) for name, each in self.records.items()
        }
        (folder / f"{suite}.json").write_text(json.dumps(records, indent=1), "utf-8")
        parts = [f"# {suite}"]
        for title, table in self.tables.items():
            shown = table.map(_cell).rename(index=_cell, columns=_cell)
            parts += [f"## {title}", shown.to_markdown(disable_numparse=True)]
        for title, figure in self.plots.items():
            name = f"{suite}-{re.sub('[^a-z]+', '-', title.lower())}.html"
            figure.update_layout(title=title).write_html(
                folder / name, include_plotlyjs="directory"
            )
            parts.append(f"[{title}]({name})")
        page = "\n\n".join(parts) + "\n"
        (folder / f"{suite}.md").write_text(page, "utf-8")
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
