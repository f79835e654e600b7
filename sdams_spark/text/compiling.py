"""Keeps Numba's machine code for the machine, wherever the package was imported from.

Numba files it by the source's path. Spark gives each job's zip and packed environment a new path,
so each job would compile again. Here it is filed by the source's content instead.
"""

import hashlib
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache


class _DispensableCache(FunctionCache):
    """A cache that is damaged, full or read-only costs a compilation, and never the job."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # It reads the index first.
            super().save_overload(sig, data)


def cached_compiler(module: str, *constants_from: str) -> Callable[..., Any]:
    """`njit` for the functions of a module. A change to any of these modules compiles anew."""
    sources = [inspect.getsource(sys.modules[name]) for name in (module, *constants_from)]
    digest = hashlib.sha256(repr([numba.__version__, sources]).encode()).hexdigest()[:16]
    copy = _lasting_copy(sources[0], f"compiled-{digest}")

    def compiled(function: Any = None, **options: Any) -> Any:
        if function is None:
            return partial(compiled, **options)
        if copy:
            function.__code__ = function.__code__.replace(co_filename=str(copy))
        dispatcher = numba.njit(function, nogil=True, **options)
        if copy:
            with suppress(RuntimeError, OSError):  # Numba found no folder that it can write.
                dispatcher._cache = _DispensableCache(function)
        return dispatcher

    return compiled


def _lasting_copy(source: str, name: str) -> Path | None:
    """In the user's cache. YARN's and Kubernetes' users often have no home that they can write."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    for root in (cache / "sdams", Path(tempfile.gettempdir(), f"sdams-{os.getuid()}")):
        with suppress(OSError):
            root.mkdir(0o700, parents=True, exist_ok=True)
            if root.lstat().st_uid != os.getuid():  # Whoever owns it chooses the code that we run.
                continue
            copy = root / name / "source.py"
            copy.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=copy.parent) as folder:  # Or it is read-only.
                if not copy.exists():
                    Path(folder, "whole").write_text(source, "utf-8")
                    Path(folder, "whole").replace(copy)
            return copy
    return None
