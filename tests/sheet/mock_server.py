"""A chat server on loopback that answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def says(content, finish_reason="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"content": text}}
    return Reply({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})


def codes(*themes, complaints=(), label="neutral"):
    return says({"themes": themes, "complaints": complaints, "label": label})


class MockServer(ThreadingHTTPServer):
    """`answer` takes the user's message, decoded, and gives a `Reply`, or None to hang."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda data: codes()
        self.requests, self.headers, self.closing = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def asked(self):
        return [json.loads(request["messages"][1]["content"]) for request in self.requests]

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        super().__exit__(*error)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        reply = self.server.answer(json.loads(request["messages"][1]["content"]))
        if reply is None:
            self.server.closing.wait()
            return
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (("Content-Type", "application/json"), *reply.headers):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply.body).encode())

    def log_message(self, *_):
        pass
