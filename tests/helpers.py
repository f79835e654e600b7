import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sdams_spark.cli import sample
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.vocabulary import count_words

ROOT = Path(__file__).parents[1]


class Result(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def sample_rows(domain, count=500, seed=0, labeled=True):
    return [
        {"domain": domain, "text": text, "rating": stars if labeled else None}
        for text, stars in sample.reviews(domain, count, seed)
    ]


def sample_inputs(folder, count=500):
    """Flags for the whole synthetic sample as one table."""
    rows = [
        row
        for domain in sample.DOMAINS
        for row in sample_rows(domain, count, labeled=domain not in sample.UNLABELED)
    ]
    return ["--labeled", write_jsonl(folder / "sample.jsonl", rows), "--domain-column", "domain"]


def open_store(path, create=False):
    return Store(open_storage(str(path), None), create)


def domain_text(name, labeled=(), unlabeled=(), pairs=()):
    """`labeled` has (text, +1 or -1), and `pairs` (term_a, term_b, coherent, opposite)."""
    texts, pool = pa.array([t for t, _ in labeled], pa.string()), pa.array(unlabeled, pa.string())
    schema = {
        "term_a": pa.string(),
        "term_b": pa.string(),
        "coherent": "int64",
        "opposite": "int64",
    }
    edges = pa.Table.from_pylist(
        [dict(zip(schema, p, strict=True)) for p in pairs], pa.schema(schema)
    )
    words = pa.table(
        list(count_words(current_spec(), pa.concat_arrays([texts, pool]))), ["term", "count"]
    )
    labels = np.array([label for _, label in labeled], float)
    return DomainText(name, texts, labels, pool, edges, words, len(texts) + len(pool))


def planted_reviews(rng, count, good, bad, share=0.5, fidelity=0.85):
    """(text, label): five words of the label's side, each with this chance, among neutral ones."""
    reviews = []
    for label in np.where(rng.random(count) < share, 1, -1):
        sides = np.where(rng.random(5) < fidelity, label, -label)
        words = [rng.choice(good if side > 0 else bad) for side in sides]
        words += [f"filler{number}" for number in rng.integers(40, size=6)]
        reviews.append((", ".join(rng.permutation(words)), label))
    return reviews


def numbered(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]
