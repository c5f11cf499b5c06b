"""A local HTTP server that plays a language model from a script of replies."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from governance.inference.chat import ChatModel
from governance.inference.endpoint import Endpoint


@dataclass
class Reply:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    endless: str = ""  # "headers" or "body": the part that trickles until the caller hangs up


def says(content, finish_reason="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    return Reply({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = server.replies[min(len(server.requests), len(server.replies) - 1)]
        server.requests.append({"path": self.path, "authorization": self.headers["Authorization"], **body})
        threading.Event().wait(reply.delay)
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            if reply.endless == "headers":
                self.flush_headers()
                self.trickle(b"X-Padding: 1\r\n")
            self.end_headers()
            if reply.endless == "body":
                self.trickle(b" ")
            self.wfile.write((reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode())

    def trickle(self, piece):
        try:
            while True:
                self.wfile.write(piece)
                threading.Event().wait(0.02)
        finally:
            self.server.hung_up.set()

    def log_message(self, *arguments):
        pass


@contextmanager
def stand_in(*replies, timeout=5):
    """Gives the replies in order, then repeats the last. The server has `url`, `chat` and the `requests` it got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.requests, server.hung_up = replies, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.chat = ChatModel(Endpoint(server.url, "test-key", timeout=timeout, first_wait=0), "stand-in")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
