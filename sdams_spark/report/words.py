"""A model's weights by word, and how they have moved."""

import pandas as pd

from sdams_spark.model.lexicon import Lexicon


def plain_weights(lexicon: Lexicon) -> pd.Series:
    """The weight of each term that is not negated; of a tagged word, its strongest."""
    table = lexicon.as_table().to_pandas()
    if "negated" in table:
        table = table[~table["negated"]]
    strongest_first = table.sort_values("weight", key=abs, ascending=False, kind="stable")
    return strongest_first.drop_duplicates("term").set_index("term")["weight"]


def largest_moves(
    before: pd.Series, after: pd.Series, count: int
) -> list[tuple[str, float, float]]:
    """(term, weight before, weight now) for the terms whose weights changed most.

    A term that the new model lacks is never named: it may be from a review that was erased.
    """
    both = pd.DataFrame({"before": before.reindex(after.index, fill_value=0.0), "after": after})
    moves = (both["after"] - both["before"]).abs()
    return list(both.loc[moves[moves >= 0.005].nlargest(count).index].itertuples(name=None))
