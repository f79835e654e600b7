"""What a run records about itself. This is the stored format: new fields need defaults."""

from typing import Any

from pydantic import BaseModel

from sdams_spark.common.errors import InputError
from sdams_spark.store.input_counts import InputCounts
from sdams_spark.store.model_record import ModelRecord, UserWord

FORMAT = 1
Matrix = dict[str, dict[str, float]]


class RefreshCounts(BaseModel):
    """read = kept + the sum of set_aside."""

    inputs: list[InputCounts]
    read: int
    kept: int
    set_aside: dict[str, int]
    added: int
    removed: int
    parsed: int
    conflicting_labels: int


class Drift(BaseModel):
    """A domain against itself in the run before: 0 is the same, and 1 is nothing in common."""

    reviews_before: int
    terms: float
    graph: float


class DomainCounts(BaseModel):
    reviews: int
    labeled: int
    positive: int
    words: int = 0
    edges: int = 0
    language: str = "en"
    drift: Drift | None = None


class Corpus(BaseModel):
    """The state that one refresh left in `corpora/<id>/`."""

    id: str
    parser: str
    domains: dict[str, DomainCounts]
    refresh: RefreshCounts
    term_similarity: Matrix
    sentiment_similarity: Matrix
    table_bytes: dict[str, int]
    notes: list[str]

    def require(self, domain: str) -> None:
        if domain not in self.domains:
            known = ", ".join(map(repr, self.domains))
            raise InputError(f"The store has no domain {domain!r}, only {known}.")


class Solve(BaseModel):
    problem: str
    converged: bool
    iterations: int
    primal_residual: float | None
    dual_residual: float | None


class Check(BaseModel):
    """Balanced accuracy on a labeled check file, of this run's model and of the one before."""

    reviews: int
    accuracy: float
    accuracy_before: float | None


class Manifest(BaseModel):
    format: int = FORMAT
    id: str
    command: str
    base: str | None
    """The run that was live when this one started its work."""
    settings: dict[str, Any]
    versions: dict[str, str]
    corpus: Corpus
    models: dict[str, ModelRecord] = {}
    global_model: ModelRecord | None = None
    user_words: list[UserWord] = []
    solves: list[Solve] = []
    checks: dict[str, Check] = {}
    notes: list[str] = []
