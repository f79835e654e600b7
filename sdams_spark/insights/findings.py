"""What one domain's sums and sample show. The tables and the page both tell this. No Spark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.alerts.alert import Alert
from sdams_spark.insights.names import CommonWording, numbered
from sdams_spark.insights.plan import Plan
from sdams_spark.insights.ratings import POSITIVE_SHARE, Measure, Ratings
from sdams_spark.insights.scan import TALLIES
from sdams_spark.privacy.masking import mask_term
from sdams_spark.reading.mentions import shown_themes
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.stats.changes import Change, find_changes
from sdams_spark.stats.counts import COMPLAINT, MENTION, PRAISE, Counts, Tallies
from sdams_spark.stats.groups import Standing, standings
from sdams_spark.stats.impact import Costs, costs_from_text, estimate_costs, shrunk
from sdams_spark.stats.shares import ModelError
from sdams_spark.text.copies import campaigns
from sdams_spark.text.terms.scanner import Scanner
from sdams_spark.themes.accuracy import Accuracy, CodedSample
from sdams_spark.themes.model import OTHER, Theme

NO_THEME = "(no theme)"
_MIN_RATED, _MOSTLY_RATED, _PLAIN_CLAUSE = 100, 0.9, 0.3
_COMPARED_CHARS, _HASHED_TERMS, _MOST_CAMPAIGNS, _MOSTLY_IN_A_GROUP = 500, 1_000_003, 5, 0.8
_LEAST_SHARES = {"group": 0.02, "period": 0.1}
"""A campaign is at least so much of one group or of one period. Stock phrases are spread thin."""


class Campaign(NamedTuple):
    """Many near copies of one text, which would pass for many people's opinions."""

    rows: NDArray
    """Its reviews in the sample."""
    reviews: int
    is_exact: bool
    """Whether the sample has all of them. If not, `reviews` is an estimate."""
    group: int | None
    """The one that most of them are in."""


@dataclass(frozen=True)
class Context:
    """What all domains' findings were made from."""

    survey: Survey
    ratings: Ratings
    models: RunModels
    settings: Settings
    is_stored: bool
    """Whether the themes are a store's, and not found for this call alone."""
    alerts: Sequence[Alert]
    coded: Mapping[str, CodedSample]
    """For the domains that have random coded rows."""


