"""Keeps Numba's machine code on the machine, wherever the package was imported from.

By default Numba files it under the source's path. Spark gives each job's zip a new path, so each
job would compile again. Our cache locator files it under a hash of the source instead.
"""

import hashlib
import inspect
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import numba

_FREE_BYTES = 50_000_000
_folders: dict[str, Path] = {}
"""The cache folder of each module."""


class Locator:
    """The interface that Numba's setting CACHE_LOCATOR_CLASSES asks for."""

    def __init__(self, function: Any, file: str) -> None:
        self._function, self._py_file = function, file

    @classmethod
    def from_function(cls, function: Any, file: str) -> Self:
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(_folders[self._function.__module__])

    def ensure_cache_path(self) -> None:
        _folders[self._function.__module__].mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return _folders[self._function.__module__].name

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


def cached_compiler(module: str, *constants_from: str) -> Callable[..., Any]:
    """`njit` for the functions of a module. A change to any of these modules compiles anew."""
    sources = [inspect.getsource(sys.modules[name]) for name in (module, *constants_from)]
    digest = hashlib.sha256(repr([numba.__version__, sources]).encode()).hexdigest()[:16]
    if folder := _usable_folder(f"numba-{digest}"):
        _folders[module] = folder

    def compiled(function: Any = None, **options: Any) -> Any:
        if function is None:
            return partial(compiled, **options)
        config: Any = numba.config
        theirs, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.Locator"
        try:
            return numba.njit(function, nogil=True, cache=bool(folder), **options)
        finally:  # Other packages keep their own locators.
            config.CACHE_LOCATOR_CLASSES = theirs

    return compiled


def _usable_folder(name: str) -> Path | None:
    """In the user's cache. YARN's and Kubernetes' users often have no home that they can write.

    A cache that is full, read-only or cut short costs a compilation, and never the job.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    for root in (cache / "sdams", Path(tempfile.gettempdir(), f"sdams-{os.getuid()}")):
        with suppress(OSError):
            root.mkdir(0o700, parents=True, exist_ok=True)
            if root.lstat().st_uid != os.getuid():  # Another user could plant code in it.
                continue
            (folder := root / name).mkdir(exist_ok=True)
            for file in folder.glob("*.nb[ic]"):
                if not file.read_bytes().endswith(b"."):  # As every whole pickle does.
                    file.unlink(missing_ok=True)
            if os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > _FREE_BYTES:
                return folder
    return None
