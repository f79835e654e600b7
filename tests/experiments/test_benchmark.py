import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from sdams_spark.cli import sample
from sdams_spark.experiments.dataset import Dataset
from sdams_spark.experiments.trials import Lab
from sdams_spark.settings.job import Settings

SUITES = ("sdams", "ss-fe", "plus", "all-labels", "mixes", "stress")
DOMAINS = ("books", "films", "kitchen")


def as_blitzer(reviews):
    return "".join(
        f"<review>\n<rating>\n{stars}.0\n</rating>\n<title>\nTitled\n</title>\n"
        f"<review_text>\n{text}\n</review_text>\n</review>\n"
        for text, stars in reviews
    )


@pytest.fixture(scope="module")
def benchmark(sdams, tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark")
    for domain in DOMAINS:
        (folder / "data" / domain).mkdir(parents=True)
        labeled = sample.reviews(domain, 80)
        files = {
            "positive": [review for review in labeled if review[1] > 3],
            "negative": [review for review in labeled if review[1] < 3],
            "unlabeled": [*sample.reviews(domain, 60, seed=1), (labeled[0][0].upper(), 5)],
        }
        for name, reviews in files.items():
            (folder / "data" / domain / f"{name}.review").write_text(as_blitzer(reviews))
    command = ["benchmark", "--data", folder / "data", "--output", folder / "out", "--draws", 1]
    command += [f"--suite={suite}" for suite in SUITES]
    return folder / "out", command, sdams(*command)


def test_each_suite_writes_its_results_and_a_second_call_repeats_no_work(sdams, benchmark):
    output, command, first = benchmark
    for suite in SUITES:
        assert (output / f"{suite}.md").read_text() in first.out and list(
            output.glob(f"{suite}-*.html")
        )
    records = json.loads((output / "sdams.json").read_text())
    records = [record for record in records if record["table"] == "Table 2: accuracy"]
    assert {record["row"] for record in records} == set(DOMAINS)
    assert np.mean([record["value"] for record in records]) > 0.7
    assert sdams(*command) == (first.out, "")


@pytest.fixture
def dataset(benchmark):
    return Dataset.read(next(benchmark[0].glob("cache/data-*")))


def test_titles_and_copies_of_test_reviews_stay_out(dataset):
    assert len(dataset.target("films").unlabeled) == 60
    assert not any("Titled" in text for text in dataset.reviews["text"].to_pylist())


def test_the_targets_test_reviews_and_labels_change_no_model(dataset):
    def models(dataset):
        trial = Lab(dataset, Settings()).trial("films")
        methods = ("sdams-plus", "sdams", "source-only")
        return [trial.trained(method).model.weights for method in methods], trial.labels

    reviews = dataset.reviews
    is_test = pc.and_(pc.equal(reviews["domain"], "films"), pc.equal(reviews["split"], "train"))
    changed = {name: reviews[name] for name in reviews.column_names} | {
        "label": pc.if_else(is_test, pc.subtract(1, reviews["label"]), reviews["label"]),
        "text": pc.if_else(is_test, "altogether other words", reviews["text"]),
    }
    (before, labels), (after, flipped) = (
        models(dataset),
        models(replace(dataset, reviews=pa.table(changed))),
    )
    np.testing.assert_array_equal(labels, -flipped)
    np.testing.assert_array_equal(before, after)
