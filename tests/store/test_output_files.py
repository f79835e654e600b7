from itertools import count

import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.store.output_files import OutputFiles
from sdams_spark.store.storage import HadoopStorage, open_storage

NAMES = ["index.html", "a.csv", "b.csv"]


def local(location):
    return open_storage(str(location), None)


def test_only_our_own_unchanged_file_is_replaced(tmp_path):
    path = tmp_path / "out.csv"
    for content in (b"first", b"second"):
        OutputFiles.at(str(path), local).write(content)
    assert path.read_bytes() == b"second"

    started = OutputFiles.at(str(path), local)
    path.write_bytes(b"edited")
    with pytest.raises(InputError, match=r"has changed.*--overwrite"):
        started.write(b"third")
    assert path.read_bytes() == b"edited" and not list(tmp_path.glob("*.partial"))
    OutputFiles.at(str(path), local, overwrite=True).write(b"third")
    assert path.read_bytes() == b"third"


def test_the_rule_holds_on_hadoops_file_systems(spark, tmp_path):
    folder = HadoopStorage(spark, f"file:{tmp_path}")
    for content in (b"old", b"new"):
        OutputFiles(folder, NAMES).write(*[content] * 3)
    assert [folder.read(name) for name in NAMES] == [b"new"] * 3
    folder.write("b.csv", b"edited")
    with pytest.raises(InputError, match=r"b\.csv' has changed"):
        OutputFiles(folder, NAMES)


def test_an_input_is_never_replaced_by_any_of_its_names(tmp_path):
    (path := tmp_path / "in.csv").write_text("mine")
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    for output in (path, f"file://{path}", tmp_path / "soft.csv", tmp_path / "hard.csv"):
        for source in (path, f"file:{path}"):
            with pytest.raises(InputError, match="is an input"):
                OutputFiles.at(str(output), local, [str(source)], overwrite=True)
    for source in (tmp_path, tmp_path / "*.csv"):
        with pytest.raises(InputError, match="would take in"):
            OutputFiles.at(str(tmp_path / "new.csv"), local, [str(source)], overwrite=True)


class Killed(BaseException):
    pass


class Dying:
    """A folder that does nothing more after so many steps."""

    def __init__(self, storage, steps):
        self.storage, self.steps, self.uri = storage, steps, storage.uri

    def __getattr__(self, name):
        self.steps -= 1
        if self.steps < 0:
            raise Killed
        return getattr(self.storage, name)


def test_a_kill_at_any_step_leaves_one_set_and_the_next_job_runs(tmp_path):
    for steps in count():
        OutputFiles(local(tmp_path), NAMES).write(*[b"old"] * 3)
        try:
            OutputFiles(Dying(local(tmp_path), steps), NAMES).write(*[b"new"] * 3)
            break
        except Killed:
            left = {n: (tmp_path / n).read_bytes() for n in NAMES if (tmp_path / n).exists()}
            assert len(set(left.values())) <= 1
            assert "index.html" not in left or len(left) == 3
    assert steps > 10 and (tmp_path / "a.csv").read_bytes() == b"new"
