"""Decides which of the parser's candidates are opinions, and on which side. No Spark.

Two small logistic models do it, over features that mean the same in every domain. All that is
particular to the domain comes from its own model and its own counts.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import expit

from sdams_spark.aspects.topics import COUNT_FEATURES, Topics
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.parse.opinions.schema import LISTED, NOT_ASSERTED, NOTE, UNDER_CONS, UNDER_PROS

MENTION = pa.struct(
    dict.fromkeys(("aspect", "topic", "opinion"), pa.string()) | {"score": pa.float64()}
)
"""`score` is the log-odds of praise."""
_HEADING = 5.0
"""The log-odds that "Pros:" or "Cons:" adds, which the words alone can hardly overrule."""
_PLAIN_RULES = {f"rule: {each}": 1.0 for each in (LISTED, NOTE, "modifier", "predicate", "absence")}
_FRAGMENT = ("rule: modifier", "heading", "short sentence")
"""As in "Rude staff", where the thing is the sentence's root."""
_HAS_A_SIDE = 0.15


@dataclass(frozen=True)
class Weights:
    """The benchmark `aspects` fits these anew, and writes a weights.json."""

    side: dict[str, float]
    """For the log-odds that an opinion is positive."""
    opinion: dict[str, float]
    """For the log-odds that a candidate is an opinion about an aspect."""
    threshold: float


@cache
def shipped_weights() -> Weights:
    return Weights(**json.loads((files(__package__) / "weights.json").read_bytes()))


def judge(found: pa.ListArray, texts: pa.Array, lexicon: Lexicon, topics: Topics) -> pa.ListArray:
    """For each text, the `MENTION`s among its candidates."""
    described = describe_candidates(found, texts, lexicon, topics)
    mentions = choose_mentions(*described, shipped_weights())
    columns = [pa.array(mentions[field.name].tolist(), field.type) for field in MENTION]
    offsets = np.searchsorted(mentions["row"], np.arange(len(texts) + 1))
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, fields=MENTION))


def describe_candidates(
    found: pa.ListArray, texts: pa.Array, lexicon: Lexicon, topics: Topics
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The candidates that have an opinion, each with its review's `row`; and their features."""
    table = pa.Table.from_struct_array(found.flatten())
    table = table.append_column("row", pc.list_parent_indices(found))
    table = table.filter(pc.not_equal(table["rule"], ""))
    frame = table.drop_columns(["cues", "clause"]).to_pandas()
    frame["topic"] = list(map(topics.name, frame["modifier"], frame["head"]))

    def leaning(phrases: pa.Array) -> NDArray[np.float64]:
        """From -1 to 1, and 0 where the model knows nothing."""
        scores, _, known = lexicon.weigh(phrases)
        return np.tanh(lexicon.model.slope * scores / 4) * (known > 0)

    features = pd.DataFrame(list(map(topics.features, frame["head"])), columns=COUNT_FEATURES)
    features["words"] = leaning(table["opinion"].combine_chunks())
    features["clause"] = leaning(table["clause"].combine_chunks())
    features["review"] = leaning(lexicon.spec.as_read(texts))[frame["row"]]
    features["first sentence"] = frame["sentence"] == 0
    features["late sentence"] = np.log1p(frame["sentence"].clip(upper=8))
    cues = zip(table["cues"].to_pylist(), "rule: " + frame["rule"], strict=True)
    flags = pd.DataFrame([dict.fromkeys([*own, rule], 1.0) for own, rule in cues]).fillna(0.0)
    return frame, pd.concat([features, flags.sort_index(axis=1)], axis=1).astype(float)


def with_strengths(features: pd.DataFrame, side: NDArray[np.float64]) -> pd.DataFrame:
    """Adds how strongly the words, their clause and the review take the side that was chosen."""
    agreeing = features[["words", "clause", "review"]].mul(np.sign(side), axis=0)
    return features.drop(columns=agreeing.columns).assign(
        **{f"{name} on that side": agreeing[name] for name in agreeing},
        **{"words have a side": np.sqrt(features["words"].abs()), "always": 1.0},
    )


def log_odds(features: pd.DataFrame, weights: dict[str, float]) -> NDArray[np.float64]:
    known = features.reindex(columns=list(weights), fill_value=0.0)
    return known.to_numpy() @ np.array(list(weights.values()))


def choose_mentions(frame: pd.DataFrame, features: pd.DataFrame, weights: Weights) -> pd.DataFrame:
    """Each mention with its review's `row` and its sentence's number, in the order of the text.

    A thing that is praised twice in one place is one mention, with both opinions.
    """
    heading = log_odds(features, {UNDER_PROS: 1, UNDER_CONS: -1})
    side = log_odds(features, weights.side) + _HEADING * heading
    confidence = expit(log_odds(with_strengths(features, side), weights.opinion))
    # The weights were fitted on prose. In lists and notes, the form says that it is an opinion.
    is_item = (heading * side > 0) & (log_odds(features, _PLAIN_RULES) > 0)
    is_fragment = log_odds(features, dict.fromkeys(_FRAGMENT, 1.0)) == len(_FRAGMENT)
    is_note = ((frame["rule"] == NOTE) | is_fragment) & (features["words"].abs() > _HAS_A_SIDE)
    confidence = np.where(is_item | is_note, np.maximum(confidence, 0.5), confidence)
    confidence[(log_odds(features, {NOT_ASSERTED: 1}) > 0) & (side > 0)] = 0
    frame = frame.assign(score=side, confidence=confidence, is_positive=side > 0)
    frame = frame[(confidence >= weights.threshold) & (side != 0)]
    place = ["row", "sentence", "position", "is_positive"]
    opinions: dict[tuple, list[str]] = {}
    for *key, opinion in frame[[*place, "opinion"]].itertuples(index=False, name=None):
        said = opinions.setdefault(tuple(key), [])
        if not any(opinion in each for each in said):
            said[:] = [*(each for each in said if each not in opinion), opinion]
    surest = frame.loc[frame.groupby(place)["confidence"].idxmax()].sort_index()
    keys = surest[place].itertuples(index=False, name=None)
    surest["opinion"] = [", ".join(opinions[key]) for key in keys]
    return surest[["row", *MENTION.names]]
