import pytest

from sdams_spark.corpus.reviews import StoredReviews
from sdams_spark.corpus.samples import collect_samples
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.settings.sections import Limits
from tests.helpers import open_store, write_jsonl

STARS = {"rare": [1] * 12 + [5] * 588, "even": [1, 5] * 100, "plain": [None] * 500}


@pytest.fixture(scope="module")
def collect(sdams, spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    rows = [
        {"domain": domain, "text": f"{stars or 0} stars, {domain:>5} no. {n:03}", "rating": stars}
        for domain, ratings in STARS.items()
        for n, stars in enumerate(ratings)
    ]
    inputs = ["--labeled", write_jsonl(folder / "rows.jsonl", rows), "--domain-column", "domain"]
    sdams("refresh", "--store", folder / "store", "--no-graph", *inputs)
    store = open_store(folder / "store")

    def run(seed=0, **limits):
        warehouse, corpus = Warehouse(spark, store), store.manifest().corpus
        samples, notes = collect_samples(
            StoredReviews(warehouse, corpus), Limits(**limits), ["plain"], seed
        )
        return {sample.name: sample for sample in samples}, notes

    return run


def test_samples_are_capped_and_say_so(collect):
    samples, notes = collect(max_labeled=100, max_sampled=500)
    found = {
        name: (list(each.labels).count(-1), list(each.labels).count(1), len(each.unlabeled))
        for name, each in samples.items()
    }
    assert found == {"rare": (12, 88, 0), "even": (50, 50, 0), "plain": (0, 0, 300)}
    assert notes == [
        "'even' is sampled: 100 of its 200 labeled reviews (see [limits]).",
        "'plain' is sampled: 300 of its 500 unlabeled reviews (see [limits]).",
        "'rare' is sampled: 100 of its 600 labeled reviews (see [limits]).",
    ]
    rare = samples["rare"]
    texts = rare.labeled.to_pylist()
    assert len(set(texts)) == 100 and all("rare" in text for text in texts)
    assert [1 if text.startswith("5") else -1 for text in texts] == list(rare.labels)
    assert 2 <= list(rare.labels[:50]).count(-1) <= 10  # Any start of it is a sample too.


def test_only_the_seed_decides_a_sample(collect, spark):
    def drawn(seed):
        return collect(seed, max_labeled=40)[0]["rare"].labeled.to_pylist()

    first = drawn(1)
    spark.conf.set("spark.sql.shuffle.partitions", 3)
    try:
        assert drawn(1) == first
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", 1)
    assert len(set(drawn(2)) - set(first)) > 20


def test_long_reviews_make_a_smaller_sample(collect):
    samples, notes = collect(max_sampled_bytes=13_000)
    texts = [
        t for s in samples.values() for t in (*s.labeled.to_pylist(), *s.unlabeled.to_pylist())
    ]
    assert 12_800 < sum(map(len, texts)) <= 13_000
    assert "'plain' are long, so its sample is 227, not 500" in notes[1]
