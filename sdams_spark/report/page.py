"""Gathers what the model's report shows, and renders it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.model.names import domain_of
from sdams_spark.privacy.masking import mask_term
from sdams_spark.report.differences import differing_words
from sdams_spark.report.words import Words, lookup_data, weights_of
from sdams_spark.reviews.summary import describe_columns, warnings_about
from sdams_spark.stats.shares import stored_share
from sdams_spark.store.manifest import Corpus, Manifest, Matrix, RefreshCounts
from sdams_spark.store.store import Store

_DIFFERENCES, _MAX_RUNS = 8, 60
_EDGES_PER_DOMAIN, _EDGES_IN_ALL = 6000, 120_000


def render_report(
    store: Store,
    manifest: Manifest,
    samples: Sequence[DomainText],
    show_personal_data: bool = False,
) -> str:
    """`samples` has every domain's aggregates, and any reviews from which to quote."""
    texts = {text.name: text for text in samples}
    words = {
        name: Words(store.model(manifest, record).open(), texts[name], show_personal_data)
        for name, record in manifest.models.items()
        if name in texts
    }
    records = manifest.models
    if not show_personal_data:
        older = (name for name in words if not records[name].is_without_personal_terms)
        words |= {name: words[name].without_personal_terms() for name in older}
        records = {name: record.masked() for name, record in records.items()}
    edges = min(_EDGES_PER_DOMAIN, _EDGES_IN_ALL // len(texts))
    refreshes = _refreshes_behind(store, manifest)
    return _render(
        run=manifest.model_copy(update={"models": records}),
        corpus=manifest.corpus,
        own_words={name: each.own for name, each in words.items()},
        lookup=lookup_data(words) if words else None,
        differences=differing_words(words, _DIFFERENCES),
        graphs=[
            _graph(text, words.get(text.name), edges, show_personal_data)
            for text in samples
            if len(text.pairs)
        ],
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


def _render(**values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("sdams_spark.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": ",:", "ensure_ascii": False}
    environment.filters |= {
        "number": "{:,.0f}".format,
        "signed": "{:+.2f}".format,
        "percent": _percent,
        "counted": lambda count, noun: f"{count:,.0f} {noun}{'' if count == 1 else 's'}",
    }
    return environment.get_template("page.html").render(values)


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


def _refreshes_behind(store: Store, manifest: Manifest) -> dict[str, RefreshCounts]:
    """By run, newest first: the appends that made this corpus, and the refresh they added to."""
    published, refreshes, run = set(store.events().published), {}, manifest
    for _ in range(_MAX_RUNS):
        has_base, has_read = run.base in published, run.command != "train"
        if has_read or not has_base:
            refreshes[run.corpus.id] = run.corpus.refresh
        if not has_base or (has_read and not run.settings.get("append")):
            break
        run = store.read_manifest(str(run.base))
    return refreshes or {manifest.corpus.id: manifest.corpus.refresh}


def _graph(text: DomainText, words: Words | None, limit: int, is_shown: bool) -> dict[str, Any]:
    """The commonest edges, as [term, term, coherent, opposite] with terms by number.

    The drawing starts at a word that is both polar and well connected.
    """
    pairs = text.pairs.append_column("seen", pc.add(text.pairs["coherent"], text.pairs["opposite"]))
    top = pairs.sort_by([("seen", "descending")])[:limit].to_pandas()
    numbers, terms = pd.factorize(pd.concat([top["term_a"], top["term_b"]]))
    top["term_a"], top["term_b"] = numbers.reshape(2, -1)
    weights = words.contributions(terms.tolist()) if words else [None] * len(terms)
    strengths = np.array([abs(weight or 0) + 1e-6 for weight in weights])
    terms = terms if is_shown else terms.map(mask_term)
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
    if manifest.base not in store.events().published:
        return {}
    base = store.read_manifest(str(manifest.base))
    moves = {
        name: words[name].moves_since(weights_of(store.model(base, record).open()))
        for name, record in base.models.items()
        if name in words
        and record.sha256 != manifest.models[name].sha256
        and record.language == manifest.models[name].language
    }
    return {name: terms for name, terms in moves.items() if terms}
