"""Section 3 of Xia et al. (2013): every pair of domains, by ten folds of the target."""

from collections.abc import Iterator, Mapping
from html import escape
from itertools import product
from math import ceil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from plotly import express
from plotly.graph_objects import Figure
from scipy.stats import binomtest, entropy

from sdams_spark.experiments.dataset import TRAIN, labels_of, texts_of, without
from sdams_spark.experiments.trials import Lab, Result
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import encode_tagged
from sdams_spark.learn.labels import folds
from sdams_spark.learn.metrics import has_both_classes
from sdams_spark.learn.ss_fe import GROUPS, ConceptSpace, base_classifiers, fit_theta, naive_bayes
from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.vocabulary import Documents

_FOLDS, _RANDOM_DRAWS = 10, 10
_ACCURACY, _CURVE = "Accuracy, mean of 10 folds", "Accuracy by the share of source reviews kept: "
_KL, _WEIGHT = "KL distance by tag group", "Learnt weight by tag group"
_CLOSE_PAIRS = {"books to dvd", "dvd to books", "electronics to kitchen", "kitchen to electronics"}


def results(lab: Lab, name: str, _draw: int) -> Iterator[Result]:
    """The dataset's labeled reviews must have the column `tagged`."""
    dataset, settings, test = lab.dataset, lab.settings.ss_fe, lab.dataset.test(name)
    texts = [dataset.source(other, test) for other in dataset.names if other != name]
    task = lab.task([*texts, dataset.target(name)], "pca-ss")
    *sources, target = task.domains
    spaces = {}
    for distance in ("t2", "unsquared", "per-term"):
        method = "PCA-SS" if distance == settings.distance else f"PCA-SS, {distance}"
        variant = settings.model_copy(update={"distance": distance})
        spaces[method] = ConceptSpace(target.text, variant, lab.settings.seed)
    documents, labels = task.vocabulary.encode(texts_of(test)), labels_of(test)
    for source in sources:
        kept = {each: spaces[each].selects(source.labeled, source.labels) for each in spaces}
        nearest_first = np.argsort(spaces["PCA-SS"].distances(source.labeled))
        found = [
            *_selection(lab, source, kept, nearest_first, documents, labels),
            *_ensembles(lab, source, kept["PCA-SS"], test),
        ]
        yield from (result._replace(source=source.name) for result in found)


def _selection(
    lab: Lab, source: Domain, kept: dict, nearest_first: NDArray, test: Documents, labels: Vector
) -> Iterator[Result]:
    """These use no target label, so their mean over the folds is their accuracy on all of them."""

    def accuracy(*subsets: NDArray) -> float:
        usable = [rows for rows in subsets if has_both_classes(source.labels[rows])]
        models = (naive_bayes(source.labeled[rows], source.labels[rows]) for rows in usable)
        return float(np.mean([_accuracy(test.terms @ each, labels) for each in models] or 0.5))

    size, rng = len(source.labels), lab.rng("selection", source.name)
    orders = {
        "PCA": [nearest_first],
        "random": [rng.permutation(size) for _ in range(_RANDOM_DRAWS)],
        "shortest": [np.argsort(source.labeled.lengths, kind="stable")],
    }
    yield Result(_ACCURACY, "Unigrams", accuracy(np.arange(size)))
    for method, rows in kept.items():
        yield Result(_ACCURACY, method, accuracy(rows))
        yield Result("Source reviews kept", method, int(rows.sum()))
    for by in ("random", "shortest"):
        subsets = (order[: kept["PCA-SS"].sum()] for order in orders[by])
        yield Result(_ACCURACY, f"{by}, same size", accuracy(*subsets))
    for by, share in product(orders, np.arange(1, 11) / 10):
        subsets = (order[: ceil(share * size)] for order in orders[by])
        yield Result(_CURVE + by, share, accuracy(*subsets))


def _ensembles(lab: Lab, source: Domain, kept: NDArray, test: pa.Table) -> Iterator[Result]:
    seed, labels = lab.settings.seed, labels_of(test)
    train = without(lab.dataset.rows(source.name, TRAIN), test)
    term_lists, test_lists = (each["tagged"].combine_chunks() for each in (train, test))
    tagged = encode_tagged({source.name: term_lists}, lab.settings.limits.max_terms)
    documents, tested = tagged.documents[source.name], tagged.vocabulary.encode_tagged(test_lists)
    for method, rows in (("FE", np.ones(len(kept), bool)), ("SS-FE", kept)):
        base = base_classifiers(documents[rows], source.labels[rows], tagged.groups)
        g, accuracies, thetas = (tested.terms @ base).toarray(), [], []
        for nine, one in folds(labels, _FOLDS, seed):
            theta, intercept = fit_theta(g[one], labels[one], seed)
            accuracies.append(_accuracy(g[nine] @ theta + intercept, labels[nine]))
            thetas.append(theta)
        yield Result(_ACCURACY, method, float(np.mean(accuracies)))
        if method == "FE":
            for group, scores, weight in zip(GROUPS, g.T, np.mean(thetas, axis=0), strict=True):
                yield Result(_ACCURACY, f"Base-{group}", _accuracy(scores, labels))
                yield Result(_KL, group, _kl(term_lists, test_lists, f"/{group}"))
                yield Result(_WEIGHT, group, weight)
    yield Result(_KL, "all", _kl(term_lists, test_lists, ""))


