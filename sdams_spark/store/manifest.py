"""What a run records about itself. This is the stored format: new fields need defaults."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, model_validator

from sdams_spark.common.errors import InputError
from sdams_spark.model.names import model_name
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


class UserWord(BaseModel):
    """A row of `--words`. Without a domain, it holds in all of them, and so for a language."""

    term: str
    polarity: Literal["positive", "negative", "neutral"]
    domain: str | None = None
    language: str | None = None


class ModelRecord(BaseModel):
    """One model: its weights are in `runs/<id>/models/<32 digits of sha256>.parquet`."""

    sha256: str
    method: str
    trained_in: str
    terms: int
    features: Literal["phrases", "words", "tagged"]
    features_version: int = 1
    language: str = "en"
    is_for_its_language: bool = False
    """Whether it is kept from texts in other languages. Earlier releases' models read them all."""
    is_without_personal_terms: bool = False
    """Whether training left personal details out of its terms. Earlier releases kept them."""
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
    labels_used: int | None = None
    user_terms: list[tuple[str, int]] = []
    notes: list[str] = []
    judged: float = 0
    judged_positive: float = 0
    """How many of its domain's reviews it labels, and labels positive. Zero in earlier releases."""
    doubt: float = 0.15
    """How far its estimate of a positive share may be off. Earlier releases get the default."""
    left_out: dict[str, float] = {}
    """For each reason, the share of the domain's reviews that it did not learn from."""
    weaknesses: list[str] | None = None
    """Why it should not be relied on. None if nothing was checked."""
    is_at_chance: bool = False
    boilerplate: list[str] = []
    """The sentences that are left out of its domain's reviews."""
    themes_sha256: str | None = None
    """Of its themes, which are beside its weights as JSON. Earlier releases' models have none."""
    themes: list[str] = []
    """The names of those that are shown, the most criticised first."""
    new_themes: list[str] = []
    """Those among them that the run before did not have."""

    def masked(self) -> "ModelRecord":
        """For showing. One from an earlier release may list personal details."""
        from sdams_spark.privacy.masking import mask_term, mask_text

        def masked(terms: list[str]) -> list[str]:
            return [mask_term(term, self.language) for term in terms]

        lists = {"themes": masked(self.themes), "new_themes": masked(self.new_themes)}
        lists["boilerplate"] = [mask_text(each, self.language) for each in self.boilerplate]
        return self.model_copy(update=lists | {"top_terms": tuple(map(masked, self.top_terms))})

    @property
    def sources(self) -> str:
        """A sentence on the labeled domains that it learnt from, or nothing."""
        largest = sorted(self.source_shares.items(), key=lambda item: -item[1])
        listed = ", ".join(f"{name} {share:.0%}" for name, share in largest[:5])
        listed += f", and {len(largest) - 5} more" * (len(largest) > 5)
        if self.method == "sdams":
            return listed and f"Its sources count by their similarity to it: {listed}."
        return listed and f"All labels are pooled, alike for every domain. They are from {listed}."

    @property
    def verdict(self) -> str:
        """The same sentence wherever the model is shown."""
        if self.weaknesses is None:
            return "Not checked: train it again to learn whether it can be relied on."
        return f"Weak: {'; '.join(self.weaknesses)}." if self.weaknesses else "Can be relied on."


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
