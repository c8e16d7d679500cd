"""A local server that answers `sendMessage` as Telegram's Bot API does."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "123456:a-token-that-no-log-may-show"
CHAT = "-1001234"


class BotApi(ThreadingHTTPServer):
    """`messages` are those delivered, and `calls` the times of all requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.variables = {"TELEGRAM_API_URL": self.url, "TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_CHAT_ID": CHAT}
        self.messages = []
        self.calls = []
        self.faults = []

    @property
    def texts(self):
        return [message["text"] for message in self.messages]

    def refuse(self, status, retry_after=None):
        """The next call gets this status. As from Telegram's front end, a 502 is HTML."""
        self.faults.append(lambda: (502, "<html>Bad Gateway</html>") if status == 502 else _error(status, retry_after))

    def hang(self, seconds):
        self.faults.append(lambda: time.sleep(seconds) or _error(500))

    def answer(self, path, message):
        self.calls.append(time.monotonic())
        if self.faults:
            return self.faults.pop(0)()
        if path != f"/bot{TOKEN}/sendMessage":
            return _error(401, description="Unauthorized")
        if message["chat_id"] != CHAT:
            return _error(400, description="Bad Request: chat not found")
        if not 0 < len(message["text"].encode("utf-16-le")) // 2 <= 4096:
            return _error(400, description="Bad Request: message is too long")
        self.messages.append(message)
        return 200, json.dumps({"ok": True, "result": {"message_id": len(self.messages)}})


def _error(status, retry_after=None, description="Error"):
    parameters = {"parameters": {"retry_after": retry_after}} if retry_after else {}
    return status, json.dumps({"ok": False, "error_code": status, "description": description, **parameters})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, body = self.server.answer(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        """Silent."""


@contextmanager
def bot_api():
    with BotApi() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
