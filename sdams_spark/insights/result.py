"""What `insights` gives: a page and two tables."""

from dataclasses import dataclass, field
from html import escape
from os import PathLike

import pandas as pd
import pyarrow as pa

from sdams_spark.common.errors import InputError
from sdams_spark.store.storage import Storage, open_storage
from sdams_spark.tables.spreadsheets import as_csv

PAGE, SUMMARY, ASPECTS = FILES = ("index.html", "summary.csv", "aspects.csv")


@dataclass(frozen=True, eq=False)
class Insights:
    """In both tables, an empty `group` or `period` means all of them."""

    summary: pd.DataFrame
    """domain, group, period, reviews, positive_share, low, high."""
    aspects: pd.DataFrame
    """domain, group, period, topic, and how many reviews are positive and negative about it."""
    html: str = field(repr=False)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write index.html, summary.csv and aspects.csv."""
        self.write(open_storage(str(folder), None))

    def write(self, storage: Storage) -> None:
        try:
            for name, table in ((SUMMARY, self.summary), (ASPECTS, self.aspects)):
                cells = pa.Table.from_pandas(table, preserve_index=False)
                storage.write(name, as_csv(cells, for_excel=True))
            storage.write(PAGE, self.html.encode())
        except OSError as error:
            name = storage.uri.removeprefix("file:")
            raise InputError(f"'{name}' cannot be the output folder: {error}") from error

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox="allow-scripts" style="width: 100%; height: 50rem; border: 0"'
        return f'{frame} srcdoc="{escape(self.html)}"></iframe>'
