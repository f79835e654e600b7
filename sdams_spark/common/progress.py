"""Progress goes to the `sdams` logger. A long step shows a bar on a terminal, and else lines."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("sdams")

_SECONDS_BETWEEN_FRAMES = 0.5
_SECONDS_BETWEEN_LINES = 30.0
_BAR = "{desc} {percentage:3.0f}%|{bar:30}| {elapsed} so far, {remaining} left"


class Progress:
    """How much of a long step is done."""

    running_share: Callable[[], float] = staticmethod(lambda: 0.0)
    """The share of Spark's running tasks that have ended. The command line's session sets it."""

    def __init__(self, total: int) -> None:
        self._total, self._done, self._running = max(total, 1), 0, 0

    @contextmanager
    def part(self, amount: int) -> Iterator[None]:
        """Wraps a Spark action that does this much of the total, and follows its tasks."""
        self._running = amount
        yield
        self._running, self._done = 0, self._done + amount

    @property
    def share(self) -> float:
        running = self._running and self._running * Progress.running_share()
        return min((self._done + running) / self._total, 1.0)


@contextmanager
def progress(description: str, total: int) -> Iterator[Progress]:
    """Logs the description, and then keeps the user told of the time that is left."""
    log.info("%s", description)
    state, ended = Progress(total), threading.Event()
    show = _draw_bar if sys.stderr.isatty() else _log_lines
    shower = threading.Thread(target=show, args=(description, state, ended), daemon=True)
    if log.isEnabledFor(logging.INFO):
        shower.start()
    try:
        yield state
    finally:
        ended.set()
        if shower.is_alive():
            shower.join()


@contextmanager
def spark_step(description: str) -> Iterator[None]:
    """A step that is one long Spark action."""
    with progress(description, 1) as state, state.part(1):
        yield


def _draw_bar(description: str, state: Progress, ended: threading.Event) -> None:
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    bar = tqdm(desc=description, total=1.0, bar_format=_BAR, leave=False, smoothing=0)
    with bar, logging_redirect_tqdm([log]):
        while not ended.wait(_SECONDS_BETWEEN_FRAMES):
            bar.n = state.share
            bar.refresh()


def _log_lines(description: str, state: Progress, ended: threading.Event) -> None:
    start = time.monotonic()
    while not ended.wait(_SECONDS_BETWEEN_LINES):
        if share := state.share:
            seconds = (time.monotonic() - start) * (1 - share) / share
            left = f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
            log.info("%s: %.0f%% done, about %s left", description, 100 * share, left)
