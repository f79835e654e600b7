"""Keeps the output folder clear of the inputs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from sdams_spark.common.errors import InputError
from sdams_spark.insights.result import FILES
from sdams_spark.settings.inputs import Input


def refuse_clash(folder: str, inputs: Sequence[Input]) -> None:
    """An input may lie in the folder, unless it would be replaced or take in what is written."""
    for source in (each for each in inputs if each.format != "table"):
        given = Path(source.path.removeprefix("file:")).expanduser().resolve()
        for name in FILES:
            written = Path(folder.removeprefix("file:"), name).resolve()
            if _is_same(written, given) and given.is_file():
                raise InputError(f"'{source.path}' is an input, and would be replaced. Move it.")
            if any(_is_same(each, given) for each in (written, *_visible_parents(written))):
                raise InputError(
                    f"The input '{source.path}' would take in the files that are written to "
                    f"'{folder.removeprefix('file:')}'. Choose an --output outside it."
                )


def _is_same(path: Path, pattern: Path) -> bool:
    if pattern.exists():
        return path.exists() and path.samefile(pattern)
    parts = zip(path.parts, pattern.parts, strict=False)
    return len(path.parts) == len(pattern.parts) and all(fnmatchcase(*pair) for pair in parts)


def _visible_parents(path: Path) -> list[Path]:
    """Those from which Spark would reach it. It skips names that start with _ or a dot."""
    hidden = (at for at, each in enumerate(path.parents) if each.name.startswith(("_", ".")))
    return list(path.parents)[: next(hidden, len(path.parents)) + 1]
