"""The qualitative claims in section 3 of Xia et al. (2013), each as a test of the results."""

import pandas as pd
from scipy.stats import binomtest

_NAMED_PAIRS = [
    f"{source} to {target}"
    for source in ("books", "dvd")
    for target in ("books", "dvd", "electronics", "kitchen")
    if source != target
]
_CLOSE_PAIRS = {"books to dvd", "dvd to books", "electronics to kitchen", "kitchen to electronics"}


def check_claims(
    accuracy: pd.DataFrame, curves: pd.DataFrame, groups: pd.DataFrame, kl: pd.Series
) -> pd.DataFrame:
    """`accuracy` is pairs by methods, `groups` has kl and weight, and `kl` is by pair."""
    pairs, gain = len(accuracy), accuracy.sub(accuracy["Unigrams"], axis=0)
    random, pca = (
        curves[curves["order"] == order].pivot_table("accuracy", "pair", "share")
        for order in ("random", "PCA")
    )
    falls = random.apply(lambda row: row.rank().corr(row.index.to_series()) > 0.8, axis=1)
    peaks = pca.drop(columns=1.0).max(axis=1) > pca[1.0]
    fe_wins = accuracy["FE"] > accuracy.filter(regex="Base-|Unigrams").max(axis=1)
    both_win = accuracy["SS-FE"] > accuracy[["Unigrams", "FE", "PCA-SS"]].max(axis=1)
    helped = gain["PCA-SS"] > 0
    chance = binomtest(int(helped.sum()), pairs, alternative="greater").pvalue
    together = helped & (gain["FE"] > 0)
    correlation = kl.rank().corr(gain["PCA-SS"].rank())
    by_kl, by_weight = (
        "".join(groups.drop("all")[column].sort_values(ascending=False).index)
        for column in ("kl", "weight")
    )

    def count(holds: pd.Series) -> str:
        return f"in {holds.sum()} of {len(holds)} pairs"

    claims = {
        "Fewer random samples lower accuracy in every task": (falls.all(), count(falls)),
        "In most tasks, some PCA-selected subset beats all samples": (
            peaks.mean() > 0.5,
            count(peaks),
        ),
        "Base-J is comparable to unigrams, and sometimes better": (
            gain["Base-J"].mean() > -0.015 and (gain["Base-J"] > 0).any(),
            f"{gain['Base-J'].mean():+.4f}; better {count(gain['Base-J'] > 0)}",
        ),
        "FE always beats unigrams and each base classifier": (fe_wins.all(), count(fe_wins)),
        "PCA-SS improves significantly on unigrams": (
            chance < 0.05,
            f"{gain['PCA-SS'].mean():+.4f}; better {count(helped)}, sign test p = {chance:.2f}",
        ),
        "SS-FE beats unigrams, FE and PCA-SS in all tasks but one": (
            both_win.sum() >= pairs - 1,
            count(both_win),
        ),
        "Where FE and PCA-SS both help, SS-FE gains more than either": (
            together.any() and both_win[together].all(),
            count(both_win[together]),
        ),
        "By KL distance, the tag groups rank N, V, J, O": (by_kl == "NVJO", ", ".join(by_kl)),
        "J gets the largest weight, and N a small one": (
            by_weight[0] == "J" and "N" in by_weight[2:],
            ", ".join(by_weight),
        ),
        "Selection helps more where the KL distance is larger": (
            correlation > 0.3,
            f"rank correlation {correlation:.2f}",
        ),
    }
    if set(accuracy.index) >= {*_NAMED_PAIRS, *_CLOSE_PAIRS}:
        closest, named = set(kl.nsmallest(4).index), peaks[_NAMED_PAIRS]
        claims["Selection helps whenever books or dvd is the source"] = (named.all(), count(named))
        claims["Books and dvd, and electronics and kitchen, are closest"] = (
            closest == _CLOSE_PAIRS,
            ", ".join(sorted(closest)),
        )
    rows = {
        claim: ("holds" if holds else "does not hold", why)
        for claim, (holds, why) in claims.items()
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["verdict", "evidence"])
