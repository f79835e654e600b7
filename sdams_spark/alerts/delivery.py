"""Sends alerts through Apprise. A URL is a secret, so no message here holds any part of one."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sdams_spark.alerts.alert import Alert
from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.common.progress import log
from sdams_spark.settings.alerts import AlertsSettings

VARIABLE = "SDAMS_NOTIFY"
_MOST_ALERTS = 10
_INERT = str.maketrans("<>[]`\\|~*", "\u2039\u203a()'//-\u00d7")
_JOINS_UP = r"(?<=[#&])(?=\S)|(?<=\w[.\u3002])(?=[^\W\d])|(?<=[^\W\d]:)(?=\S)|(?<=/)(?=/)"
"""Where a space undoes a channel's name, an entity, a host's name or a scheme."""


@dataclass(frozen=True)
class Recipients:
    services: Sequence[Any] = field(default=(), repr=False)

    @classmethod
    def of(cls, settings: AlertsSettings) -> "Recipients":
        """Made before the work, so that a bad URL shows on a quiet day too. A replay has none."""
        urls = [url.get_secret_value() for url in settings.notify]
        urls = urls or os.environ.get(VARIABLE, "").split()
        if not urls or settings.since:
            return cls()
        try:
            from apprise import Apprise
        except ImportError as error:
            raise InputError(
                "Sending alerts needs Apprise. Install sdams-spark[notify], or do without "
                f"--notify and ${VARIABLE}."
            ) from error
        with _unlogged():
            services = [Apprise(url) for url in urls]
        if unknown := [str(number) for number, each in enumerate(services, 1) if not len(each)]:
            raise InputError(
                f"Apprise cannot use URL {', '.join(unknown)} of --notify or ${VARIABLE}. Write it "
                "as its manual does, such as slack://TOKEN/CHANNEL or, for a webhook, jsons://HOST/PATH."
            )
        return cls(services)

    def send(self, alerts: Sequence[Alert]) -> None:
        """One message to each, if there is anything to say. One's failure spares the others."""
        if not alerts or not self.services:
            return
        told = [inert(alert.as_text()) for alert in alerts[:_MOST_ALERTS]]
        if more := len(alerts) - len(told):
            told.append(f"And {more:,} more, in the job's output.")
        title = f"sdams: {len(alerts):,} alert{'s' * (len(alerts) > 1)}"
        with _unlogged():
            sent = [
                each.notify("\n\n".join(told), title, "warning", body_format="text")
                for each in self.services
            ]
        if failed := [str(number) for number, is_sent in enumerate(sent, 1) if not is_sent]:
            raise SdamsError(
                f"The alerts could not be delivered to URL {', '.join(failed)} of --notify or "
                f"${VARIABLE}. `apprise -vv -b test URL` shows why."
            )
        log.info("The alerts were sent")


def inert(text: str) -> str:
    """The text, such that no chat or mail program takes any of it for a mention, link or markup."""
    return re.sub(_JOINS_UP, " ", text.replace("@", "(at)").translate(_INERT))


@contextmanager
def _unlogged() -> Iterator[None]:
    """Apprise and urllib3 log URLs, and mask only what looks like a token."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)
