"""Section 3 of Xia et al. (2013): every pair of domains, by ten folds of the target."""

from collections.abc import Iterator
from html import escape
from math import ceil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from plotly import express
from plotly.graph_objects import Figure
from scipy.stats import entropy

from sdams_spark.experiments.dataset import TRAIN, labels_of, texts_of, without
from sdams_spark.experiments.findings import Findings
from sdams_spark.experiments.suites.ss_fe_claims import check_claims
from sdams_spark.experiments.trials import Lab, Record
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import encode_tagged
from sdams_spark.learn.labels import folds
from sdams_spark.learn.metrics import has_both_classes
from sdams_spark.learn.ss_fe.ensemble import GROUPS, base_classifiers, fit_theta, naive_bayes
from sdams_spark.learn.ss_fe.methods import concept_space
from sdams_spark.learn.ss_fe.selection import ConceptSpace
from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.vocabulary import Documents

_FOLDS, _RANDOM_DRAWS = 10, 10
_KEPT_SHARES = np.arange(1, 11) / 10
_DISTANCES = ("t2", "unsquared", "per-term")


def run(lab: Lab) -> Findings:
    """The dataset's labeled reviews must have the column `tagged`."""
    records = lab.cases(_target).drop(columns="draw")
    records["pair"] = records["source"] + " to " + records["target"]
    accuracies, curves, groups = (
        records.dropna(subset=column).dropna(axis=1) for column in ("method", "order", "group")
    )
    table = accuracies.pivot_table("accuracy", "pair", "method", sort=False)
    by_group = groups.groupby("group", sort=False)[["kl", "weight"]].mean()
    whole = groups[groups["group"] == "all"]
    tables = {
        "Accuracy, mean of 10 folds": pd.concat([table, table.mean().to_frame("mean").T]),
        "Accuracy by the share of source reviews kept": curves.pivot_table(
            "accuracy", "order", "share"
        ),
        "KL distance and learnt weight by tag group": by_group.drop("all"),
        "KL distance by domain pair": whole.pivot_table("kl", "source", "target").fillna(0.0),
        "The paper's claims": check_claims(table, curves, by_group, whole.set_index("pair")["kl"]),
    }
    everything = {"accuracy": accuracies, "selection": curves, "groups": groups}
    return Findings(everything, tables, {"Selection": _plot(curves)})


def _target(lab: Lab, name: str, _draw: int) -> list[Record]:
    dataset, settings, test = lab.dataset, lab.settings, lab.dataset.test(name)
    others = [other for other in dataset.names if other != name]
    texts = [dataset.source(other, test) for other in others]
    task = lab.task([*texts, dataset.target(name)], "pca-ss")
    words, (*sources, target) = task.vocabulary, task.domains
    spaces = {
        distance: concept_space(
            target, settings.ss_fe.model_copy(update={"distance": distance}), settings.seed
        )
        for distance in _DISTANCES
    }
    documents, labels = words.encode(texts_of(test)), labels_of(test)
    records = []
    for source in sources:
        term_lists = without(dataset.rows(source.name, TRAIN), test)["tagged"].combine_chunks()
        kept = spaces[settings.ss_fe.distance].selects(source.labeled, source.labels)
        found = [
            *_selection(source, spaces, kept, documents, labels, lab),
            *_ensembles(source, term_lists, kept, test, lab),
        ]
        records += [{"source": source.name} | record for record in found]
    return records


def _selection(
    source: Domain,
    spaces: dict[str, ConceptSpace],
    kept: NDArray,
    test: Documents,
    labels: Vector,
    lab: Lab,
) -> Iterator[Record]:
    """These use no target label, so their mean over the folds is their accuracy on all of them."""

    def accuracy(*subsets: NDArray) -> float:
        usable = [rows for rows in subsets if has_both_classes(source.labels[rows])]
        models = (naive_bayes(source.labeled[rows], source.labels[rows]) for rows in usable)
        return float(np.mean([_accuracy(test.terms @ each, labels) for each in models] or 0.5))

    size, rng = len(source.labels), lab.rng("selection", source.name)
    orders = {
        "PCA": [np.argsort(spaces[lab.settings.ss_fe.distance].distances(source.labeled))],
        "random": [rng.permutation(size) for _ in range(_RANDOM_DRAWS)],
        "shortest": [np.argsort(source.labeled.lengths, kind="stable")],
    }
    subsets = {"Unigrams": [np.arange(size)], "PCA-SS": [kept]}
    subsets |= {
        f"{by}, same size": [o[: kept.sum()] for o in orders[by]] for by in ("random", "shortest")
    }
    subsets |= {
        f"PCA-SS, {distance}": [space.selects(source.labeled, source.labels)]
        for distance, space in spaces.items()
        if distance != lab.settings.ss_fe.distance
    }
    for method, rows in subsets.items():
        yield {"method": method, "accuracy": accuracy(*rows), "kept": len(source.labels[rows[0]])}
    for by, some in orders.items():
        for share in _KEPT_SHARES.tolist():
            count = ceil(share * size)
            value = accuracy(*(order[:count] for order in some))
            yield {"order": by, "share": share, "kept": count, "accuracy": value}


def _ensembles(
    source: Domain, term_lists: pa.ListArray, kept: NDArray, test: pa.Table, lab: Lab
) -> Iterator[Record]:
    seed, limit, labels = lab.settings.seed, lab.settings.limits.max_terms, labels_of(test)
    tagged = encode_tagged({source.name: term_lists}, limit)
    test_lists = test["tagged"].combine_chunks()
    documents, tested = tagged.documents[source.name], tagged.vocabulary.encode_tagged(test_lists)
    for method, rows in (("FE", np.ones(len(kept), bool)), ("SS-FE", kept)):
        g = (
            tested.terms @ base_classifiers(documents[rows], source.labels[rows], tagged.groups)
        ).toarray()
        accuracies, thetas = [], []
        for nine, one in folds(labels, _FOLDS, seed):
            theta, intercept = fit_theta(g[one], labels[one], seed)
            accuracies.append(_accuracy(g[nine] @ theta + intercept, labels[nine]))
            thetas.append(theta)
        yield {"method": method, "accuracy": np.mean(accuracies), "kept": int(rows.sum())}
        if method == "FE":
            for group, scores, weight in zip(GROUPS, g.T, np.mean(thetas, axis=0), strict=True):
                yield {
                    "method": f"Base-{group}",
                    "accuracy": _accuracy(scores, labels),
                    "kept": len(kept),
                }
                yield {
                    "group": group,
                    "kl": _kl(term_lists, test_lists, f"/{group}"),
                    "weight": weight,
                }
    yield {"group": "all", "kl": _kl(term_lists, test_lists, ""), "weight": 1.0}


def _accuracy(scores: Vector, labels: Vector) -> float:
    return float(np.mean((scores > 0) == (labels > 0)))


def _kl(source: pa.ListArray, target: pa.ListArray, suffix: str) -> float:
    """Symmetric, in nats, between the add-one distributions of the terms with this suffix."""
    terms = (each.flatten() for each in (source, target))
    counts = [each.filter(pc.ends_with(each, suffix)).to_pandas().value_counts() for each in terms]
    p, q = pd.concat(counts, axis=1).fillna(0).to_numpy().T + 1
    return float(entropy(p, q) + entropy(q, p)) / 2


def _plot(curves: pd.DataFrame) -> Figure:
    shown = curves[curves["pair"].isin(curves["pair"].unique()[:24])]
    shown = shown.assign(pair=shown["pair"].map(escape))
    return express.line(
        shown, "kept", "accuracy", color="order", facet_col="pair", facet_col_wrap=3
    )
