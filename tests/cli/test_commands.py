import csv
import os
import subprocess
import sys

import pytest

from sdams_spark import __version__, api
from sdams_spark.cli import sdams as group
from tests.corpus.stored import stored_counts


@pytest.mark.parametrize("name", group.commands)
def test_each_command_has_an_example(sdams, name):
    assert f"  sdams {name} " in sdams(name, "--help").out.partition("Example:")[2]


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "sdams_spark", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"sdams {__version__}\n"
    assert not [name for name in ("pyspark", "spacy", "numpy", "pyarrow") if name in done.stderr]


def test_missing_java_is_a_sentence(tmp_path):
    program = (
        "import sys; sys.prefix = '.'; from sdams_spark.cli import main; main(['inspect', 'a.csv'])"
    )
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 2 and done.stderr.startswith("Error: No Java was found")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("status", "needs --store"),
        ("status --store {new}", "no store"),
        ("run --store {new}", "--labeled"),
        ("run --store {new} --labeled books={new}.csv", "does not exist"),
        ("run --store {new} --labeled a={new}.csv --set parse.modle=x", "did you mean 'model'"),
        ("explain --store {store} --domain cars Fast", "no model for 'cars'"),
        ("explain --store {store} --domain books --run yesterday Fast", "no published run"),
        ("export graph --store {store} --domain cars --output {new}.csv", "no domain 'cars'"),
        ("export graph --store {store} --domain books --output {store}", "cannot be written"),
    ],
)
def test_a_mistake_exits_with_2(sdams, trained, tmp_path, arguments, message):
    result = sdams(*arguments.format(store=trained, new=tmp_path / "new").split(), code=2)
    assert message in result.err and not result.out


def test_exports(sdams, trained, tmp_path):
    def exported(what):
        sdams(
            "export",
            what,
            "--store",
            trained,
            "--domain",
            "Kitchen",
            "--output",
            tmp_path / "a.csv",
        )
        return list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))

    header, *rows = exported("graph")
    assert header == ["term_a", "term_b", "coherent", "opposite", "relation"]
    pairs = [pair[1:] for pair in stored_counts(trained)["pairs"] if pair[0] == "kitchen"]
    assert sorted((a, b, int(c), int(o), float(r)) for a, b, c, o, r in rows) == [
        (a, b, c, o, (c - o) / (c + o)) for a, b, c, o in pairs
    ]
    header, *rows = exported("lexicon")
    assert header[:3] == ["term", "weight", "negated"]
    weights = {(term, negated): float(weight) for term, weight, negated, *_ in rows}
    sharp, unknown = api.load(trained).score("kitchen", ["sharp", "qqq"])
    assert weights["sharp", "false"] == pytest.approx(sharp.score - unknown.score)
    assert weights["sharp", "true"] < 0


def test_an_explanation_adds_up(sdams, trained):
    command = ["explain", "--store", trained, "--domain", "kitchen", "Hot, but it isn't sharp."]
    found = sdams(*command, "--json").json
    values = [term["value"] for term in found["terms"]]
    assert found["score"] == pytest.approx(found["intercept"] + sum(values))
    hot = next(term for term in found["terms"] if term["term"] == "hot")
    assert hot["value"] == pytest.approx(
        hot["from_global"] + hot["from_sources"] + hot["from_target"]
    )
    assert hot["from_global"] < 0 < hot["from_target"]
    assert "sharp (negated)" in sdams(*command).out


def test_status(sdams, trained):
    status = sdams("status", "--store", trained, "--json").json
    assert status["run"] == api.load(trained).run and status["last_refresh"]["parsed"] == 2000
    assert [(d["reviews"], d["labeled"]) for d in status["domains"].values()] == [
        (500, 500)
    ] * 2 + [(500, 0)] * 2


def test_inspect(sdams, tmp_path):
    (tmp_path / "a.csv").write_text("Stars;Review\n5;Lovely\x1b[2J\n1;Awful\n3;So so\n")
    shown = sdams("inspect", tmp_path / "a.csv").out
    assert "text from 'Review', rating from 'Stars'" in shown and "\x1b" not in shown
    assert "3 (1 positive, 1 negative, 1 unlabeled)" in shown and "Awful" in shown
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
