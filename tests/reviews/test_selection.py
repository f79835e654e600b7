"""Whose words are read: `--where`, lists inside a record, transcripts and translations."""

import json
import re
import shlex

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from sdams_spark.api import load
from sdams_spark.common.errors import InputError
from sdams_spark.insights.ratings import survey_with_ratings
from sdams_spark.reviews.first_rows import column_warnings
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.reviews.survey import survey
from sdams_spark.reviews.translations import may_be_translated, translation_of
from sdams_spark.settings.inputs import Input
from sdams_spark.settings.job import Settings
from tests.reviews.reading import audited, read, saved

GOOD, BAD = "The boots came early and fit well.", "The zip broke and nobody answers me."
REPLY = "Thank you so much, have a lovely day!"
BOTH = [(GOOD, 1), (BAD, 0)]
LONG = (
    "Who,The Question,text,Star Rating,day\n"
    f"1,Why's that?,{GOOD},4.5,2026-01-03\n1,First order?,Yes,n/a,2026-01-03\n"
    f"2, Why's that? ,{BAD},1,2026-02-03\n2,First order?,No,,2026-02-03\n"
)


def opened(spark, path, **options):
    return open_inputs(spark, [Input(path=str(path), domain="d", **options)], labeled=None)


def texts_of(spark, path, **options):
    (reading,) = opened(spark, path, **options)
    return [text for (text,) in reading.table.rows.select(reading.text).collect() if text]


def advised_condition(error):
    return shlex.split(re.search(r'--where ".*?(?<!\\)"', str(error.value))[0])[1]


@pytest.mark.parametrize(
    ("where", "texts"),
    [
        ("`the question` LIKE '%Why%' and WHO in (2, 3)", [BAD]),
        ("star_rating > 4", [GOOD]),
        ("2 >= `Star Rating` or text = 'text'", [BAD]),
        ("day >= '2026-02-01' and length(text) > 5", [BAD]),
        ("cast(day as date) + interval 1 day < date '2026-01-05'", [GOOD, "Yes"]),
    ],
)
def test_where_takes_the_users_names_and_reads_numbers_in_text(spark, tmp_path, where, texts):
    assert texts_of(spark, saved(tmp_path, "a.csv", LONG), where=where) == texts


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("shop = 'x'", "does not have. Its columns are 'Who', 'The Question'"),
        ("text = ", "no Spark SQL condition"),
        ("length(text)", "no Spark SQL condition"),
        ("count(*) > 1", "no Spark SQL condition"),
        ("the_question = 'why'", "No row .* The Question is .*'First order\\?'"),
        ("day > 3", "not the number .*'2026-01-03'"),
    ],
)
def test_a_bad_condition_gets_a_sentence(spark, tmp_path, where, cause):
    with pytest.raises(InputError, match=cause):
        audited(spark, saved(tmp_path, "a.csv", LONG), where=where)


def test_a_row_for_each_question_stops_with_a_condition_that_works(spark, tmp_path):
    path = saved(tmp_path, "a.csv", LONG.replace("The Question", "Question"))
    with pytest.raises(InputError, match="a row for each question") as refused:
        survey(opened(spark, path), None, None, 1, 1)
    found = survey(opened(spark, path, where=advised_condition(refused)), None, "day", 1, 1)
    assert {found.row_number(*row[:3]): row.text for row in found.reviews.collect()} == {
        1: GOOD,
        3: BAD,
    }
    assert (found.inputs[0].rows, found.inputs[0].set_aside) == (4, {"filtered out": 2})


def test_scoring_writes_only_the_rows_that_are_kept(sdams, trained, tmp_path):
    path, output = saved(tmp_path, "a.csv", LONG), tmp_path / "scored.csv"
    flags = "--store", trained, "--input", f"kitchen={path}", "--output", output
    assert "2 rows left out by --where" in sdams("score", *flags, "--where", "who = 2").err
    assert pd.read_csv(output)["text"].tolist() == [BAD, "No"]
    models = load(trained, settings={"read.where": "who = 2"})
    assert models.transform(pd.read_csv(path), "kitchen").index.tolist() == [2, 3]
    texts = [f"Agent: {REPLY}\nCustomer: {BAD}"]
    (score,) = load(trained).transform(texts, "kitchen")["sentiment_score"]
    assert score == pytest.approx(models.score("kitchen", [BAD])[0].score)


def chats(**more):
    def said(role, words):
        return {"author": {"role": role}, "body": words}

    return [
        {
            "id": stars,
            "chat_rating": {"score": stars},
            "messages": [said("agent", REPLY), said("user", words), said("agent", "Bye now")],
        }
        | more
        for words, stars in ((GOOD, 5), (BAD, 1))
    ]


def test_a_conversation_is_one_review_of_the_chosen_messages(spark, tmp_path):
    path = saved(tmp_path, "a.json", json.dumps({"chats": chats()}))
    with pytest.raises(InputError, match=r"author\.role is 'agent', 'user'") as refused:
        opened(spark, path)
    assert read(spark, path, where=advised_condition(refused))[0] == BOTH
    assert texts_of(spark, path, where="messages.author.role = 'user' and id < 3") == [BAD]
    pq.write_table(pa.Table.from_pylist(chats()), tmp_path / "a.parquet")
    assert texts_of(spark, tmp_path / "a.parquet", speaker="us") == [GOOD, BAD]


