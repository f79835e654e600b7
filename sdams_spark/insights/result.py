"""What `insights` gives: a page and four tables."""

from dataclasses import dataclass, field
from html import escape
from os import PathLike

import pandas as pd
import pyarrow as pa

from sdams_spark.common.errors import InputError
from sdams_spark.store.storage import Storage, open_storage
from sdams_spark.tables.spreadsheets import as_csv

PAGE = "index.html"
TABLES = ("summary", "aspects", "themes", "changes")
FILES = (PAGE, *(f"{name}.csv" for name in TABLES))


@dataclass(frozen=True, eq=False)
class Insights:
    """In the tables, an empty `group`, `period` or `theme` means all of them."""

    summary: pd.DataFrame
    """domain, group, period, reviews, positive_share, low, high."""
    aspects: pd.DataFrame
    """domain, group, period, topic, and how many reviews are positive and negative about it."""
    themes: pd.DataFrame
    """domain, group, theme, reviews, praised, criticised, impact, impact_low, impact_high."""
    changes: pd.DataFrame
    """domain, group, theme, side, start, end, before, after."""
    html: str = field(repr=False)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write index.html, and each table as a CSV file."""
        self.write(open_storage(str(folder), None))

    def write(self, storage: Storage) -> None:
        try:
            for name in TABLES:
                cells = pa.Table.from_pandas(getattr(self, name), preserve_index=False)
                storage.write(f"{name}.csv", as_csv(cells, for_excel=True))
            storage.write(PAGE, self.html.encode())
        except OSError as error:
            name = storage.uri.removeprefix("file:")
            raise InputError(f"'{name}' cannot be the output folder: {error}") from error

    def _repr_html_(self) -> str:
        frame = '<iframe title="Insights" style="width: 100%; height: 50rem; border: 0"'
        sandbox = 'sandbox="allow-scripts allow-downloads"'
        return f'{frame} {sandbox} srcdoc="{escape(self.html)}"></iframe>'
