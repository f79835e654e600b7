"""The commands that show what a run's models hold, and measure them."""

from collections.abc import Iterator
from dataclasses import asdict, astuple, replace
from typing import TYPE_CHECKING, Any

import click

from sdams_spark.cli.flags import APPLYING, JSON, LANGUAGE, READING, command, option
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo, echo_json, echo_table
from sdams_spark.common.progress import log
from sdams_spark.settings.inputs import domain_name

if TYPE_CHECKING:
    from sdams_spark.scoring.evaluate import Evaluation

_PREDICTED = ("negative", "positive", "neutral", "no_label")
_LIVE = "store run show_personal_data"


@command(_LIVE, "domain", click.Argument(["text"]), JSON, LANGUAGE, APPLYING)
def explain(job: Job, text: str, json: bool) -> None:
    """Show what each term adds to a text's score, and where its weight came from.

    $ sdams explain --store store --domain hotels "A quiet room, but not very clean."
    """
    domain, models = job.required("domain"), job.models.in_language(job.settings.read.language)
    explanation, (sentiment,) = models.explain(domain, text), models.score(domain, [text])
    assert sentiment is not None
    if not job.settings.show_personal_data:
        from sdams_spark.privacy.masking import mask_from

        names = mask_from(text, [each.term for each in explanation.terms], models.language)
        terms = zip(explanation.terms, names, strict=True)
        explanation = replace(explanation, terms=[replace(each, term=name) for each, name in terms])
    if json:
        echo_json(asdict(sentiment) | asdict(explanation))
        return
    echo(
        f"{sentiment.label or 'no label (unknown terms or language)'}: "
        f"score {sentiment.score:+.4f}, "
        f"probability of positive {sentiment.probability:.3f}\n"
    )
    rows = [
        [f"{term} (yours)" if from_user else term, *map("{:+.4f}".format, values)]
        for term, *values, from_user in map(astuple, explanation.terms)
    ]
    if explanation.intercept:
        rows.append(["(intercept)", f"{explanation.intercept:+.4f}"])
    rows.append(["(total)", f"{explanation.score:+.4f}"])
    echo_table(rows, ["term", "contribution", "general", "other domains", "own text and labels"])


@command(
    click.Argument(["what"], type=click.Choice(["themes", "lexicon", "graph"])),
    option("output", "The CSV file to write.", "FILE.csv"),
    f"{_LIVE} domain overwrite score.use_global_model",
    LANGUAGE,
)
def export(job: Job, what: str) -> None:
    """Write a domain's themes, its term weights or its sentiment graph as CSV.

    $ sdams export themes --store store --domain hotels --output themes.csv
    $ sdams export lexicon --store store --domain hotels --output lexicon.csv
    """
    from sdams_spark.store.exports import graph_tables, masked_graph, masked_lexicon
    from sdams_spark.tables.spreadsheets import as_csv
    from sdams_spark.themes.theme_file import exported_themes, masked

    domain, output = domain_name(job.required("domain")), job.output_file()
    language, is_shown = job.settings.read.language, job.settings.show_personal_data
    if what == "themes":
        lists = [each if is_shown else masked(each) for each in job.models.theme_lists(domain)]
        tables = iter([exported_themes(domain, lists)])
    elif what == "lexicon":
        table = job.models.lexicon_table(domain, language)
        models = job.models.languages(domain)
        records = [each.record for code, each in models.items() if language in (None, code)]
        tables = iter([table if is_shown else masked_lexicon(table, records, job.store)])
    else:
        tables = graph_tables(job.store, job.manifest.corpus, domain)
        tables = tables if is_shown else map(masked_graph, tables)
    sizes: list[int] = []

    def chunks() -> Iterator[bytes]:
        for table in tables:
            yield as_csv(table, for_excel=what == "themes", header=not sizes)
            sizes.append(len(table))

    output.write(chunks())
    echo(f"Wrote {sum(sizes):,} rows to {job.settings.output}.")


