"""Turns whatever went wrong into one sentence and an exit code."""

import logging
import re
from dataclasses import dataclass
from urllib.parse import unquote

from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.settings.job import Settings

_KNOWN = {
    r"No FileSystem for scheme|Class org\.apache\.hadoop\.fs\.\S+ not found": InputError(
        "Spark has no connector for this kind of URI. For S3, add hadoop-aws as "
        "conf/s3.properties does; see docs/clusters.md."
    ),
    "No space left on device|Disk quota exceeded|File too large": SdamsError(
        "The disk is full, and nothing was published. Free some space, as with `sdams clean`, "
        "and run the job again."
    ),
    "OutOfMemoryError|MemoryError": SdamsError(
        "The job ran out of memory. Give Spark more, as in --set spark.driver.memory=8g "
        "or with spark-submit's options, or lower the settings under [limits]."
    ),
}
_DENIED = r"(?m)^.*?(Permission denied|Read-only file system|ACCESS_DENIED|Mkdirs failed).*"
_QUOTED = re.compile(r"""(?<!\w)(['"])((?:\\.|(?!\1)[^\\\n])+)\1""")
_PLAINLY_OURS = re.compile(r"(file:|\w+:/)?/.*|\d{8}T\d{6}.*|(?i:[a-z_.-]+( text| title| body)?)")
"""A path, a run's id, or a column's usual name. It spares most jobs from loading any list."""


@dataclass
class MessageMask:
    """Masks the cells that a message quotes, unless the user wrote the same in the call."""

    settings: Settings | None = None

    def __call__(self, message: str) -> str:
        if self.settings is None or self.settings.show_personal_data:
            return message
        said = repr(self.settings)

        def masked(quoted: re.Match[str]) -> str:
            if quoted[2] in said or _PLAINLY_OURS.fullmatch(quoted[2]):
                return quoted[0]
            from sdams_spark.privacy.masking import mask_text

            return quoted[1] + mask_text(quoted[2]) + quoted[1]

        return _QUOTED.sub(masked, message)

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self(record.getMessage()), None
        return True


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
    for pattern, known in _KNOWN.items():
        if re.search(pattern, message):
            return known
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
