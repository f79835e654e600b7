from dataclasses import asdict, astuple, replace
from json import dumps
from typing import TYPE_CHECKING

import click

from sdams_spark.cli.display.terminal import echo, echo_table
from sdams_spark.cli.flags.models import APPLYING
from sdams_spark.cli.flags.options import (
    DOMAIN,
    JSON,
    RUN,
    SHOW_PERSONAL_DATA,
    STORE,
    argument,
    command,
)
from sdams_spark.cli.flags.reading import LANGUAGE
from sdams_spark.cli.job import Job

if TYPE_CHECKING:
    from sdams_spark.model.lexicon import Explanation
    from sdams_spark.serving.run_models import Sentiment


@command(STORE, RUN, DOMAIN, argument("text"), JSON, SHOW_PERSONAL_DATA, LANGUAGE, *APPLYING)
def explain(job: Job, text: str, json: bool) -> None:
    """Show what each term adds to a text's score, and where its weight came from.

    \b
    Example:
      sdams explain --store store --domain hotels "A quiet room, but not very clean."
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
        click.echo(dumps(asdict(sentiment) | asdict(explanation), indent=2))
    else:
        _tell(sentiment, explanation)


def _tell(sentiment: "Sentiment", explanation: "Explanation") -> None:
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