@command(_LIVE, option("output", "The page to write.", "FILE.html"), "overwrite")
def report(job: Job) -> None:
    """Write a self-contained HTML page about a run.

    $ sdams report --store store --output report.html
    """
    from sdams_spark.corpus.reviews import StoredReviews
    from sdams_spark.corpus.samples import collect_domains, sample_sizes
    from sdams_spark.report.page import render_report
    from sdams_spark.report.words import SAMPLED_REVIEWS

    corpus, output = job.manifest.corpus, job.output_file()
    caps = {"max_labeled": SAMPLED_REVIEWS, "max_unlabeled": SAMPLED_REVIEWS}
    sizes, _ = sample_sizes(corpus, job.settings.limits.model_copy(update=caps), corpus.domains)
    reviews = StoredReviews(job.warehouse, corpus)
    samples = collect_domains(reviews, sizes, job.settings.seed)
    page = render_report(job.store, job.manifest, samples, job.settings.show_personal_data)
    output.write(page.encode())
    echo(f"Wrote {job.settings.output}.")


@command("store run input show_personal_data", JSON, APPLYING, *READING)
def evaluate(job: Job, json: bool) -> None:
    """Measure the models on labeled reviews. With --neutral, on three classes.

    $ sdams evaluate --store store --input hotels=rated.csv
    """
    models = job.input_models()
    job.start_spark_while_importing("scoring.evaluate")
    from sdams_spark.scoring import evaluate

    reviews = evaluate.labeled_reviews(job.readings(labeled=True), job.settings.score.neutral)
    results = evaluate.evaluate(reviews, models, job.settings.seed, job.shown)
    seen = evaluate.seen_in_training(reviews, job.warehouse, job.manifest, models)
    for domain, (labeled, unlabeled) in seen.items():
        log.warning(
            f"Warning: {labeled + unlabeled:,} of the reviews of {domain!r} were in the training "
            f"data, {labeled:,} of them with a label"
            + (", so these figures are too high." if labeled else ".")
        )
    if json:
        domains = {name: _as_json(each, sum(seen.get(name, ()))) for name, each in results.items()}
        echo_json({"run": models.run, "domains": domains})
    else:
        for domain, result in results.items():
            _tell(domain, result, job.settings.score.neutral)


def _as_json(result: "Evaluation", in_training: int) -> dict[str, Any]:
    metrics, rows = result.metrics, zip(_PREDICTED, result.metrics.table.tolist(), strict=False)
    return {
        "reviews": metrics.reviews,
        **{name: each and each._asdict() for name, each in metrics.estimates.items()},
        "confusion": metrics.confusion,
        "classes": {name: dict(zip(_PREDICTED, ns, strict=True)) for name, ns in rows if any(ns)},
        "no_label": metrics.no_label,
        "no_label_share": metrics.no_label / metrics.reviews,
        "recall": metrics.recall,
        "majority_baseline": metrics.majority_baseline,
        "calibration_error": metrics.calibration_error,
        "calibration": [band._asdict() for band in metrics.calibration],
        "mistakes": [mistake._asdict() for mistake in result.mistakes],
        "in_training": in_training,
    }


def _tell(domain: str, result: "Evaluation", neutral: bool) -> None:
    metrics, mistakes = result
    echo(f"{domain}: {metrics.reviews:,} labeled reviews\n")
    rows = [
        [name.replace("_", " "), f"{each.value:.4f}", f"{each.low:.4f} to {each.high:.4f}"]
        if each
        else [name.replace("_", " "), "-", "needs both classes"]
        for name, each in metrics.estimates.items()
    ]
    echo_table(rows, ["measure", "value", "95% interval"])
    echo(
        f"\nAlways naming the commonest class has an accuracy of {metrics.majority_baseline:.4f}."
        f"\n{metrics.no_label:,} reviews ({metrics.no_label / metrics.reviews:.1%}) got no label, "
        "as the model knows none of their terms, or not their language. They count as wrong.\n"
    )

    shown = [0, 2, 1] if neutral else [0, 1]
    rows = [
        [f"actually {name}", *map("{:,}".format, metrics.table[at, [*shown, -1]]), f"{recall:.4f}"]
        for at in shown
        if (recall := metrics.recall.get(name := _PREDICTED[at])) is not None
    ]
    predicted = [f"predicted {_PREDICTED[at]}" for at in shown]
    echo_table(rows, ["confusion matrix", *predicted, "no label", "recall"])

    echo(f"\nThe probabilities are off by {metrics.calibration_error:.3f} on average:\n")
    rows = [[f"{p:.2f}", f"{share:.2f}", f"{n:,}"] for n, p, share in metrics.calibration]
    echo_table(rows, ["mean probability", "share that is positive", "reviews"])
    if mistakes:
        echo()
        rows = [[actual, f"{probability:.3f}", text] for text, actual, probability in mistakes]
        echo_table(rows, ["actually", "probability", "confident mistakes"])
    echo()