@dataclass(frozen=True)
class Findings:
    context: Context
    plan: Plan
    counts: Counts
    tallies: pd.DataFrame
    """For each cell: `TALLIES`, the reviews in each language, and those that are `distinct`."""
    said: NDArray
    """(cells, subjects, 3): the reviews that praise each, complain of it, and mention it."""
    sample: pa.Table
    """In the order of its draws."""

    @classmethod
    def of(cls, sums: pa.Table, plan: Plan, context: Context) -> "Findings":
        """From the domain's rows of what `scan` gives."""
        streams, sums = sums["sample"].drop_null(), sums.filter(pc.field("sample").is_null())
        sample = pa.concat_tables(pa.ipc.open_stream(s.as_buffer()).read_all() for s in streams)
        cells, rows = np.unique(sums["cell"], return_inverse=True)
        names, subjects = [*TALLIES, *plan.languages], len(plan.subjects)
        places, shape = (rows, sums["fact"].to_numpy()), (len(cells), len(names) + 3 * subjects)

        def spread(kind: str) -> tuple[pd.DataFrame, NDArray]:
            facts = sparse.csr_array((sums[kind].to_numpy(), places), shape)
            tallies = pd.DataFrame(facts[:, : len(names)].toarray(), columns=names)
            said = facts[:, len(names) :].astype("i4").toarray().reshape(-1, subjects, 3)
            return tallies.astype({name: int for name in names if name != "outcome"}), said

        def as_tallies(tallies: pd.DataFrame, said: NDArray, verdicts: list[str]) -> Tallies:
            columns = tallies[["reviews", *verdicts]].to_numpy().T
            return Tallies._make([*columns, said[:, : len(plan.themes), :MENTION]])

        (tallies, said), (distinct, distinct_said) = spread("rows"), spread("distinct")
        shown = tested = ["judged", "positive"]
        if tallies["rated"].sum() < _MOSTLY_RATED * tallies["reviews"].sum():
            # Test the model's labels alone, or groups with more ratings would seem to do better.
            tested = ["labeled", "labeled_positive"]
        group, period = np.divmod(cells, len(plan.periods) + 1)
        both = as_tallies(tallies, said, shown), as_tallies(distinct, distinct_said, tested)
        counts = Counts(plan.groups, plan.periods, plan.themes, group, period - 1, *both)
        tallies["distinct"] = distinct["reviews"]
        return cls(context, plan, counts, tallies, said, sample.sort_by("draw"))

    def total(self, tally: str) -> int:
        return int(self.tallies[tally].sum())

    @cached_property
    def themes(self) -> NDArray:
        """The numbers of the themes that are shown, the commonest first."""
        mentions = self.said[:, : len(self.plan.themes), MENTION].sum(axis=0)
        return np.argsort(-mentions, kind="stable")[: self.context.settings.insights.max_topics]

    @cached_property
    def described(self) -> list[Theme]:
        return shown_themes(self.context.models, self.plan.domain)

    @cached_property
    def wording(self) -> CommonWording:
        return CommonWording(self.sample, self.described, self.plan.languages)

    def shown_as(self, phrase: str, with_quotes: bool) -> str:
        """A name or phrase. Unless it is the user's own, it came from reviews, and is made safe."""
        given = (name for t in self.described if t.is_given for name in (t.name, t.parent))
        if phrase in {OTHER, NO_THEME, *given}:
            return phrase
        phrase = phrase if with_quotes else self.wording.name(phrase)
        is_unmasked = self.context.settings.show_personal_data
        return phrase if is_unmasked else mask_term(phrase, self.plan.languages[0])

    def names(self, with_quotes: bool) -> list[str]:
        """For each of the plan's subjects. A heading may share a theme's name."""
        kinds = [*self.plan.themes, NO_THEME, *self.plan.others], self.plan.headings
        return [n for own in kinds for n in numbered(self.shown_as(x, with_quotes) for x in own)]

    @property
    def has_quotes(self) -> bool:
        return self.context.settings.insights.quotes

    @cached_property
    def shown_names(self) -> NDArray:
        return np.array(self.names(self.has_quotes), object)

    @cached_property
    def accuracies(self) -> list[Accuracy | None]:
        """For each theme, in the whole domain."""
        coded = self.context.coded.get(self.plan.domain)
        shares = self.said[:, :, MENTION].sum(axis=0) / self.total("reviews")
        named = zip(self.plan.themes, shares, strict=False)
        return [coded.theme(name, share) if coded else None for name, share in named]

    @cached_property
    def languages(self) -> dict[str, int]:
        """The reviews that each language's model read, the commonest first."""
        sizes = self.tallies[self.plan.languages].sum().sort_values(ascending=False)
        return sizes[sizes > 0].to_dict()

    @cached_property
    def model_error(self) -> ModelError:
        models = self.context.models.languages(self.plan.domain)
        return ModelError.of([models[c].record for c in self.languages], [*self.languages.values()])

    @cached_property
    def changes(self) -> list[Change]:
        found = find_changes(self.counts)
        return [each for each in found if each.theme is None or each.theme in self.themes]

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.counts) if self.counts.is_grouped else []

    @cached_property
    def campaigns(self) -> list[Campaign]:
        """The largest first."""
        sample, spec = self.sample, self.context.models.lexicon(self.plan.domain).spec
        starts = pc.utf8_slice_codeunits(sample["text"].combine_chunks(), 0, _COMPARED_CHARS)
        terms = [
            sparse.csr_array((data, keys % _HASHED_TERMS, ends), (len(ends) - 1, _HASHED_TERMS))
            for data, keys, ends, _ in Scanner(spec).rows(starts)
        ]
        reviews = sample.select(["group", "period"]).to_pandas()
        reviews["family"] = campaigns(sparse.vstack(terms, format="csr"))
        reviews["weight"] = pc.divide(1, sample["chance"]).to_numpy()
        sizes = {key: reviews.groupby(key)["weight"].sum() for key in _LEAST_SHARES}
        found = []
        for _, own in reviews[reviews["family"] >= 0].groupby("family"):
            parts = {key: own.groupby(key)["weight"].sum() for key in sizes}
            if any((parts[key] / sizes[key]).max() >= _LEAST_SHARES[key] for key in sizes):
                size, groups = own["weight"].sum(), parts["group"]
                group = int(groups.idxmax()) if groups.max() >= _MOSTLY_IN_A_GROUP * size else None
                found.append(Campaign(own.index.to_numpy(), round(size), size == len(own), group))
        return sorted(found, key=lambda each: -each.reviews)[:_MOST_CAMPAIGNS]

    @cached_property
    def marks(self) -> pd.DataFrame:
        """The mentions of the sample's reviews, each with its review's `row`."""
        marks = self.sample["marks"].combine_chunks()
        flat = pa.Table.from_struct_array(marks.flatten()).to_pandas()
        sides = np.select([flat["side"] > 0, flat["side"] < 0], [PRAISE, COMPLAINT], MENTION)
        is_plain = flat["own"] * flat["side"] > _PLAIN_CLAUSE
        return flat.assign(row=pc.list_parent_indices(marks), side=sides, is_plain=is_plain)

    @property
    def has_ratings(self) -> bool:
        """Whether enough reviews have ratings to measure impact by them."""
        return self.total("rated") >= min(_MIN_RATED, _MOSTLY_RATED * self.total("reviews"))

    @property
    def measure(self) -> Measure:
        return self.context.ratings.measure if self.has_ratings else POSITIVE_SHARE

    def room(self, sums: pd.Series) -> float:
        """What reviews with these tallies have left to gain, in the measure's units."""
        is_share = self.measure == POSITIVE_SHARE
        part, whole = ("positive", "judged") if is_share else ("outcome", "rated")
        return self.measure.width * (1 - sums[part] / max(sums[whole], 1))

    @cached_property
    def costs(self) -> Costs:
        """What a complaint about each theme costs, from a random sample without its copies."""
        needed = ["key", "draw", "group", "outcome", "rest", "label"]
        reviews = self.sample.select(needed).to_pandas()
        marks = self.marks[self.marks["theme"] < len(self.plan.themes)]
        if not self.has_ratings:  # Count only complaints that are so by their own words.
            marks = marks[marks["is_plain"]]
        said = np.zeros((len(reviews), len(self.plan.themes), 3), bool)
        said[marks["row"], marks["theme"], marks["side"]] = True
        chance = self.plan.sampled_if_rated if self.has_ratings else self.plan.sampled
        kept = reviews[reviews["draw"] < chance].drop_duplicates("key")
        said, own = said[kept.index], {name: kept[name].to_numpy() for name in kept}
        if self.has_ratings:
            costs = estimate_costs(said, own["group"], own["outcome"])
        else:
            costs = costs_from_text(said, own["group"], own["rest"], own["label"])
        return Costs(*(each * self.measure.width for each in shrunk(costs)))
