"""Keeps a Python worker from printing a trace when Spark has all the rows that it wants.

After a `take` or a `limit`, Spark closes the worker's socket, and pyspark's daemon reports the
failed write on standard error. No setting stops that, and the job is not affected.
"""

import sys
from typing import Any, TextIO


class _QuietOnceCutOff:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        is_cut_off = isinstance(sys.exception(), BrokenPipeError | ConnectionResetError)
        return len(text) if is_cut_off else self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def hide_broken_pipes() -> None:
    """Call it in a function that runs on the executors."""
    if not isinstance(sys.stderr, _QuietOnceCutOff):
        sys.stderr = _QuietOnceCutOff(sys.stderr)
