"""Failures that the command line reports in a sentence, each with its exit code."""


class SdamsError(Exception):
    """A failure whose message names the cause and the cure."""

    exit_code = 1


class InputError(SdamsError):
    """A mistake in the call, the settings, the input files or the set-up."""

    exit_code = 2


class GateError(SdamsError):
    """A finished run was not published, and the current run stays live."""

    exit_code = 3
