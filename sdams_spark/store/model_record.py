"""What a run records about a model. This is the stored format: new fields need defaults."""

from typing import Literal

from pydantic import BaseModel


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
