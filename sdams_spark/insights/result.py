"""What `insights` gives: a page and four tables."""

from dataclasses import dataclass, field
from html import escape
from os import PathLike

import pandas as pd
import pyarrow as pa

from sdams_spark.store.output_files import OutputFiles
from sdams_spark.store.storage import open_storage
from sdams_spark.tables.spreadsheets import as_csv

TABLES = ("summary", "aspects", "themes", "changes")
FILES = ("index.html", *(f"{name}.csv" for name in TABLES))


@dataclass(frozen=True, eq=False)
class Insights:
    """In the tables, an empty `group`, `period` or `theme` means all of them."""

    summary: pd.DataFrame
    """domain, group, period, reviews, positive_share, low, high."""
    aspects: pd.DataFrame
    """domain, group, period, topic, and its `positive`, `negative` and all `reviews`."""
    themes: pd.DataFrame
    """domain, group, theme, reviews, praised, criticised, impact, and the manual's others."""
    changes: pd.DataFrame
    """domain, group, theme, side, start, end, before, after, shape, mix."""
    html: str = field(repr=False)

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write index.html, and each table as a CSV file. Only with `overwrite` does it replace a
        file that is not its own unchanged output."""
        self.write(OutputFiles(open_storage(str(folder), None), FILES, overwrite=overwrite))

    def write(self, files: OutputFiles) -> None:
        frames = (pa.Table.from_pandas(getattr(self, n), preserve_index=False) for n in TABLES)
        files.write(self.html.encode(), *(as_csv(each, for_excel=True) for each in frames))

    def _repr_html_(self) -> str:
        frame = '<iframe title="Insights" style="width: 100%; height: 50rem; border: 0"'
        sandbox = 'sandbox="allow-scripts allow-downloads"'
        return f'{frame} {sandbox} srcdoc="{escape(self.html)}"></iframe>'
