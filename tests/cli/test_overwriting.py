"""No command writes over an input, or over a user's file without --overwrite."""

import pytest

from sdams_spark import cli

MINE = "text\nMy only copy\n"
# Each call, and a file that it would write. All refuse before any work.
CALLS = {
    "insights": ("insights --input={reviews} --output={here}", "summary.csv"),
    "score": ("score {store} --input=books={reviews} --output={file}", "out.csv"),
    "themes": ("themes {store} --input=books={reviews} --output={file}", "out.csv"),
    "aspects": ("aspects {store} --input=books={reviews} --output={file}", "out.xlsx"),
    "export": ("export lexicon {store} --domain=books --output={file}", "out.csv"),
    "suggest": ("suggest {store} --domain=books --count=5 --output={file}", "out.csv"),
    "sample": ("sample --input={reviews} --count=5 --output={file}", "out.csv"),
    "report": ("report {store} --output={file}", "out.html"),
    "pack": ("pack --output={file}", "out.tar.gz"),
    "demo": ("demo --store={here}", "sample/books.csv"),
    "benchmark": ("benchmark --data={data} --output={here}", "sdams.md"),
}


def test_every_command_that_writes_is_tried():
    flags = {
        name: {flag for each in c.params for flag in each.opts}
        for name, c in cli.sdams.commands.items()
    }
    writing = {name for name in flags if "--output" in flags[name]} | {"demo"}
    assert writing == set(CALLS) == {name for name in flags if "--overwrite" in flags[name]}


@pytest.mark.parametrize("command", CALLS)
def test_a_users_file_and_an_input_stay(sdams, trained, tmp_path, command):
    (call, name), here = CALLS[command], tmp_path / "here"
    (file := here / name).parent.mkdir(parents=True)
    (data := tmp_path / "data").mkdir()
    for path in (file, reviews := tmp_path / "reviews.csv"):
        path.write_text(MINE)
    places = {"store": f"--store={trained}", "here": here, "file": file, "data": data}
    assert "--overwrite" in sdams(*call.format(reviews=reviews, **places).split(), code=2).err

    is_read = [] if "{reviews}" in call else [f"--set=labeled=['books={file}']"]
    with_input = [*call.format(reviews=file, **places).split(), *is_read, "--overwrite"]
    assert "is an input" in sdams(*with_input, code=2).err
    assert file.read_text() == MINE and [each for each in here.rglob("*") if each.is_file()] == [
        file
    ]


def test_the_users_themes_are_an_input(sdams, tmp_path):
    for name in ("themes.csv", "reviews.csv"):
        (tmp_path / name).write_text(MINE)
    call = ["--input", tmp_path / "reviews.csv", "--themes", tmp_path / "themes.csv", "--overwrite"]
    assert "is an input" in sdams("insights", *call, "--output", tmp_path, code=2).err


def test_an_export_replaces_its_own_until_someone_edits_it(sdams, trained, tmp_path):
    path = tmp_path / "themes.csv"
    call = ["export", "themes", "--store", trained, "--domain=books", "--output", path]
    sdams(*call)
    path.chmod(0o600)
    sdams(*call)
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text(MINE)
    assert "has changed" in sdams(*call, code=2).err and path.read_text() == MINE
    sdams(*call, "--overwrite")
    assert path.read_text() != MINE
