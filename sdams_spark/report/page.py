"""Gathers what the model's report shows, and renders it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.report.flips import flipping_words
from sdams_spark.report.rendering import render
from sdams_spark.report.words import largest_moves, plain_weights
from sdams_spark.reviews.summary import describe_columns, warnings_about
from sdams_spark.store.manifest import Corpus, Manifest, Matrix
from sdams_spark.store.store import Store

SAMPLED_REVIEWS = 4000
_FLIPS, _MOVES = 8, 6
_EDGES_PER_DOMAIN, _EDGES_IN_ALL = 6000, 120_000


def render_report(store: Store, manifest: Manifest, samples: Sequence[DomainText]) -> str:
    """`samples` has every domain's aggregates, and any reviews from which to quote."""
    texts = {text.name: text for text in samples}
    lexicons = {
        name: store.model(manifest, record).open()
        for name, record in manifest.models.items()
        if name in texts
    }
    weights = {name: plain_weights(lexicon) for name, lexicon in lexicons.items()}
    edges = min(_EDGES_PER_DOMAIN, _EDGES_IN_ALL // len(texts))
    return render(
        "report/page.html",
        run=manifest,
        corpus=manifest.corpus,
        flips=flipping_words(lexicons, texts, SAMPLED_REVIEWS, _FLIPS),
        graphs=[_graph(text, weights.get(text.name), edges) for text in samples if len(text.pairs)],
        moves=_moves_since_base(store, manifest, weights),
        similarities=list(_similarities(manifest.corpus)),
        describe_columns=describe_columns,
        warnings_about=warnings_about,
    )


def _graph(text: DomainText, weights: pd.Series | None, limit: int) -> dict[str, Any]:
    """The commonest edges, as [term, term, coherent, opposite] with terms by number.

    The drawing starts at a word that is both polar and well connected.
    """
    pairs = text.pairs.append_column("seen", pc.add(text.pairs["coherent"], text.pairs["opposite"]))
    top = pairs.sort_by([("seen", "descending")])[:limit].to_pandas()
    numbers, terms = pd.factorize(pd.concat([top["term_a"], top["term_b"]]))
    top["term_a"], top["term_b"] = numbers.reshape(2, -1)
    known = pd.Series(dtype=float) if weights is None else weights
    known = known.reindex(terms).fillna(0.0)
    return {
        "domain": text.name,
        "terms": terms.tolist(),
        "start": terms[np.argmax(np.bincount(numbers) * (known.abs().to_numpy() + 1e-6))],
        "weights": known.round(2).tolist(),
        "edges": top.drop(columns="seen").to_numpy().tolist(),
    }


def _similarities(corpus: Corpus) -> Iterator[tuple[str, Matrix, float, float]]:
    """Each matrix that says something, with the range of its values off the diagonal."""
    matrices = {
        "Do they use the same words? (TermSim)": corpus.term_similarity,
        "Do they pair words in the same way? (SentiSim)": corpus.sentiment_similarity,
    }
    for question, matrix in matrices.items():
        values = [matrix[row][column] for row in matrix for column in matrix if row != column]
        if any(values):
            yield question, matrix, min(values), max(values)


def _moves_since_base(
    store: Store, manifest: Manifest, weights: Mapping[str, pd.Series]
) -> dict[str, list[tuple[str, float, float]]]:
    if manifest.base not in store.events().published:
        return {}
    base = store.manifest(manifest.base)
    moves = {
        name: largest_moves(plain_weights(store.model(base, record).open()), weights[name], _MOVES)
        for name, record in base.models.items()
        if name in weights and record.sha256 != manifest.models[name].sha256
    }
    return {name: terms for name, terms in moves.items() if terms}
