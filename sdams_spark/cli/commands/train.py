from sdams_spark.cli.flags.models import TRAINING
from sdams_spark.cli.flags.options import STORE, command
from sdams_spark.cli.flags.reading import READING
from sdams_spark.cli.job import Job
from sdams_spark.cli.publishing import PUBLISHING, publish_and_tell


@command(STORE, *TRAINING, *PUBLISHING, *READING)
def train(job: Job) -> None:
    """Train models on the stored reviews.

    \b
    Example:
      sdams train --store store --method sdams --target hotels
    """
    publish_and_tell(job, "train")
