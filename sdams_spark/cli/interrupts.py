"""Ctrl-C ends a command with one sentence."""

import logging
import signal
import threading
from types import FrameType
from typing import TYPE_CHECKING, Any

import click

from sdams_spark.common.errors import SdamsError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


class InterruptibleGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as error:
            raise SdamsError(
                "Stopped by Ctrl-C; the store is whole, and the command can be run again."
            ) from error


def cancel_jobs_on_interrupt(spark: "SparkSession") -> None:
    """Replaces pyspark's handler, which calls Java on the connection that it has interrupted."""

    def stop(number: int, frame: FrameType | None) -> None:
        logging.disable()  # py4j logs a trace for each call that is cut short.
        threading.Thread(target=spark.sparkContext.cancelAllJobs, daemon=True).start()
        raise KeyboardInterrupt

    if hasattr(spark, "_jvm") and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, stop)
