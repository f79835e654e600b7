"""What a reader must know to trust a domain's figures: what was read, merged and left out."""

from collections.abc import Iterator

from sdams_spark.common.errors import listed
from sdams_spark.insights.findings import Findings
from sdams_spark.insights.page.setting import Setting
from sdams_spark.reviews.groups import BLANK, OTHERS
from sdams_spark.stats.counts import UNDATED
from sdams_spark.text.languages import load_language

_SHOWN_MERGES = 5


def doubt_about(findings: Findings, setting: Setting) -> str | None:
    """A sentence if the figures as a whole cannot be relied on."""
    reviews, unlabeled = findings.counts.rows.reviews.sum(), findings.gathered.unlabeled
    if unlabeled > reviews / 2:
        return f"The model could not judge {unlabeled:,} of the {reviews:,} reviews."
    commonest = next(filter(None, findings.gathered.languages))
    record = setting.models.stored(findings.domain, commonest).record
    return f"The model is {_in_a_sentence(record.verdict)}" if record.weaknesses else None


def warnings_about(findings: Findings, setting: Setting) -> Iterator[str]:
    """The notes that are logged too."""
    if doubt := doubt_about(findings, setting):
        yield doubt
    yield from _left_out(findings, setting)


def notes_about(findings: Findings, setting: Setting, viewed: int) -> Iterator[str]:
    """`viewed` is the number of groups that have a view of their own."""
    yield from _models(findings, setting)
    yield from _methods(findings)
    yield from _left_out(findings, setting)
    groups = setting.survey.domains[findings.domain].groups
    if named := [f"{name} (also {listed(others)})" for name, others in groups.merged.items()]:
        more = f"; and {len(named) - _SHOWN_MERGES:,} more" * (len(named) > _SHOWN_MERGES)
        shown = "; ".join(named[:_SHOWN_MERGES])
        yield f"Names that differ only in capitals or spaces are one group: {shown}{more}."
    if BLANK in groups.sizes:
        yield f"Reviews with nothing under {setting.options.by} are {BLANK}, which gets no place."
    if viewed < len(set(findings.counts.group)) and findings.counts.is_grouped:
        yield f"To keep this page small, {viewed:,} groups can be opened. The tables have them all."
    if copies := (findings.counts.rows.reviews - findings.counts.distinct.reviews).sum():
        yield (
            f"Rows that repeat another review of their group and period: {copies:,}. They count in "
            "the figures, but never make a change or a gap seem surer."
        )
    for counts in setting.survey.inputs:
        if counts.domain in (None, findings.domain) and counts.set_aside:
            reasons = ", ".join(f"{count:,} ({why})" for why, count in counts.set_aside.items())
            yield f"Set aside from an input of {counts.rows:,} rows: {reasons}."


def _models(findings: Findings, setting: Setting) -> Iterator[str]:
    models, languages = setting.models, findings.gathered.languages
    if not models.run:
        yield "Made by sdams, which learned its model and themes from the text of these reviews."
    elif setting.is_stored:
        yield f"Made by sdams, with the model and themes of run {models.run}."
    else:
        yield f"Made by sdams, with the model of run {models.run} and themes found for this page."
    for code in filter(None, languages):
        record = models.stored(findings.domain, code).record
        count = "All" if len(languages) == 1 else f"{languages[code]:,} of"
        verdict = f" That model {'is ' * bool(record.weaknesses)}{_in_a_sentence(record.verdict)}"
        has_verdict = record.weaknesses is not None
        yield f"{count} the reviews were read as {load_language(code).name}.{verdict * has_verdict}"


def _methods(findings: Findings) -> Iterator[str]:
    rated, reviews = int(findings.gathered.outcomes[:, 0].sum()), findings.counts.rows.reviews.sum()
    if rated == reviews:
        yield "Positive shares come from the ratings. A middling one is not positive."
    elif rated:
        yield (
            f"Positive shares come from the {rated:,} ratings, and for the other reviews from the "
            "model, corrected by those ratings. A middling rating is not positive."
        )
    else:
        yield (
            "No ratings were used. The range of a positive share allows for the model's own error, "
            "which is much the same in every group and period, so two shares can differ clearly "
            "although their ranges overlap."
        )
    yield (
        "A review counts once under each theme that it praises, and once under each that it "
        "complains of. Themes are matched by their words, so they miss what is only implied."
    )
    basis = "the tone of what they say apart from all themes, so no complaint proves its own cost"
    yield (
        "Points to gain compare the reviews that make a complaint with like reviews that do not, "
        f"by {'their ratings' if findings.has_ratings else basis}. Where the evidence is thin, a "
        "complaint is given about the usual cost. Its cost is taken to be the same in every group "
        "and period, and the points of different themes do not simply add up."
    )
    if len(findings.counts.periods) > 1:
        yield (
            "A change is told only if it goes beyond the usual variation between periods, allowing "
            "for how many were looked for."
        )


def _left_out(findings: Findings, setting: Setting) -> Iterator[str]:
    counts, gathered = findings.counts, findings.gathered
    undated = counts.rows.reviews[counts.period == UNDATED].sum()
    if foreign := gathered.languages.get("", 0):
        yield f"Reviews in a language that has no model, whose text is not counted: {foreign:,}."
    if silent := gathered.unlabeled - foreign:
        yield f"Reviews in which the model finds nothing to judge: {silent:,}."
    if not counts.themes:
        yield "No themes were found in so little text. Name your own with --themes."
    if len(findings.themes) < len(counts.themes):
        yield f"Only the {len(findings.themes):,} commonest themes are shown (insights.max_topics)."
    if setting.options.date_column and undated:
        yield f"Reviews with no readable date count only in the totals: {undated:,}."
    if OTHERS in counts.groups:
        yield (
            f"The {len(counts.groups) - 1:,} largest groups are named, and the rest are counted "
            f"together as {OTHERS}."
        )


def _in_a_sentence(verdict: str) -> str:
    return verdict[:1].lower() + verdict[1:]
