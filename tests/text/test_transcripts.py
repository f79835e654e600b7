import pyarrow as pa
import pytest

from sdams_spark.text.transcripts import (
    has_obvious_customer,
    is_dialogue,
    kept_turns,
    plain_transcripts,
    turns_of,
)

SAID = ("Happy to help!", "The zip broke", "So glad you told us.", "I want a refund.")
CUSTOMERS = "The zip broke\n\nI want a refund."


def chat(layout, agent="Agent", customer="Customer", end="\n"):
    names = (agent, customer) * 2
    return end.join(layout.format(*turn) for turn in zip(names, SAID, strict=True))


def kept(text, *speakers):
    return kept_turns(pa.array([text]), speakers)[0].as_py()


@pytest.mark.parametrize(
    "layout",
    [
        "{}: {}",
        "{}\xa0: {}",
        "[10:02] {}: {}",
        "(10:02:33 AM) {}: {}",
        "( 1m 5s ) {}: {}",
        "2026-01-03 10:02:33 {}: {}",
        "2026-01-03T10:02:33Z | {} | {}",
        "03/01/2026, 10:02 - {}: {}",
        "{} (10:02): {}",
        "{} [2026-01-03 10:02]: {}",
        "{} 10:02 AM: {}",
        "{}  10:02 AM\n{}\n",
        "{}:\n{}",
        "**{}:** {}",
        "[{}] {}",
        "<{}> {}",
        "7. {}: {}",
        "Mon 10:02 {}: {}",
        "{} - {}",
        "<p><b>{}:</b> {}</p>",
    ],
)
def test_the_customers_turns_are_kept_in_any_layout(layout):
    for end in ("\n", "\r\n", "\\n"):
        assert is_dialogue(turns_of(*plain_transcripts(pa.array([chat(layout, end=end)]))))
        assert kept(chat(layout, end=end)) == kept(chat(layout, end=end), "cust") == CUSTOMERS


@pytest.mark.parametrize("layout", ["{}: {}", "[10:02] {}: {}", "2026-01-03 10:02 {}: {}"])
@pytest.mark.parametrize("end", [" ", " | "])
def test_a_transcript_may_have_lost_its_line_breaks(layout, end):
    assert kept(chat(layout, end=end)) == CUSTOMERS


@pytest.mark.parametrize(
    ("agent", "customer"),
    [
        ("Priya Rao", "Visitor 48213"),
        ("Customer Service", "Customer"),
        ("Support agent 2", "Mary van Dijk"),
        ("Tom (agent)", "Ann (customer)"),
        ("assistant", "user"),
        ("Live chat agent", "Website visitor"),
        ("AcmeBot", "ann@example.com"),
        ("Berater", "Kundin"),
        ("オペレーター", "お客様"),
    ],
)
def test_one_sides_name_makes_the_customer_obvious(agent, customer):
    text = chat("{}: {}", agent, customer)
    assert has_obvious_customer(turns_of(text))
    assert kept(text) == kept(text, customer[:8]) == CUSTOMERS


def test_other_speakers_must_be_named():
    text = chat("{}: {}", "Speaker 1", "Speaker 2")
    assert not has_obvious_customer(turns_of(text))
    assert kept(text, "speaker 2") == kept(text, "!Speaker 1") == CUSTOMERS
    assert kept(chat("{}: {}", "B", "A"), "A") == CUSTOMERS


def test_a_turn_runs_until_another_speaker_or_an_event():
    text = (
        "Chat started on Monday\n(10:01) Visitor 1: It broke.\nOrder number: 12\nThe agent said: no\n"
        "(10:02) *** Tom joined the chat ***\n(10:03) Tom: Sorry!\nHave a great day."
    )
    assert kept(text) == "It broke.\nOrder number: 12\nThe agent said: no"
    assert kept("Agent: Are you still there?") == ""


@pytest.mark.parametrize(
    "text",
    [
        "Staff: Very kind.\nFood: Cold.\nCustomer service: Slow.",
        "Pros: pay\nCons: hours\nPros: people",
        "Q: Was it good?\nA: No.\nQ: Why?\nA: It broke.",
        "Day 1: fine. Day 2: it broke at 10:30.",
        "A plain review",
    ],
)
def test_a_review_with_labels_is_no_dialogue(text):
    assert not is_dialogue(turns_of(text))
    assert kept(text) == kept(text, "Visitor") == text