def _accuracy(scores: Vector, labels: Vector) -> float:
    return float(np.mean((scores > 0) == (labels > 0)))


def _kl(source: pa.ListArray, target: pa.ListArray, suffix: str) -> float:
    """Symmetric, in nats, between the add-one distributions of the terms with this suffix."""
    terms = (each.flatten() for each in (source, target))
    counts = [each.filter(pc.ends_with(each, suffix)).to_pandas().value_counts() for each in terms]
    p, q = pd.concat(counts, axis=1).fillna(0).to_numpy().T + 1
    return float(entropy(p, q) + entropy(q, p)) / 2


def selection_plot(means: Mapping[str, pd.DataFrame]) -> Figure:
    """Accuracy against the share of the source that is kept, for the first 24 pairs."""
    curves = {by: means[_CURVE + by][:24].stack() for by in ("PCA", "random", "shortest")}
    shown = pd.concat(curves, names=["order", "pair", "kept"]).reset_index(name="accuracy")
    pairs = shown["pair"].map(escape)
    return express.line(shown, "kept", "accuracy", color="order", facet_col=pairs, facet_col_wrap=3)


def check_claims(means: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Tests the paper's qualitative claims on the tables, which have a row for each pair."""
    accuracy, kl = means[_ACCURACY], means[_KL]["all"]
    random, pca = means[_CURVE + "random"], means[_CURVE + "PCA"]
    gain = accuracy.sub(accuracy["Unigrams"], axis=0)
    falls = random.apply(lambda row: row.rank().corr(row.index.to_series()) > 0.8, axis=1)
    peaks = pca.drop(columns=1.0).max(axis=1) > pca[1.0]
    fe_wins = accuracy["FE"] > accuracy.filter(regex="Base-|Unigrams").max(axis=1)
    both_win = accuracy["SS-FE"] > accuracy[["Unigrams", "FE", "PCA-SS"]].max(axis=1)
    helped = gain["PCA-SS"] > 0
    chance = binomtest(int(helped.sum()), len(helped), alternative="greater").pvalue
    correlation = kl.rank().corr(gain["PCA-SS"].rank())
    by_kl, by_weight = (
        "".join(means[table][list(GROUPS)].mean().sort_values(ascending=False).index)
        for table in (_KL, _WEIGHT)
    )

    def count(holds: pd.Series) -> str:
        return f"in {holds.sum()} of {len(holds)} pairs"

    claims: dict[str, tuple[str, str]] = {}

    def claim(text: str, holds: bool, evidence: str) -> None:
        claims[text] = "holds" if holds else "does not hold", evidence

    claim("Fewer random samples lower accuracy in every task", falls.all(), count(falls))
    claim("Some selected subset beats all samples, in most tasks", peaks.mean() > 0.5, count(peaks))
    claim(
        "Base-J is comparable to unigrams, and sometimes better",
        gain["Base-J"].mean() > -0.015 and (gain["Base-J"] > 0).any(),
        f"{gain['Base-J'].mean():+.4f}; better {count(gain['Base-J'] > 0)}",
    )
    claim("FE always beats unigrams and each base classifier", fe_wins.all(), count(fe_wins))
    evidence = f"{gain['PCA-SS'].mean():+.4f}; better {count(helped)}, sign test p = {chance:.2f}"
    claim("PCA-SS improves significantly on unigrams", chance < 0.05, evidence)
    claim("SS-FE beats its parts in all tasks but one", (~both_win).sum() <= 1, count(both_win))
    adds_up = both_win[helped & (gain["FE"] > 0)]
    claim("Where both parts help, SS-FE gains more", adds_up.mean() == 1, count(adds_up))
    claim("By KL distance, the tag groups rank N, V, J, O", by_kl == "NVJO", ", ".join(by_kl))
    is_as_claimed = by_weight[0] == "J" and "N" in by_weight[2:]
    claim("J gets the largest weight, and N a small one", is_as_claimed, ", ".join(by_weight))
    evidence = f"rank correlation {correlation:.2f}"
    claim("Selection helps more where the KL distance is larger", correlation > 0.3, evidence)
    if set(accuracy.index) >= _CLOSE_PAIRS:  # These two name Blitzer's domains.
        named = peaks.filter(regex="^(books|dvd) to (books|dvd|electronics|kitchen)$")
        claim("Selection helps whenever books or dvd is the source", named.all(), count(named))
        closest = set(kl.nsmallest(4).index)
        text = "Books and dvd, and electronics and kitchen, are closest"
        claim(text, closest == _CLOSE_PAIRS, ", ".join(sorted(closest)))
    return pd.DataFrame.from_dict(claims, "index", columns=["verdict", "evidence"])
