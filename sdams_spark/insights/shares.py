"""Positive shares with their likely ranges."""

import pandas as pd

from sdams_spark.learn.shares import estimate_share
from sdams_spark.store.model_record import ModelRecord


def with_shares(record: ModelRecord, tallies: pd.DataFrame) -> pd.DataFrame:
    """Adds positive_share, low and high."""
    share = estimate_share(record.recall, tallies["positive"], tallies["negative"])
    return tallies.assign(positive_share=share.value, low=share.low, high=share.high)
