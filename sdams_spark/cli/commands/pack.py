import sys
from functools import partial, reduce
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from sdams_spark.cli.flags import command, option
from sdams_spark.cli.job import Job
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.parse.model_files import locate_model

# The cluster has its own Spark and Java. An editable install points into the checkout, which
# executors do not have; submit.sh ships the package itself.
_LEFT_OUT = (
    "lib/jvm/*",
    "include/*",
    "*/site-packages/pyspark/*",
    "*/site-packages/*sdams_spark*.pth",
    *(f"*/site-packages/{tool}/*" for tool in ("playwright", "mypy", "mypyc", "cvxpy", "scs")),
    *("*/site-packages/*/tests/*", "*/site-packages/pip/*", "share/terminfo/*", "*.jsa"),
    "bin/ruff",
    "*.a",
)


@command(option("output", "The archive to write.", "FILE.tar.gz"), "overwrite")
def pack(job: Job) -> None:
    """Pack this conda environment, with the spaCy model, for spark-submit's --archives.

    $ sdams pack --output environment.tar.gz
    """
    output, model, prefix = job.required("output"), job.settings.parse.model, Path(sys.prefix)
    file = job.output_file()
    if not (prefix / "conda-meta").is_dir():
        raise InputError(
            f"'{prefix}' is not a conda environment, and only those can be packed with their "
            "Python. Make one with `make setup`, or see docs/clusters.md."
        )
    if not locate_model(model).resolve().is_relative_to(prefix.resolve()):
        raise InputError(
            f"The spaCy pipeline '{model}' is not installed in '{prefix}'. Install it there."
        )
    try:
        import conda_pack
    except ImportError as error:
        raise InputError("Packing needs conda-pack: `python -m pip install conda-pack`.") from error

    from sdams_spark.themes.encoder import files_to_pack

    encoder = files_to_pack(name := job.settings.encoder.model)
    if not encoder and name != "none":
        log.warning("The encoder '%s' is left out. `sdams download` fetches it.", name)
    log.info("Packing %s", prefix)
    try:
        environment = conda_pack.CondaEnv.from_prefix(
            str(prefix), ignore_editable_packages=True, ignore_missing_files=True
        )
        environment = reduce(conda_pack.CondaEnv.exclude, _LEFT_OUT, environment)
        environment.files += [
            conda_pack.File(str(f.resolve()), str(at)) for at, f in encoder.items()
        ]
        with TemporaryDirectory() as folder:
            packed = Path(folder, Path(output).name)
            environment.pack(str(packed), compress_level=1, n_threads=-1)
            with packed.open("rb") as archive:
                file.write(iter(partial(archive.read, 2**24), b""))
    except (conda_pack.CondaPackException, OSError) as error:
        raise InputError(f"'{output}' cannot be packed: {error}") from error
    click.echo(
        f"Wrote {output}. Submit with:\n  --archives {output}#environment "
        "--conf spark.pyspark.python=./environment/bin/python"
    )
