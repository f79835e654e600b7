import pandas as pd

from sdams_spark.aspects.topics import Topics


def topics(*rows):
    columns = ["modifier", "head", "named", "described", "subject"]
    return Topics.of("hotels", pd.DataFrame(rows, columns=columns))


def test_variants_share_a_topic_and_true_compounds_keep_their_own():
    found = topics(
        ("", "staff", 100, 50, 30),
        ("hotel", "staff", 60, 30, 20),
        ("kitchen", "staff", 2, 1, 1),
        ("", "life", 20, 2, 1),
        ("battery", "life", 40, 30, 20),
        ("", "legroom", 30, 9, 3),
        ("leg", "room", 8, 4, 1),
        ("", "room", 300, 150, 90),
        ("", "wi-fi", 5, 2, 1),
        ("", "wifi", 9, 2, 1),
    )
    names = {
        ("hotel", "staff"): "staff",
        ("kitchen", "staff"): "staff",
        ("battery", "life"): "battery life",
        ("leg", "room"): "legroom",
        ("", "wi-fi"): "wifi",
        ("never", "seen"): "seen",
    }
    assert {thing: found.name(*thing) for thing in names} == names


def test_a_thing_that_people_describe_stands_above_one_that_they_only_name():
    found = topics(("", "bed", 200, 150, 90), ("", "tuesday", 200, 2, 1))
    _, described, subject = zip(found.features("bed"), found.features("tuesday"), strict=True)
    assert described[0] > 0 > described[1] and subject[0] > 0 > subject[1]
    assert found.features("unseen")[0] < found.features("tuesday")[0]
