import pytest

from sdams_spark.spark.job_size import properties_for

NOTHING, QUICK_JAVA, ONE_CORE = 0, 1, 2


@pytest.mark.parametrize(
    ("inputs", "store", "expected"),
    [
        (["tiny"], "tiny", ONE_CORE),
        (["tiny"], "large", QUICK_JAVA),
        (["tiny"], "s3a://bucket/store", QUICK_JAVA),
        (["modest", "tiny"], "tiny", QUICK_JAVA),
        (["modest", "modest"], "tiny", NOTHING),
        (["large/*.csv"], "tiny", NOTHING),
        (["s3a://bucket/reviews"], "tiny", NOTHING),
        (["small"], "tiny", QUICK_JAVA),
        (["small"], None, ONE_CORE),
        ([], "tiny", ONE_CORE),
        ([], "large", NOTHING),
        ([], None, NOTHING),
    ],
)
def test_only_a_job_that_is_known_to_be_small_is_tuned_for_it(
    tmp_path, monkeypatch, inputs, store, expected
):
    monkeypatch.chdir(tmp_path)
    for name, size in {
        "tiny": 10**5,
        "small": 2 * 10**6,
        "modest": 3 * 10**7,
        "large": 10**8,
    }.items():
        (folder := tmp_path / name / "deep").mkdir(parents=True)
        with (folder / "part.csv").open("wb") as file:
            file.truncate(size)
    found = properties_for(inputs, store)
    assert ("spark.driver.extraJavaOptions" in found) + ("spark.master" in found) == expected
