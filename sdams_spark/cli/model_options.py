"""The flags that say how models are trained and applied."""

from sdams_spark.cli.options import SEED, flag, inputs, one_of, switch
from sdams_spark.settings.methods import Method
from sdams_spark.settings.score import Decision, OutputFormat

METHOD = flag("--method", "method", "By default, sdams-plus.", type=one_of(Method))
TRAINING = [
    METHOD,
    flag("--target", "target", "Train only this domain. Repeats.", multiple=True, metavar="DOMAIN"),
    inputs("check", "Labeled reviews on which accuracy must not drop."),
    SEED,
]
APPLYING = [
    switch("--use-global-model", "score.use_global_model", "For domains that have no model."),
    flag("--decision", "score.decision", "By default, balanced.", type=one_of(Decision)),
]
WRITING = [
    flag(
        "--output-format", "score.output_format", "By default, parquet.", type=one_of(OutputFormat)
    ),
    switch("--overwrite", "score.overwrite", "Replace the results in the output folder."),
    flag(
        "--top-terms", "score.top_terms", "Add each row's N strongest terms.", type=int, metavar="N"
    ),
]
