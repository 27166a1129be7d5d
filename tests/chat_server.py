"""An OpenAI-compatible server on loopback."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", refusal=None):
    """The status and body of a reply."""
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}


def describe(request):
    """As many descriptions as were asked for; to any other question, one sentence."""
    asked = re.search(r'Write (\d+) .*?"(.+?)"', request.question, re.DOTALL)
    if not asked:
        return completion("Something moves.")
    return completion(
        json.dumps({"descriptions": [f"{asked[2]} in place {index}" for index in range(int(asked[1]))]})
    )


@dataclass
class Request:
    body: dict
    authorization: str

    @property
    def question(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[-1]["text"]


@dataclass
class ChatServer:
    reply: object  # Request -> (status, JSON value or text)
    url: str = ""
    requests: list = field(default_factory=list)


@contextmanager
def chat_server(reply=describe):
    """Yields a ChatServer: give its `url` as base_url."""
    server = ChatServer(reply)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = Request(body, self.headers["Authorization"])
            server.requests.append(request)
            status, reply = server.reply(request)
            data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            with suppress(ConnectionError):  # the client timed out
                self.send_response(status)
                self.send_header(
                    "Content-Type", "text/html" if isinstance(reply, str) else "application/json"
                )
                self.send_header("Content-Length", str(len(data)))
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        server.url = f"http://127.0.0.1:{http.server_port}/v1"
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            http.shutdown()
