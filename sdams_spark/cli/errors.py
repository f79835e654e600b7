"""Turns whatever went wrong into one sentence and an exit code."""

import re
from urllib.parse import unquote

from sdams_spark.common.errors import InputError, SdamsError

_KNOWN = {
    "No space left on device|Disk quota exceeded|File too large": (
        "The disk is full, and nothing was published. Free some space, as with `sdams clean`, "
        "and run the job again."
    ),
    "OutOfMemoryError|MemoryError": (
        "The job ran out of memory. Give Spark more, as in --set spark.driver.memory=8g "
        "or with spark-submit's options, or lower the settings under [limits]."
    ),
}
_DENIED = r"(?m)^.*?(Permission denied|Read-only file system|ACCESS_DENIED|Mkdirs failed).*"
_NO_CONNECTOR = r"No FileSystem for scheme|Class org\.apache\.hadoop\.fs\.\S+ not found"


def as_sdams_error(error: Exception) -> SdamsError:
    if isinstance(error, SdamsError):
        return error
    message = f"{type(error).__name__}: {error}"
    if from_executor := re.search(r"sdams_spark\.common\.errors\.InputError: (.*)", message):
        return InputError(from_executor[1])
    if denied := re.search(_DENIED, message):
        path = re.search(r"(?:file:|['( ])(/[^\s':]+)", denied[0])
        return InputError(
            f"Access to {repr(path[1]) if path else 'a file'} was refused ({denied[1].lower()}). "
            "This user must be able to read the inputs, and to write the store or the output."
        )
    if re.search(_NO_CONNECTOR, message):
        return InputError(
            "Spark has no connector for this kind of URI. For S3, add hadoop-aws as "
            "conf/s3.properties does; see docs/clusters.md."
        )
    for pattern, sentence in _KNOWN.items():
        if re.search(pattern, message):
            return SdamsError(sentence)
    if file := re.search(
        r"while reading file (\S+/(?:parsed|texts|annotations|corpora)/\S+?)\.?\s", message
    ):
        return InputError(
            f"The store is damaged: '{unquote(file[1])}' cannot be read. Restore it from a "
            "backup, or build a new store."
        )
    # The last line that names an exception is the root cause, in Java's traces and Python's alike.
    causes = re.findall(r"^(?:Caused by: |: )?([\w.]+(?:Error|Exception): \S.*)", message, re.M)
    cause = causes[-1] if causes else message.partition("\n")[0]
    return SdamsError(f"{cause[:500]} (--verbose shows the trace.)")
