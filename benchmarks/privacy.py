"""How many planted personal details masking removes, and how much of untouched reviews it takes."""

import re
import string
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from faker import Faker

from benchmarks.measuring import Bench
from sdams_spark.privacy.masking import find_spans, mask_text

_PLANTED = 600
_LOCALES = {"en": ["en_US", "en_GB", "en_IN", "en_AU"], "de": ["de_DE"], "fr": ["fr_FR"]}
_LOCALES |= {"es": ["es_ES", "es_MX"], "ja": ["ja_JP"]}
_REFERENCES = ("??????", "??########", "###-#######-#######", "???-######", "#########", "?#?##?")


def planted_and_untouched(bench: Bench) -> dict[str, Any]:
    reviews = _reviews(bench.data)
    sentences = pd.read_csv(Path(__file__).with_name("planted-details.tsv"), sep="\t", quoting=3)
    names = _reviewers_names(bench.data)
    return {
        "gone, in lounge reviews": recall(reviews["lounges"], sentences, names),
        "gone, in film reviews": recall(reviews["films"], sentences, names),
        "untouched": {name: _untouched(texts) for name, texts in reviews.items()},
    }


def recall(
    reviews: Sequence[str], sentences: pd.DataFrame, names: Sequence[str]
) -> dict[str, float]:
    """A detail is gone only if none of its letters and digits is left."""
    rng, gone = np.random.default_rng(0), defaultdict(list)
    for (kind, language), own in sentences.groupby(["kind", "language"]):
        details = _details(str(kind), str(language), names, rng)
        for detail, _ in zip(details, range(_PLANTED), strict=False):
            before, after = rng.choice(own["sentence"]).replace("\\n", "\n").split("{}")
            review = reviews[rng.integers(len(reviews))].rstrip(". ")
            before = f"{review}. {before}"
            left = set(range(len(before), len(before) + len(detail)))
            for start, end, _ in find_spans(text := before + detail + after, str(language)):
                left -= set(range(start, end))
            is_gone = not any(text[at].isalnum() for at in left)
            gone[f"{kind}, {language}" if kind == "name" else kind].append(is_gone)
    return {str(kind): round(float(np.mean(each)), 4) for kind, each in gone.items()}


def _details(
    kind: str, language: str, names: Sequence[str], rng: np.random.Generator
) -> Iterator[str]:
    fake = Faker(_LOCALES[language])
    fake.seed_instance(int(rng.integers(2**31)))
    while True:
        if kind == "name" and language == "en":
            yield rng.choice(names)
        elif kind == "name":
            parts = [fake.first_name(), fake.last_name()]
            yield "".join(parts[::-1]) if language == "ja" else " ".join(parts)
        elif kind == "reference":
            yield fake.bothify(rng.choice(_REFERENCES), string.ascii_uppercase)
        elif kind == "phone":
            yield fake.phone_number().partition("x")[0]
        elif kind == "email":
            yield fake.free_email() if rng.random() < 0.5 else fake.company_email()
        else:
            number = fake.credit_card_number() if kind == "card" else fake.iban()
            yield rng.choice(["", " ", "-"]).join(re.findall(".{1,4}", number))


def _untouched(texts: Sequence[str]) -> dict[str, float]:
    mask_text("Loads the lists")
    start = time.process_time()
    details = [text[a:b] for text in texts for a, b, _ in find_spans(text)]
    seconds, whole = time.process_time() - start, " ".join(texts)
    return {
        "share of words": round(len(" ".join(details).split()) / len(whole.split()), 5),
        "CPU seconds a MB": round(seconds / len(whole.encode()) * 1e6, 2),
    }


def _reviews(data: Path) -> dict[str, list[str]]:
    coded = pd.read_parquet(data / "coded.parquet").groupby("set")["text"]
    columns = {
        "lounges": pd.read_csv(data / "formats/skytrax-lounge.csv")["content"],
        "services": coded.get_group("services"),
        "tweets": pd.read_parquet(data / "complaints.parquet")["text"],
        "apps": pd.read_parquet(data / "app-reviews.parquet")["text"],
        "films": pd.read_parquet(data / "imdb.parquet")["text"],
    }
    for name in ("books", "electronics", "kitchen"):
        columns[name] = pd.read_json(data / f"pools/{name}.jsonl.gz", lines=True)["text"]
    return {name: texts.dropna().tolist()[-2000:] for name, texts in columns.items()}


def _reviewers_names(data: Path) -> list[str]:
    """Real full names, which owe nothing to the lists that masking uses."""
    files = (data / f"formats/skytrax-{each}.csv" for each in ("lounge", "seat"))
    authors = pd.concat(pd.read_csv(file)["author"] for file in files).drop_duplicates()
    return authors[authors.str.fullmatch(r"[A-Z][a-z]{2,} [A-Z][a-z]{2,}")].tolist()
