"""Gathers what the page shows, and renders it. The template escapes every value."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined

from sdams_spark.learn.encoding import DomainText
from sdams_spark.learn.lexicon import Lexicon
from sdams_spark.learn.sources import balanced_accuracy
from sdams_spark.report.words import flipping_words, largest_moves, plain_weights
from sdams_spark.reviews.summary import describe_columns, warnings_about
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import Store

SAMPLED_REVIEWS = 4000
_FLIPS, _MOVES = 12, 6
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

    environment = Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": lambda share: "\u2013" if share is None else f"{share:.1%}",
        "signed": "{:+.2f}".format,
        "columns": describe_columns,
        "warnings": warnings_about,
    }
    return environment.get_template("page.html").render(
        run=manifest,
        corpus=manifest.corpus,
        global_terms=manifest.global_model and manifest.global_model.top_terms,
        top_terms={name: manifest.models[name].top_terms for name in lexicons},
        flips=flipping_words(lexicons, weights, texts, _FLIPS),
        graphs=[_graph(text, weights.get(name), edges) for name, text in texts.items()],
        fitted={name: _accuracy_on_own_labels(lexicons[name], texts[name]) for name in lexicons},
        moves=_moves_since_base(store, manifest, weights),
    )


def _graph(text: DomainText, weights: pd.Series | None, limit: int) -> dict[str, Any]:
    """The commonest edges, as [term, term, coherent, opposite] with terms by number."""
    pairs = text.pairs.append_column("seen", pc.add(text.pairs["coherent"], text.pairs["opposite"]))
    top = pairs.sort_by([("seen", "descending")])[:limit].to_pandas()
    numbers, terms = pd.factorize(pd.concat([top["term_a"], top["term_b"]]))
    top["term_a"], top["term_b"] = numbers.reshape(2, -1)
    known = pd.Series(dtype=float) if weights is None else weights
    return {
        "domain": text.name,
        "terms": terms.tolist(),
        "weights": known.reindex(terms).fillna(0.0).round(2).tolist(),
        "edges": top.drop(columns="seen").to_numpy().tolist(),
    }


def _accuracy_on_own_labels(lexicon: Lexicon, text: DomainText) -> float | None:
    if lexicon.tagger or not len(text.labels):
        return None
    scores = lexicon.scores(text.labeled[:SAMPLED_REVIEWS])
    return balanced_accuracy(text.labels[:SAMPLED_REVIEWS], scores)


def _moves_since_base(
    store: Store, manifest: Manifest, weights: Mapping[str, pd.Series]
) -> dict[str, list[tuple[str, float, float]]]:
    if manifest.base not in store.events().published:
        return {}
    base = store.manifest(manifest.base)
    return {
        name: largest_moves(plain_weights(store.model(base, record).open()), weights[name], _MOVES)
        for name, record in base.models.items()
        if name in weights and record.sha256 != manifest.models[name].sha256
    }
