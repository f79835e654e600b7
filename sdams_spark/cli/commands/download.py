from sdams_spark.cli.flags import command
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo
from sdams_spark.common.errors import SdamsError


@command()
def download(job: Job) -> None:
    """Fetch the sentence encoder that helps to learn themes. No other command downloads it.

    $ sdams download
    $ sdams download --set encoder.model=sentence-transformers/all-MiniLM-L12-v2
    """
    from sdams_spark.themes import encoder

    model = job.settings.encoder.model
    try:
        folder = encoder.download(model)
    except (OSError, ValueError) as error:
        raise SdamsError(f"'{model}' cannot be fetched from huggingface.co: {error}") from error
    echo(f"The encoder {model} is in {folder}.")
