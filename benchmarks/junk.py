"""What junk in a pool costs, on the categories of `stars`. No Spark, graph or language filter."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import targets
from benchmarks.measuring import Bench
from benchmarks.targets import adapted, balanced_accuracy, judged, unparsed

_POOL, _NIGHTS, _NIGHTLY_REVIEWS = 1500, 3, 100
# Model-written. The sieve was tuned on other replies and logs, on German, and on other news.
_AWAY = (
    "Hello|Good morning|Dear customer,|Hi there,",
    "I am out of the office until {number} March and unable to read your message.|we have received"
    " your complaint, reference {number}, and are sorry for the inconvenience.",
    "For urgent problems, please call {number}.|Do not reply: this mailbox is not monitored.|"
    "Unfortunately, answers are slow at present.|Nobody can help before Monday.",
    "Maria|Jonas|Priya|Chen|Olu|The help desk|Returns department",
)
_THANKS = (
    "Thanks so much for the wonderful review!|We are delighted that you love it!",
    "It is great to have happy customers like you.|Your kind words made our day.",
    "Enjoy {number} points on your next visit.|Use the code SAVE{number} next time.",
)
_LOGS = (
    "Jan {number} host{number} kernel:|sshd[{number}]:|java.lang.IllegalStateException:|GET"
    " /api/v2/items/{number}|cron[{number}]:",
    "cannot open|unable to lock|broken pipe on|corrupt header in|refused to mount|lost|saved",
    "/var/spool/{number}|socket {number}|the index|volume sda{number}|session {number}",
    "(fatal)|- aborting|, not retrying|status=500|took {number} ms|, no such file|OK",
)


def cost_of_junk(bench: Bench) -> dict[str, Any]:
    """Balanced accuracy with no labels: the mean over categories, and the worst one's loss."""
    records, rng = [], np.random.default_rng(0)
    kinds = _kinds(bench)
    for name, own in targets.star_ratings(bench).groupby("domain"):
        pool, test = list(own["text"][::2]), unparsed(own[1::2])
        for nights in (1, _NIGHTS):
            reviews = pool[: _POOL + (nights - 1) * _NIGHTLY_REVIEWS]
            for kind, (share, junk) in ({"nothing": (0, None)} | kinds).items():
                added = junk(round(nights * share * _POOL), rng) if share else []
                texts = pd.DataFrame({"text": reviews + added, "label": 0})
                model = adapted(str(name), unparsed(texts))
                figures = {"accuracy": balanced_accuracy(judged(model, test))}
                figures["left out"] = sum(model.fit.left_out.values())
                records.append({"category": name, "nights": nights, "added": kind} | figures)
    table = pd.DataFrame(records)
    clean = table.groupby(["category", "nights"])["accuracy"].transform("first")
    cases = table.assign(loss=clean - table["accuracy"]).groupby(["added", "nights"], sort=False)
    summary = cases[["accuracy", "left out"]].mean().assign(worst_loss=cases["loss"].max())
    return {f"{kind}, {n} nights": dict(row) for (kind, n), row in summary.round(3).iterrows()}


def _kinds(bench: Bench) -> dict[str, tuple[float, Any]]:
    """Each with its share of the pool. News needs `news.txt`, with an article on each line."""
    foreign = pd.read_parquet(bench.data / "more-languages.parquet").groupby("language")["text"]
    kinds = {
        "out-of-office replies": (0.05, partial(_composed, _AWAY)),
        "grateful replies": (0.05, partial(_composed, _THANKS)),
        "logs": (0.1, partial(_composed, _LOGS)),
        "Spanish": (0.1, partial(_drawn, list(foreign.get_group("es")))),
        "Russian": (0.1, partial(_drawn, list(foreign.get_group("ru")))),
    }
    if (news := bench.data / "news.txt").exists():
        words = news.read_text(errors="replace").split()
        passages = [" ".join(words[at : at + 60]) for at in range(0, len(words), 60)]
        kinds["news"] = (0.1, partial(_drawn, passages))
    return kinds


def _composed(parts: tuple[str, ...], count: int, rng: np.random.Generator) -> list[str]:
    texts = (" ".join(rng.choice(part.split("|")) for part in parts) for _ in range(count))
    return [text.format(number=rng.integers(10_000)) for text in texts]


def _drawn(texts: list[str], count: int, rng: np.random.Generator) -> list[str]:
    return [texts[at] for at in rng.permutation(len(texts))[:count]]
