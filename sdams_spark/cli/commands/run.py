from sdams_spark.cli.flags.models import TRAINING
from sdams_spark.cli.flags.options import SHOW_PERSONAL_DATA, STORE, command
from sdams_spark.cli.flags.reading import READING
from sdams_spark.cli.job import Job
from sdams_spark.cli.publishing import CORPUS, PUBLISHING, publish_and_tell


@command(STORE, *CORPUS, *TRAINING, *PUBLISHING, SHOW_PERSONAL_DATA, *READING)
def run(job: Job) -> None:
    """Refresh, train and write the report, then publish once.

    \b
    Example:
      sdams run --store store --labeled books=books.csv --unlabeled hotels=hotels.jsonl
    """
    publish_and_tell(job, "run")
