"""The flags that say how models are trained and applied."""

import click

from sdams_spark.cli.flags.options import OVERWRITE, SEED, flag, inputs_flag, one_of, switch
from sdams_spark.settings.methods import METHODS
from sdams_spark.settings.sections import Decision, OutputFormat


class _Methods(click.Choice):
    """Asks the registry when the flag is read, not when this module is."""

    def __init__(self) -> None:
        self.choices, self.case_sensitive = METHODS.keys(), True  # type: ignore[assignment]


THEMES = flag("--themes", "themes", "Your own themes.", metavar="FILE.csv")
TEACHING = [
    THEMES,
    flag("--coded", "coded", "Reviews coded by theme. Repeats.", multiple=True, metavar="FILE"),
    switch("--only-given-themes", "only_given_themes", 'Count only your themes, and "Other".'),
]
TRAINING = [
    flag("--method", "method", f"By default, {next(iter(METHODS))}.", type=_Methods()),
    flag("--target", "target", "Train only this domain. Repeats.", multiple=True, metavar="DOMAIN"),
    flag("--words", "words", "Your own terms and their polarity.", metavar="FILE.csv"),
    *TEACHING,
    inputs_flag("check", "Labeled reviews on which accuracy must not drop."),
    SEED,
]
GLOBAL_MODEL = switch("--use-global-model", "score.use_global_model", "For domains with no model.")
APPLYING = [
    GLOBAL_MODEL,
    flag(
        "--second-opinion",
        "score.second_opinion",
        "A Hugging Face classifier that reads the doubtful rows.",
        metavar="MODEL",
    ),
    switch("--neutral", "score.neutral", "Label factual or evenly mixed text as neutral."),
    flag("--decision", "score.decision", "By default, balanced.", type=one_of(Decision)),
]
OUTPUT_FORMAT = flag(
    "--output-format", "score.output_format", "By default, parquet.", type=one_of(OutputFormat)
)
WRITING = [
    OUTPUT_FORMAT,
    OVERWRITE,
    flag(
        "--top-terms", "score.top_terms", "Add each row's N strongest terms.", type=int, metavar="N"
    ),
]
