import random

import pyarrow as pa
import pytest

from sdams_spark.cli.sample import reviews
from sdams_spark.text.boilerplate import learn_boilerplate, without_boilerplate
from sdams_spark.text.written_dates import replace_dates

OWN = list(dict.fromkeys(text for text, _ in reviews("kitchen", 300)))


def with_added(template):
    """A third of the reviews are put into the template, with a day and a number of their own."""
    rng = random.Random(0)
    return [
        template.format(text, day=rng.randint(1, 28), number=rng.randint(1000, 99_999))
        if row % 3 == 0
        else text
        for row, text in enumerate(OWN)
    ]


NOTICES = {
    "[Not a verified purchase.] {}": ["[Not a verified purchase.]"],
    "Not Verified | {}": ["Not Verified |"],
    "{} Thanks for shopping with us!": ["Thanks for shopping with us!"],
    "{}\nDate of visit: March {day}, 2026": ["Date of visit: <date>"],
    "{}\n\nRezension vom {day}. März 2026": ["Rezension vom <date>"],
    "Stayed on 2026-03-{day:02} 10:15\n{}": ["Stayed on <date>"],
    "{}\nOrder: AB-{number}": ["Order: <number>"],
    "{} The writer earned {number} points (£5+) for this review.": [
        "The writer earned <number> points (£<number>+) for this review."
    ],
    "{}\n\nWe love our guests. Come back soon! Tell a friend.": [
        "We love our guests.",
        "Come back soon!",
        "Tell a friend.",
    ],
    "{} このレビューはキャンペーンの一環として収集されました。": [
        "このレビューはキャンペーンの一環として収集されました。"
    ],
}


@pytest.mark.parametrize("template", NOTICES)
def test_a_notice_is_learnt_and_only_it_is_left_out(template):
    texts = pa.array(with_added(template))
    sentences = learn_boilerplate(texts)
    assert sentences == NOTICES[template]
    assert without_boilerplate(texts, sentences).to_pylist() == OWN


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "{} App keeps crashing.",
        "{}\nApp keeps logging me out",
        "The app keeps crashing after the last update. {}",
        "{} I can't log in to my account since {day} March.",
        "{} Waited {day} hours.",
        "What do you like best about the kettle?\n{}",
        "{}\n\nResponse from the owner: Thank you for taking the time to write to us.",
    ],
)
def test_complaints_headings_and_replies_are_not_boilerplate(template):
    assert learn_boilerplate(pa.array(with_added(template))) == []


def test_a_pasted_review_is_not_boilerplate():
    pasted = "Dear team, please give me back the account that you took away from me last week, {}."
    assert learn_boilerplate(pa.array([*OWN, *map(pasted.format, range(50))])) == []


def test_a_complaint_stays_beside_a_footer():
    footer = "This survey is run for us by another firm."
    texts = [f"{text} {footer}" for text in with_added("{} App keeps crashing.")]
    assert learn_boilerplate(pa.array(texts)) == [footer]


def test_nulls_stay_and_a_text_of_boilerplate_alone_is_empty():
    texts = pa.array([None, "Posted:  3 May 2027", "Posted: late", ""])
    assert without_boilerplate(texts, ["Posted: <date>"]).to_pylist() == [
        None,
        "",
        "Posted: late",
        "",
    ]
    assert learn_boilerplate(texts[:0]) == []


@pytest.mark.parametrize(
    "written",
    [
        "January 29, 2026",
        "Thu, 29th of Jan 2026 at 9:05 AM",
        "January 29",
        "29 de enero de 2026",
        "29 января 2026",
        "März 2026",
        "03/Jan/2026",
        "29.01.26",
        "2026年1月29日",
    ],
)
def test_a_date_is_found_in_a_text(written):
    assert replace_dates(pa.array([f"From {written} on."]), "#").to_pylist() == ["From # on."]


def test_other_numbers_are_no_dates():
    texts = pa.array(["4 out of 5", "Logged out 3 times in version 2.1.3", "2 marches in 2026"])
    assert replace_dates(texts) == texts
