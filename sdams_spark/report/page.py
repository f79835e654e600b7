"""Gathers what the model's report shows, and renders it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.share_estimate import stored_share
from sdams_spark.model.names import domain_of
from sdams_spark.report.flips import flipping_words
from sdams_spark.report.history import base_of, refreshes_behind
from sdams_spark.report.rendering import render
from sdams_spark.report.words import Words, lookup_data, weights_of
from sdams_spark.reviews.summary import describe_columns, warnings_about
from sdams_spark.store.manifest import Corpus, Manifest, Matrix
from sdams_spark.store.store import Store

_FLIPS, _MOVES = 8, 8
_EDGES_PER_DOMAIN, _EDGES_IN_ALL = 6000, 120_000


def render_report(store: Store, manifest: Manifest, samples: Sequence[DomainText]) -> str:
    """`samples` has every domain's aggregates, and any reviews from which to quote."""
    texts = {text.name: text for text in samples}
    words = {
        name: Words(store.model(manifest, record).open(), texts[name])
        for name, record in manifest.models.items()
        if name in texts
    }
    edges = min(_EDGES_PER_DOMAIN, _EDGES_IN_ALL // len(texts))
    refreshes = refreshes_behind(store, manifest)
    return render(
        run=manifest,
        corpus=manifest.corpus,
        own_words={name: each.own for name, each in words.items()},
        lookup=lookup_data(words) if words else None,
        flips=flipping_words(words, _FLIPS),
        graphs=[_graph(text, words.get(text.name), edges) for text in samples if len(text.pairs)],
        moves=_moves(store, manifest, words),
        refreshes=refreshes,
        set_aside=sum((Counter(each.set_aside) for each in refreshes.values()), Counter()),
        similarities=list(_similarities(manifest.corpus)),
        parts=manifest.corpus.parts,
        shares={
            domain: stored_share(e for n, e in manifest.models.items() if domain_of(n) == domain)
            for domain in manifest.corpus.domains
        },
        describe_columns=describe_columns,
        warnings_about=warnings_about,
    )


def _graph(text: DomainText, words: Words | None, limit: int) -> dict[str, Any]:
    """The commonest edges, as [term, term, coherent, opposite] with terms by number.

    The drawing starts at a word that is both polar and well connected.
    """
    pairs = text.pairs.append_column("seen", pc.add(text.pairs["coherent"], text.pairs["opposite"]))
    top = pairs.sort_by([("seen", "descending")])[:limit].to_pandas()
    numbers, terms = pd.factorize(pd.concat([top["term_a"], top["term_b"]]))
    top["term_a"], top["term_b"] = numbers.reshape(2, -1)
    weights = [words.weight_of(term) if words else None for term in terms]
    strengths = np.array([abs(weight or 0) + 1e-6 for weight in weights])
    return {
        "domain": text.name,
        "terms": terms.tolist(),
        "start": terms[np.argmax(np.bincount(numbers) * strengths)],
        "weights": weights,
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


def _moves(
    store: Store, manifest: Manifest, words: Mapping[str, Words]
) -> dict[str, list[tuple[str, float, float]]]:
    if (base := base_of(store, manifest)) is None:
        return {}
    moves = {
        name: words[name].largest_moves(weights_of(store.model(base, record).open()), _MOVES)
        for name, record in base.models.items()
        if name in words
        and record.sha256 != manifest.models[name].sha256
        and record.language == manifest.models[name].language
    }
    return {name: terms for name, terms in moves.items() if terms}
