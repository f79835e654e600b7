"""What a run records about a model. This is the stored format: new fields need defaults."""

from typing import Literal

from pydantic import BaseModel


class UserWord(BaseModel):
    """A row of `--words`. Without a domain, it holds in all of them."""

    term: str
    polarity: Literal["positive", "negative", "neutral"]
    domain: str | None = None


class ModelRecord(BaseModel):
    """One model: its weights are in `runs/<id>/models/<32 digits of sha256>.parquet`."""

    sha256: str
    method: str
    trained_in: str
    terms: int
    features: Literal["phrases", "words", "tagged"]
    features_version: int = 1
    language: str = "en"
    tagger: str | None
    intercept: float
    length_power: float
    slope: float
    source_shares: dict[str, float] = {}
    moved: float | None = None
    expected_accuracy: tuple[float, float] | None = None
    held_out_accuracy: float | None = None
    positive_share: float | None = None
    top_terms: tuple[list[str], list[str]] = ([], [])
    top_term_reviews: tuple[list[int], list[int]] = ([], [])
    """How many of the sampled reviews use each of `top_terms`."""
    recall: tuple[float, float] | None = None
    labels_used: int | None = None
    user_terms: list[tuple[str, int]] = []
    notes: list[str] = []
