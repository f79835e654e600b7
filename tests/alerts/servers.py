"""A webhook, chat services and a mail server, on loopback."""

import email.policy
import html
import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread

from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram

SECRET = "s3cret"


@contextmanager
def webhook(*statuses):
    """Its Apprise URL, and the messages that it accepts. It answers with these, then with 200."""
    with _http(lambda message: message, b"", statuses) as (host, messages):
        yield f"json://{host}/{SECRET}?wait=0", messages


@contextmanager
def chat(name, monkeypatch, *statuses):
    """Likewise, but it refuses what the service would. Apprise's own plugin is pointed at it."""
    plugin, attribute, url, text_of, reply = _CHATS[name]
    with _http(text_of, reply, statuses) as (host, messages):
        monkeypatch.setattr(plugin, attribute, f"http://{host}/")
        yield url, messages


def _within(text, limit):
    if len(text.encode("utf-16-le")) > 2 * limit:
        raise ValueError("too long")
    return text


def _slack(message):
    (attachment,) = message["attachments"]
    if "blocks" in attachment:
        sections = (each for each in attachment["blocks"] if each["type"] == "section")
        return "".join(_within(each["text"]["text"], 3000) for each in sections)
    return _within(attachment["text"], 40_000)


def _discord(message):
    return _within(message["content"], 2000)


def _telegram(message):
    return _within(html.unescape(re.sub("<[^>]*>", "", message["text"])), 4096)


_SLACK = f"slack://T1/B1/{SECRET}?wait=0&image=no"
_CHATS = {
    "slack": (NotifySlack, "webhook_url", _SLACK, _slack, b"ok"),
    "slack blocks": (NotifySlack, "webhook_url", f"{_SLACK}&blocks=yes", _slack, b"ok"),
    "discord": (NotifyDiscord, "notify_url", f"discord://1/{SECRET}?wait=0", _discord, b"{}"),
    "telegram": (NotifyTelegram, "notify_url", f"tgram://1:{SECRET}/2?wait=0", _telegram, b"{}"),
}
CHATS = list(_CHATS)


@contextmanager
def _http(content_of, reply, statuses):
    messages, statuses = [], iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                content, status = content_of(message), next(statuses, 200)
            except ValueError:
                status = 400
            messages.extend([content] if status == 200 else [])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with _serving(Handler) as port:
        yield f"127.0.0.1:{port}", messages


@contextmanager
def mailbox():
    """Its Apprise URL, and the mails that it gets."""
    mails = []

    class Handler(StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    content = b"".join(iter(self.rfile.readline, b".\r\n"))
                    mails.append(email.message_from_bytes(content, policy=email.policy.default))
                self.wfile.write(b"250 ok\r\n")

    with _serving(Handler) as port:
        addresses = "from=sdams@example.invalid&to=team@example.invalid"
        yield f"mailto://127.0.0.1:{port}?smtp=127.0.0.1&{addresses}", mails


@contextmanager
def _serving(handler):
    with TCPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
