"""Reads `--coded` files with the ordinary readers, and finds their rows among the reviews."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log
from sdams_spark.corpus.reviews import Reviews
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.readings import Reading, open_inputs
from sdams_spark.settings.inputs import Input, ReadOptions, domain_name
from sdams_spark.store.storage import staged
from sdams_spark.tables.spreadsheets import unguarded
from sdams_spark.text.keys import ID_BYTES, review_ids
from sdams_spark.text.markup import plain_text
from sdams_spark.themes import coded_rows
from sdams_spark.themes.coded_rows import COLUMNS, MAX_ROWS, NONE, Cells, CodedRow

_ID = re.compile(f"r[0-9a-f]{{{2 * ID_BYTES}}}")
_TEXT_OPTIONS = {"text_column", "title_column", "use_title", "liked_column", "disliked_column"}
_TEXT_OPTIONS |= {"cut_at", "speaker"}
_MAX_CELL_CHARS, _MAX_TEXT_CHARS = 5000, 200_000_000


def read_coded_file(
    spark: SparkSession, path: str, options: ReadOptions, known: Collection[str]
) -> list[CodedRow]:
    """`known` are the names of the user's themes. The text's column is `text`, or the inputs'."""
    with staged(spark, path) as uri:
        try:
            given = Input(path=uri, domain="-", text_column=("text",))
            readings = open_inputs(spark, [given], False)
        except InputError:
            own = options.model_dump(include={*_TEXT_OPTIONS, "encoding"})
            readings = open_inputs(spark, [Input(path=uri, domain="-", **own)], False)
        with explained_read_failures(path):
            table: list[Cells] = [row for reading in readings for row in _cells(reading)]
    if not any("themes" in row or "not_themes" in row for row in table[:1]):
        table = coded_rows.with_themes_column(table, path, known)
    rows = coded_rows.coded_rows(table, path)
    for row in (row for row in rows if not row.text.strip()):
        raise InputError(f"{row.where} is coded, but has no text.")
    return rows


def located(rows: Sequence[CodedRow], reviews: Reviews, are_new: bool = False) -> list[CodedRow]:
    """The rows with their domains. Of a store's own, those whose reviews are gone are left out."""
    if not rows:
        return []
    domains, holders = reviews.corpus.domains, defaultdict[str, set[str]](set)
    its_id = F.concat(F.lit("r"), F.lower(F.hex(F.substring("key", 1, ID_BYTES))))
    members = reviews.members.select(its_id.alias("id"), "domain")
    wanted = members.sparkSession.createDataFrame(pa.table({"id": sorted({r.id for r in rows})}))
    for id, domain in members.join(F.broadcast(wanted), "id", "left_semi").collect():
        holders[id].add(domain)
    kept, strangers = [], []
    for row in rows:
        if not are_new and (row.domain not in (holders[row.id] if row.is_stored else domains)):
            continue
        found = [row.domain] if row.domain in domains else sorted(holders[row.id] or domains)
        if len(found) > 1 and not holders[row.id]:
            raise InputError(
                f"{row.where} is not among the reviews, so its domain is not known. Add a column "
                f"'domain' with one of {listed(domains)}."
            )
        strangers += [row] * (not holders[row.id] and not row.is_mark)
        kept += [
            row.model_copy(update={"domain": d, "is_stored": d in holders[row.id]}) for d in found
        ]
    if strangers and are_new:
        log.warning(
            "%s is not among the reviews (%s such rows). It teaches, but gives no estimate.",
            *(strangers[0].where, f"{len(strangers):,}"),
        )
    return kept


def _cells(reading: Reading) -> list[dict[str, str]]:
    """Each row's cells by name, with its `text`, `id` and `line`."""
    table, path = reading.table, reading.source.path
    usual = {name.replace("_", ""): name for name in COLUMNS} | {"theme": "themes"}
    cells: dict[str, Column] = {}
    for at, field in enumerate(table.fields):
        name = usual.get(re.sub(r"[\W_]", "", field.name.lower()), field.name)
        value = table.column(at)
        if name in cells and name in COLUMNS:
            raise InputError(f"'{path}' has several columns {name!r}. Keep one of them.")
        if isinstance(field.kind, T.ArrayType):
            names = F.array_join(value.cast("array<string>"), ";")
            value = F.when(F.size(value) == 0, NONE).otherwise(names)
        cells[name] = F.substring(value.cast("string"), 1, _MAX_CELL_CHARS)
    cells |= {"text": reading.text, "problem": F.col("problem")}
    columns = (value.alias(str(at)) for at, value in enumerate(cells.values()))
    found = table.rows.select(*columns).limit(MAX_ROWS + 1).toArrow()
    if len(found) > MAX_ROWS or found.nbytes > _MAX_TEXT_CHARS:
        raise InputError(f"'{path}' has more than a coded file's {MAX_ROWS:,} rows or 200 MB.")
    texts = {
        name: unguarded(column.combine_chunks().fill_null(""))
        for name, column in zip(cells, found.columns, strict=True)
    }
    texts["text"] = plain_text(texts["text"])
    ids = review_ids(texts["text"]).to_pylist()
    rows = pa.table(list(map(pc.utf8_trim_whitespace, texts.values())), list(texts)).to_pylist()
    first = 1 + (table.format in ("csv", "tsv", "excel"))
    for line, (row, id) in enumerate(zip(rows, ids, strict=True), first):
        if problem := row.pop("problem"):
            raise InputError(f"Line {line} of '{path}' cannot be read: it is {problem}.")
        row |= {"line": str(line), "domain": domain_name(row.get("domain", ""))}
        row["id"] = row["id"] if _ID.fullmatch(row.get("id", "")) else id
    return rows
