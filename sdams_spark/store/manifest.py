"""What a run records about itself. This is the stored format: new fields need defaults."""

from typing import Any, NamedTuple, Self

from pydantic import BaseModel, model_validator

from sdams_spark.common.errors import InputError
from sdams_spark.model.names import model_name
from sdams_spark.store.model_record import ModelRecord, UserWord
from sdams_spark.text.languages.mix import describe_mix, modelled_languages
from sdams_spark.themes.model import GivenTheme

FORMAT = 4
MEMBERS, PAIRS, WORD_COUNTS, SET_ASIDE = "members", "pairs", "words", "set_aside"
RELATIONS = "relations"
"""The annotator from which graphs are counted."""

Matrix = dict[str, dict[str, float]]
Layers = dict[str, int]
"""The bytes of a table in each corpus that holds a part of it."""


class InputCounts(BaseModel):
    """How files of one format and header were read. Counts are before duplicates are dropped."""

    path: str
    domain: str | None
    format: str
    columns: dict[str, str]
    rows: int
    positive: int = 0
    negative: int = 0
    stray_labels: int = 0
    set_aside: dict[str, int] = {}
    undecodable: int = 0
    cut: int = 0
    others_words: int = 0
    """Rows of which a part is not the writer's, or follows `--cut-at`."""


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
    graph: float | None
    """None unless both runs have a graph of it."""


class Sizes(BaseModel):
    reviews: int
    labeled: int
    positive: int


class DomainCounts(Sizes):
    neutral: int = 0
    """Rated, but neither positive nor negative. They are not among the labeled."""
    words: int = 0
    edges: int = 0
    language: str = "en"
    """The main one. Words are counted in its reviews alone."""
    languages: dict[str, Sizes] = {}
    """All that were found. Reviews whose language is in doubt count for the main one."""
    tokens: str | None = None
    """The id of the feature spec that made the word counts. Format 1 did not say."""
    annotations: dict[str, str] = {}
    """The version of each annotator that has seen all of the domain's reviews."""
    drift: Drift | None = None

    @model_validator(mode="after")
    def _in_one_language_before_format_3(self) -> Self:
        if not self.languages:
            self.languages = {self.language: Sizes(**self.model_dump())}
        return self

    @property
    def has_graph(self) -> bool:
        return RELATIONS in self.annotations

    @property
    def modelled(self) -> list[str]:
        """The languages that get a model, the main one first."""
        return modelled_languages(self._reviews_by_language, self.language)

    @property
    def readable_share(self) -> float:
        """Of the reviews, those in a language that gets a model."""
        readable = sum(self._reviews_by_language.get(code, 0) for code in self.modelled)
        return readable / max(sum(self._reviews_by_language.values()), 1)

    @property
    def mix(self) -> str:
        """How many reviews are in each language, in words."""
        return describe_mix(self._reviews_by_language, self.modelled)

    @property
    def _reviews_by_language(self) -> dict[str, int]:
        return {code: sizes.reviews for code, sizes in self.languages.items()}


class Part(NamedTuple):
    """A domain's reviews in one language, from which one model learns."""

    domain: str
    language: str
    sizes: Sizes


class Corpus(BaseModel):
    """The state that one refresh left: its own tables, over those of the corpora it added to."""

    id: str
    domains: dict[str, DomainCounts]
    refresh: RefreshCounts
    term_similarity: Matrix = {}
    sentiment_similarity: Matrix = {}
    layers: dict[str, Layers] = {}
    """By table. Appends only raise values, so a row that is in several layers has its highest."""
    top_sizes: dict[str, int] = {}
    """The limit to which each of the top tables was cut."""
    last_removal: str | None = None
    """The newest refresh that removed a review. A model from before it may hold terms of one."""
    notes: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: Any) -> Any:
        if not isinstance(stored, dict) or "table_bytes" not in stored:
            return stored
        parsed = {"annotations": {RELATIONS: stored["parser"]}}
        return stored | {
            "layers": {name: {stored["id"]: size} for name, size in stored["table_bytes"].items()},
            "last_removal": stored["id"] if stored["refresh"]["removed"] else None,
            "domains": {name: domain | parsed for name, domain in stored["domains"].items()},
        }

    @property
    def main_languages(self) -> dict[str, str]:
        return {name: domain.language for name, domain in self.domains.items()}

    @property
    def parts(self) -> dict[str, Part]:
        """By the name of the model."""
        return {
            model_name(name, code, domain.language): Part(name, code, domain.languages[code])
            for name, domain in self.domains.items()
            for code in domain.modelled
        }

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
    user_themes: dict[str, list[GivenTheme]] = {}
    """For each domain. Under "" are those for a domain that has no entry."""
    only_given_themes: bool = False
    coded_sha256: str | None = None
    """Of the run's coded rows, if it has any."""
    solves: list[Solve] = []
    checks: dict[str, Check] = {}
    notes: list[str] = []
