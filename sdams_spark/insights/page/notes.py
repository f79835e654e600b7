"""What a reader must know to trust a domain's figures: what was read, merged and left out."""

from collections.abc import Iterator

from sdams_spark.common.errors import listed
from sdams_spark.insights.findings import Findings
from sdams_spark.privacy.masking import mask_text
from sdams_spark.reviews.groups import BLANK, OTHERS
from sdams_spark.stats.counts import UNDATED
from sdams_spark.text.languages import load_language

_SHOWN_MERGES, _FEWEST_COMPARED, _CONTRARY = 5, 50, -0.15


def doubt_about(findings: Findings) -> str | None:
    """A sentence if the figures as a whole cannot be relied on."""
    reviews = findings.total("reviews")
    if (unlabeled := reviews - findings.total("labeled")) > reviews / 2:
        return f"The model could not judge {unlabeled:,} of the {reviews:,} reviews."
    both = findings.sample.select(["label", "rating"]).to_pandas()
    if both.corr(min_periods=_FEWEST_COMPARED).loc["label", "rating"] < _CONTRARY:
        return (
            "The ratings go against what the reviews say. If a low one is the best, name the "
            "values with --positive and --negative; or give --no-ratings."
        )
    model = findings.context.models.stored(findings.plan.domain, next(iter(findings.languages)))
    weaknesses = "; ".join(model.record.weaknesses or ())
    return f"The model is weak: {weaknesses}." if weaknesses else None


def warnings_about(findings: Findings) -> Iterator[str]:
    """What is logged too."""
    if doubt := doubt_about(findings):
        yield doubt
    for campaign in findings.campaigns:
        where = "" if campaign.group is None else findings.plan.groups[campaign.group]
        size = f"{'' if campaign.is_exact else 'About '}{campaign.reviews:,}"
        yield f"{size} reviews{where and f' at {where}'} are near copies of one text."
    yield from _left_out(findings)


def notes_about(findings: Findings, viewed: int) -> Iterator[str]:
    """`viewed` is the number of groups that have a view of their own."""
    context, counts = findings.context, findings.counts
    yield from _models(findings)
    yield from _methods(findings)
    yield from _left_out(findings)
    groups = context.survey.domains[findings.plan.domain].groups
    if named := [f"{name} (also {listed(others)})" for name, others in groups.merged.items()]:
        more = f"; and {len(named) - _SHOWN_MERGES:,} more" * (len(named) > _SHOWN_MERGES)
        shown = "; ".join(named[:_SHOWN_MERGES])
        yield f"Names that differ only in capitals or spaces are one group: {shown}{more}."
    if BLANK in groups.sizes:
        by = context.settings.insights.by
        yield f"Reviews with nothing under {by} are {BLANK}, which gets no place."
    if viewed < len(set(counts.group)) and counts.is_grouped:
        yield f"To keep this page small, {viewed:,} groups can be opened. The tables have them all."
    if copies := findings.total("reviews") - findings.total("distinct"):
        yield (
            f"Rows that repeat another review of their group and period: {copies:,}. They count in "
            "the figures, but never make a change or a gap seem surer."
        )
    for read in context.survey.inputs:
        if read.domain in (None, findings.plan.domain) and read.set_aside:
            reasons = ", ".join(f"{count:,} ({why})" for why, count in read.set_aside.items())
            yield f"Set aside from an input of {read.rows:,} rows: {reasons}."


def _models(findings: Findings) -> Iterator[str]:
    models = findings.context.models
    if not models.run:
        yield "Made by sdams, which learned its model and themes from the text of these reviews."
    elif findings.context.is_stored:
        yield f"Made by sdams, with the model and themes of run {models.run}."
    else:
        yield f"Made by sdams, with the model of run {models.run} and themes found for this page."
    for code, reviews in findings.languages.items():
        count = "All" if reviews == findings.total("reviews") else f"{reviews:,} of"
        weaknesses = "; ".join(models.stored(findings.plan.domain, code).record.weaknesses or ())
        caveat = weaknesses and f" That model is weak: {weaknesses}."
        yield f"{count} the reviews were read as {load_language(code).name}.{caveat}"


def _methods(findings: Findings) -> Iterator[str]:
    rated, columns = findings.total("rated"), listed(findings.context.ratings.columns)
    if rated:
        yield (
            f"A review is positive by its rating in {columns}; a middling one is not positive. "
            "--no-ratings would go by the text alone."
        )
    if rated < findings.total("judged"):
        yield (
            "A review with no rating is positive if the model says so. The model's count leans "
            "towards a half, and the range allows for that. Its error is much the same in every "
            "group and period, so two shares can differ clearly although their ranges overlap."
        )
    yield (
        "A review counts once under each theme that it praises, and once under each that it "
        "complains of. Themes are matched by their words, so they miss what is only implied."
    )
    if findings.plan.domain not in findings.context.coded:
        yield (
            "No coded rows were given, so the themes' accuracy is unchecked. To measure it, draw a "
            "sheet with sdams sample, fill in some rows, and give it to --coded."
        )
    basis = "the tone of what they say apart from all themes, so no complaint proves its own cost"
    yield (
        "Points to gain compare the reviews that make a complaint with like reviews that do not, "
        f"by {'their ratings' if findings.has_ratings else basis}. Where the evidence is thin, a "
        "complaint is given about the usual cost. Its cost is taken to be the same in every group "
        "and period, but the points never add up to more than there is to gain."
    )
    if len(findings.plan.periods) > 1:
        yield (
            "A change is told only if it goes beyond the usual variation between periods, allowing "
            "for how many were looked for."
        )


def _left_out(findings: Findings) -> Iterator[str]:
    context, counts, plan = findings.context, findings.counts, findings.plan
    read = sum(findings.languages.values())
    if context.ratings.why_unused:
        yield f"Ratings were left unread. {context.ratings.why_unused}"
    if foreign := findings.total("reviews") - read:
        yield f"Reviews in a language that has no model, whose text is not counted: {foreign:,}."
    if silent := read - findings.total("labeled"):
        yield f"Reviews in which the model finds nothing to judge: {silent:,}."
    for sentence in context.models.boilerplate(plan.domain):
        yield f"Not read, as many reviews repeat it: {mask_text(sentence)}"
    if not plan.themes:
        yield "No themes were found in so little text. Name your own with --themes."
    if len(findings.themes) < len(plan.themes):
        yield f"Only the {len(findings.themes):,} commonest themes are shown (insights.max_topics)."
    if stray := sum(context.survey.domains[plan.domain].days[day] for day in plan.stray_days):
        yield (
            f"Reviews with a date far from all the rest, such as {plan.stray_days[-1]}, count only "
            f"in the totals: {stray:,}."
        )
    undated = counts.rows.reviews[counts.period == UNDATED].sum() - stray
    if context.settings.insights.date_column and undated > 0:
        yield f"Reviews with no readable date count only in the totals: {undated:,}."
    if OTHERS in plan.groups:
        yield (
            f"The {len(plan.groups) - 1:,} largest groups are named, and the rest are counted "
            f"together as {OTHERS}."
        )
