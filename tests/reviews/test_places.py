"""A file reads the same on the driver, on the executors, and where only Spark can reach it."""

import gzip

import pyarrow as pa
import pytest
from deltalake import write_deltalake

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files import contents, listing
from tests.reviews.reading import read, saved, workbook, zipped

TEXTS = [f'Très "good",\n\nreally {number}' for number in range(30)]
CSV = "text\r\n" + "".join('"{}"\r\n'.format(text.replace('"', '""')) for text in TEXTS)
FILES = {
    "a.csv": CSV,
    "b.csv": CSV.encode("utf-16"),
    "c.csv.gz": gzip.compress(CSV.encode()),
    "d.zip": zipped({"a.csv": CSV}),
    "e.xlsx": workbook(Data=[["text"], *([text] for text in TEXTS)]),
}


@pytest.fixture
def far(spark, tmp_path):
    """The temporary folder, under a scheme that only Hadoop knows."""
    host = f"far{abs(hash(tmp_path))}"
    spark.conf.set(f"fs.viewfs.mounttable.{host}.link./data", tmp_path.as_uri())
    return f"viewfs://{host}/data"


@pytest.mark.parametrize("place", ["driver", "executors", "far", "far and large"])
def test_every_place_gives_the_same_rows(spark, tmp_path, far, monkeypatch, request, place):
    for name, content in FILES.items():
        saved(tmp_path, name, content)
    if place == "executors":
        monkeypatch.setattr(contents, "_DRIVER_BYTES", 100)
    if place == "far and large":
        monkeypatch.setattr(contents, "_WHOLE_BYTES", 0)
        monkeypatch.setattr(listing, "_SMALL_FILE_BYTES", 0)
        spark.conf.set("spark.sql.files.maxPartitionBytes", 1100)
        request.addfinalizer(lambda: spark.conf.unset("spark.sql.files.maxPartitionBytes"))
    found, _ = read(spark, far if "far" in place else tmp_path)
    assert [text.split() for text, _ in found] == [text.split() for text in TEXTS] * len(FILES)


def test_a_far_table_is_noticed_whatever_its_name(spark, tmp_path, far):
    write_deltalake(tmp_path / "v=2", pa.table({"text": ["a"], "n": [1]}), partition_by=["n"])
    for path in (far, f"{far}/v=2/n=1"):
        with pytest.raises(InputError, match=r"Delta table '.*/v=2'.*own folder"):
            read(spark, path)
