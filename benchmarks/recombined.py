"""A corpus of the paper's size, recombined from the pools' sentences. These are not real reviews.

Each takes a real review's number of sentences from its domain at random, and about one sentence in
eight gets a made-up word from a long tail. No part of the job caches sentences.
"""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.json import read_json

from benchmarks.measuring import Bench
from sdams_spark.parse.pipeline import split_sentences

SIZES = {"books": 973_194, "dvd": 122_438, "electronics": 21_009, "kitchen": 17_856}
_ROWS_PER_FILE = 100_000
_SYLLABLES = pa.array([c + v for c in "bdfgklmnprstvz" for v in "aeiou"])


def corpus(bench: Bench, share: float, seed: int = 0) -> Path:
    """A folder with a folder of JSON Lines for each domain. It is made once."""
    folder = bench.work / f"recombined-{share}-{seed}"
    if (folder / "_DONE").exists():
        return folder
    rng = np.random.default_rng([seed, round(1000 * share)])
    for domain, size in SIZES.items():
        (folder / domain).mkdir(parents=True, exist_ok=True)
        sentences, rows = split_sentences(read_json(bench.pool(domain))["text"].combine_chunks())
        sentences, count = sentences.cast(pa.string()), round(size * share)
        for start in range(0, count, _ROWS_PER_FILE):
            lengths = rng.choice(np.bincount(rows), min(_ROWS_PER_FILE, count - start))
            texts = _reviews(sentences, np.maximum(lengths, 2), rng).to_pylist()
            lines = (
                json.dumps({"id": start + row, "text": text}) + "\n"
                for row, text in enumerate(texts)
            )
            (folder / domain / f"{start}.jsonl").write_text("".join(lines))
    (folder / "_DONE").touch()
    return folder


def _reviews(sentences: pa.Array, lengths: np.ndarray, rng: np.random.Generator) -> pa.Array:
    chosen = sentences.take(rng.integers(len(sentences), size=lengths.sum()))
    ranks = np.exp(rng.uniform(0, np.log(len(_SYLLABLES) ** 4), len(chosen))).astype(
        int
    )  # Zipf's law.
    digits = np.unravel_index(ranks, (len(_SYLLABLES),) * 4)
    new_words = pc.binary_join_element_wise(*(_SYLLABLES.take(digit) for digit in digits), "")
    with_new_word = pc.binary_join_element_wise(pc.ascii_capitalize(new_words), chosen, " ")
    chosen = pc.if_else(rng.random(len(chosen)) < 1 / 8, with_new_word, chosen)
    return pc.binary_join(pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)), chosen), " ")
