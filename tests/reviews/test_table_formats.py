import datetime
import json
import struct
import uuid
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.settings.inputs import Input
from tests.reviews.reading import audited, saved

SHOPS = ["a b/%+:é", "inn", None]


def reviews(numbers):
    return pa.table(
        {
            "Review Text": [f"review {number}" for number in numbers],
            "shop": [SHOPS[number % 3] for number in numbers],
            "day": [datetime.date(2026, 1, 1 + number % 2) for number in numbers],
            "more": [{"id": number} for number in numbers],
        }
    )


def rows_of(spark, path):
    (reading,) = open_inputs(spark, [Input(path=str(path), domain="d")], labeled=False)
    names = reading.table.names
    table = reading.table.rows.toArrow().select(range(len(names))).rename_columns(names)
    return sorted(table.to_pylist(), key=lambda row: row["more"]["id"])


@pytest.mark.parametrize("properties", [{}, {"delta.columnMapping.mode": "name"}])
def test_a_delta_table_is_its_live_rows(spark, tmp_path, properties):
    path = tmp_path / "my table"
    write_deltalake(
        path, reviews(range(10)), partition_by=["shop", "day"], configuration=properties
    )
    write_deltalake(path, reviews(range(10, 30)), mode="overwrite")
    DeltaTable(path).delete("`Review Text` = 'review 10'")
    assert rows_of(spark, path) == reviews(range(11, 30)).to_pylist()


def with_log_changed(path, change):
    log = path / "_delta_log" / f"{0:020}.json"
    actions = [json.loads(line) for line in log.read_text().splitlines()]
    for action in actions:
        change(action)
    log.write_text("\n".join(map(json.dumps, actions)))


def test_a_table_as_other_engines_leave_it(spark, tmp_path):
    """Named as a partition is, with bare file names, a dropped mapping and a required field."""
    path = tmp_path / "env=prod"
    write_deltalake(path, reviews(range(5)))

    def change(action):
        if added := action.get("add"):
            (path / added["path"]).rename(path / "20260101_abc")
            added["path"] = "20260101_abc"
        if metadata := action.get("metaData"):
            schema = json.loads(metadata["schemaString"])
            schema["fields"][-1]["type"]["fields"][0]["nullable"] = False
            for number, field in enumerate(schema["fields"]):
                field["metadata"] = {"delta.columnMapping.physicalName": f"col-{number}"}
            metadata["schemaString"] = json.dumps(schema)

    with_log_changed(path, change)
    saved(path, "20251231_removed", (path / "20260101_abc").read_bytes())
    assert rows_of(spark, path) == reviews(range(5)).to_pylist()


def test_a_delta_column_is_found_in_whatever_case_a_file_spells_it(spark, tmp_path):
    write_deltalake(tmp_path, reviews(range(3)))
    (file,) = tmp_path.glob("*.parquet")
    write_deltalake(tmp_path, reviews(range(3, 5)), mode="append")
    more = pa.array([{"ID": number} for number in range(3)])
    shouting = reviews(range(3)).drop_columns("more").append_column("more", more)
    pq.write_table(shouting.rename_columns(["REVIEW TEXT", "Shop", "day", "More"]), file)
    assert rows_of(spark, tmp_path) == reviews(range(5)).to_pylist()


def test_rows_that_a_deletion_vector_marks_are_left_out(spark, tmp_path, monkeypatch):
    path = tmp_path / "my table"
    write_deltalake(path, reviews(range(6)), configuration={"delta.enableDeletionVectors": "true"})
    lines = (path / "_delta_log" / f"{0:020}.json").read_text().splitlines()
    (added,) = (action["add"] for action in map(json.loads, lines) if "add" in action)
    # Rows 1 and 4 as a Roaring bitmap, framed as the Delta protocol says.
    bitmap = struct.pack("<IQI", 1681511377, 1, 0) + struct.pack(
        "<IIHHIHH", 12346, 1, 0, 1, 16, 1, 4
    )
    framed = b"\1" + struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    saved(path, f"deletion_vector_{uuid.UUID(int=0)}.bin", framed)
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1}
    vector |= {"sizeInBytes": len(bitmap), "cardinality": 2}
    actions = [
        {"remove": {"path": added["path"], "dataChange": True}},
        {"add": added | {"deletionVector": vector}},
    ]
    saved(path, f"_delta_log/{1:020}.json", "\n".join(map(json.dumps, actions)))
    assert rows_of(spark, path) == reviews([0, 2, 3, 5]).to_pylist()
    monkeypatch.setattr("sdams_spark.reviews.formats.delta.MAX_MARKED_ROWS", 1)
    with pytest.raises(InputError, match=r"REORG TABLE .* APPLY \(PURGE\)"):
        rows_of(spark, path)


@pytest.mark.parametrize("inside", ["", "table/shop=inn", "table/*/*.parquet"])
def test_the_files_of_a_delta_table_are_never_read_bare(spark, tmp_path, inside):
    write_deltalake(tmp_path / "table", reviews(range(3)), partition_by=["shop"])
    with pytest.raises(InputError, match=r"Delta table '.*/table'.*own folder"):
        audited(spark, tmp_path / inside, format="parquet")


@pytest.mark.parametrize(
    ("kind", "mark"),
    [("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/hoodie.properties")],
)
def test_other_table_formats_are_refused_with_the_cure(spark, tmp_path, kind, mark):
    saved(tmp_path, mark, "{}")
    pq.write_to_dataset(reviews(range(3)), tmp_path / "data")
    for path in (tmp_path, tmp_path / "data"):
        with pytest.raises(InputError, match=f"{kind} table.*--format table"):
            audited(spark, path)
