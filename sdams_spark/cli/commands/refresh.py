from sdams_spark.cli.flags.options import STORE, command
from sdams_spark.cli.flags.reading import READING
from sdams_spark.cli.job import Job
from sdams_spark.cli.publishing import CORPUS, PUBLISHING, publish_and_tell


@command(STORE, *CORPUS, *PUBLISHING, *READING)
def refresh(job: Job) -> None:
    """Update the stored reviews, and keep the live models.

    \b
    Example:
      sdams refresh --store store --append --unlabeled hotels=reviews/dt=2026-01-01
    """
    publish_and_tell(job, "refresh")
