"""A webhook and a mail server, on loopback."""

import email.policy
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread

SECRET = "s3cret"


@contextmanager
def webhook(status=200):
    """Its Apprise URL, and the messages that it gets."""
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with _serving(Handler) as port:
        yield f"json://127.0.0.1:{port}/{SECRET}", messages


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
