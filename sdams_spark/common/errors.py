"""Failures that the command line reports in a sentence, each with its exit code."""

from collections.abc import Iterable

_LISTED = 40


class SdamsError(Exception):
    """A failure whose message names the cause and the cure."""

    exit_code = 1


class InputError(SdamsError):
    """A mistake in the call, the settings, the input files or the set-up."""

    exit_code = 2


class GateError(SdamsError):
    """A finished run was not published, and the current run stays live."""

    exit_code = 3


def listed(names: Iterable[str]) -> str:
    """A user's names for a message: quoted, and not too many."""
    quoted = [repr(name[:80]) for name in names]
    more = f" and {len(quoted) - _LISTED:,} more" if len(quoted) > _LISTED else ""
    return ", ".join(quoted[:_LISTED]) + more
