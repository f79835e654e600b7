"""Sends alerts through Apprise. A URL is a secret, so no message here holds any part of one."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sdams_spark.alerts.alert import Alert
from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.common.progress import log
from sdams_spark.settings.sections import AlertsSettings

VARIABLE = "SDAMS_NOTIFY"
_RETRIES, _WAIT_SECONDS = 6, 5
_ROOM_FOR_TITLE = 50
_BETWEEN_URLS = r"[\s,;]*\s[\s,;]*|[,;](?=[a-zA-Z][\w.+-]*:?/)"
"""Not just any comma, since one URL may list several recipients."""
_INERT = str.maketrans("<>[]`\\|~*&", "\u2039\u203a()'//-\u00d7\uff06")
_JOINS_UP = r"(?<=#)(?=\S)|(?<=\w[.\u3002])(?=[^\W\d])|(?<=[^\W\d]:)(?=\S)|(?<=/)(?=/)"
"""Where to insert a space, so that a channel, host or URL in a quote does not become a link."""


@dataclass(frozen=True)
class Recipients:
    services: Sequence[Any] = field(default=(), repr=False)
    """An Apprise plugin for each URL."""

    @classmethod
    def of(cls, settings: AlertsSettings) -> "Recipients":
        """Checks the URLs first, so a bad one shows on a quiet day. A replay sends nothing."""
        given = [url.get_secret_value() for url in settings.notify]
        if not given and VARIABLE in os.environ:
            given = [os.environ[VARIABLE]]
        if not given or settings.since:
            return cls()
        urls = [url for each in given for url in _urls_in(each)]
        try:
            from apprise import Apprise, AppriseAsset
        except ImportError as error:
            raise InputError(
                "Sending alerts needs Apprise. Install sdams-spark[notify], or do without "
                f"--notify and ${VARIABLE}."
            ) from error
        asset = AppriseAsset(default_service_retry=_RETRIES, default_service_wait=_WAIT_SECONDS)
        with _unlogged():
            services = [Apprise.instantiate(url, asset) for url in urls]
        if unknown := [str(number) for number, each in enumerate(services, 1) if each is None]:
            raise InputError(
                f"Apprise cannot use URL {', '.join(unknown)} of --notify or ${VARIABLE}. Write it "
                "as its manual does, such as slack://TOKEN/CHANNEL or, for a webhook, jsons://HOST/PATH."
            )
        return cls(services)

    def send(self, alerts: Sequence[Alert]) -> None:
        """Send all alerts to each URL, in few messages. One failure does not stop the rest."""
        if not alerts or not self.services:
            return
        texts = [inert(alert.as_text()) for alert in alerts]
        with _unlogged():
            sent = [_send(service, texts) for service in self.services]
        failed = [
            f"URL {number} ({service.service_name}) got {count:,} of {len(texts):,}"
            for number, (service, count) in enumerate(zip(self.services, sent, strict=True), 1)
            if count < len(texts)
        ]
        if failed:
            others = " The other URLs got them all." * (len(failed) < len(sent))
            raise SdamsError(
                f"Not all alerts could be delivered: {'; '.join(failed)}.{others} The next "
                "period's job will not repeat them, so run this one again with --as-of "
                f"{alerts[-1].period}, and only the URLs that failed. "
                "`apprise -vv -b test URL` shows why one does."
            )
        log.info("The alerts were sent")


def _urls_in(given: str) -> list[str]:
    """Those in a list, or in the file that "@PATH" names."""
    if given.startswith("@"):
        try:
            given = Path(given[1:]).expanduser().read_text(encoding="utf-8-sig")
        except OSError as error:
            raise InputError(f"The file of --notify cannot be read: {error.strerror}.") from None
    if urls := list(filter(None, re.split(_BETWEEN_URLS, f" {given} "))):
        return urls
    raise InputError(f"--notify or ${VARIABLE} is empty. Give it a URL, or leave it out.")


def _send(service: Any, texts: list[str]) -> int:
    """How many of the texts arrived. Apprise retries, and splits a text that is too long alone."""
    from apprise import Apprise, OverflowMode

    service.overflow_mode = OverflowMode.SPLIT
    title, sent = f"sdams: {len(texts):,} alert{'s' * (len(texts) > 1)}", 0
    for message in _packed(texts, service.body_maxlen - _ROOM_FOR_TITLE):
        if not Apprise(service).notify("\n\n".join(message), title, "warning", body_format="text"):
            break
        sent += len(message)
    return sent


def _packed(texts: list[str], limit: int) -> list[list[str]]:
    """Groups the texts into messages under `limit`, counted in UTF-16 units of their HTML."""
    from apprise.conversion import text_to_html

    messages: list[list[str]] = []
    room = 0
    for text in texts:
        size = len(text_to_html(f"{text}\n\n").encode("utf-16-le")) // 2
        if size > room:
            messages.append([])
            room = limit
        messages[-1].append(text)
        room -= size
    return messages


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
