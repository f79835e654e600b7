import pytest

from sdams_spark.store.storage import HadoopStorage, open_storage


@pytest.mark.parametrize("through_hadoop", [False, True])
def test_a_write_that_fails_midway_leaves_the_old_file(spark, tmp_path, through_hadoop):
    folder = f"file:{tmp_path}/new"
    storage = HadoopStorage(spark, folder) if through_hadoop else open_storage(folder, None)
    storage.write("graph.csv.gz", b"older")
    storage.write("graph.csv.gz", [b"o", b"ld"])
    with pytest.raises(ZeroDivisionError):
        storage.write("graph.csv.gz", (b"new" * (1 // each) for each in (1, 0)))
    assert (tmp_path / "new/graph.csv.gz").read_bytes() == b"old"