def test_an_opening_message_outside_the_list_is_its_first(spark, tmp_path):
    records = chats(source={"author": {"role": "user"}, "body": "Hello", "url": "x"})
    path = saved(tmp_path, "a.jsonl", "\n".join(map(json.dumps, records)))
    assert texts_of(spark, path, speaker="user") == [f"Hello\n\n{GOOD}", f"Hello\n\n{BAD}"]


def test_answers_are_named_by_their_question_or_chosen_by_a_condition(spark, tmp_path):
    records = [
        {
            "answers": [
                {"field": {"id": "f1", "ref": "name"}, "type": "text", "text": name},
                {"field": {"id": "f2", "ref": "mark"}, "type": "number", "number": stars},
                {"field": {"id": "f3", "ref": "why"}, "type": "text", "text": words},
            ]
        }
        for name, words, stars in (("Ann", GOOD, 5), ("Bo", BAD, 1))
    ]
    path = saved(tmp_path, "a.json", json.dumps({"items": records}))
    with pytest.raises(InputError, match=r"field\.ref is 'name', 'why'") as refused:
        opened(spark, path)
    assert read(spark, path, where=advised_condition(refused), rating_column="number")[0] == BOTH
    assert read(spark, path, text_column="why", rating_column="mark")[0] == BOTH


def test_the_page_takes_a_conversations_own_rating(spark, tmp_path):
    path = saved(tmp_path, "a.json", json.dumps(chats()))
    source = Input(path=str(path), domain="d", speaker="user")
    found, ratings = survey_with_ratings(open_inputs(spark, [source], False), Settings())
    assert ratings.columns == ["chat_rating.score"]
    assert (found.inputs[0].positive, found.inputs[0].negative) == (1, 1)


def test_reviews_inside_a_product_are_still_a_review_each(spark, tmp_path):
    product = {"rating": 3, "reviews": [{"text": GOOD, "rating": 5}, {"text": BAD, "rating": 1}]}
    assert read(spark, saved(tmp_path, "a.json", json.dumps({"products": [product]})))[0] == BOTH


def test_transcripts_are_read_as_the_customers_turns(spark, tmp_path):
    def file(agent, customer):
        texts = [f"{agent}: {REPLY}\n{customer}: {words}\n{agent}: Bye" for words in (GOOD, BAD)]
        return saved(tmp_path, "a.csv", "text\n" + "".join(f'"{text}"\n' for text in texts))

    assert texts_of(spark, file("Agent 7", "Ann")) == [GOOD, BAD]
    with pytest.raises(InputError, match=r"'Tom', 'Ann'\. Give --speaker"):
        opened(spark, file("Tom", "Ann"))
    with pytest.raises(InputError, match="no such --speaker, but 'Tom', 'Ann'"):
        opened(spark, file("Tom", "Ann"), speaker="Customer")
    assert texts_of(spark, file("Tom", "Ann"), speaker="ann") == [GOOD, BAD]


@pytest.mark.parametrize("agents", ["Comment", "Comment,Comment", "Body"])
def test_two_columns_that_could_be_the_text_are_asked_about(spark, tmp_path, agents):
    replies = ",".join([f'"{REPLY}"'] * len(agents.split(",")))
    rows = f"Done,{GOOD},{replies}\nDone,{BAD},{replies}\n" * 9
    path = saved(tmp_path, "a.csv", f"Status,What happened,{agents}\n{rows}")
    with pytest.raises(InputError, match="could be the text") as refused:
        opened(spark, path)
    offered = re.findall("--text-column '(.*?)'", str(refused.value))
    found = [texts_of(spark, path, text_column=name) for name in offered]
    assert found == [[GOOD, BAD] * 9] + [[REPLY] * 18] * ("," not in agents)


def test_pros_and_cons_that_are_left_unread_are_named(spark, tmp_path):
    path = saved(tmp_path, "a.csv", f"comment,pros,cons,liked,reply\nOK,{GOOD},{BAD},1,{GOOD}\n")
    (reading,) = opened(spark, path)
    (warning,) = column_warnings(reading.table, reading.columns)
    assert warning.startswith("Not read: 'pros', 'cons'.")


def test_a_translation_is_read_without_its_original(spark):
    both = [
        "(Translated by Google) {}\n\n(Original)\nHeel goed.",
        "Heel goed.\n\n(Translated by Google)\n{}",
        "(Traduit par Google) {} (Avis d'origine) Heel goed.",
        "（Google による翻訳）\n{}\n\n（原文）\nHeel goed.",
        "[Automatically translated] {}\n[Original text] Heel goed.",
        "Original (Dutch): Heel goed.\nTranslation: {}",
        "Translated: {}\nOriginal: Heel goed.",
    ]
    single = [
        "The Iliad (translated by a poet) beats the (original) Greek.",
        "Plot: good\nTranslation: poor",
        "Update: it broke.\nOriginal review: it works.",
        "We managed (with Google Translate) to order.",
    ]
    texts = spark.createDataFrame(pa.table({"text": [each.format(GOOD) for each in both] + single}))
    one = F.when(may_be_translated(texts["text"]), translation_of(texts["text"]))
    assert [text for (text,) in texts.select(one).collect()] == [GOOD] * len(both) + single
