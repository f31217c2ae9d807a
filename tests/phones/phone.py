"""A phone with no browser: it makes the page's requests over HTTP, and keeps every byte that it is sent.

It needs only the standard library. `python3 tests/phones/phone.py PROGRAM...` checks an installed program.
"""

import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

PATIENCE = 60
PAGE = Path(__file__).resolve().parents[2] / "p2p_selbu" / "ui" / "web" / "page"


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes


def request(url, body=None, **headers):
    """GET, or with a body POST. A dictionary is sent as JSON."""
    parts = urlsplit(url)
    if isinstance(body, dict):
        body = json.dumps(body).encode()
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-"): each for name, each in headers.items()
    }
    with closing(HTTPConnection(parts.netloc, timeout=PATIENCE)) as connection:
        connection.request("GET" if body is None else "POST", f"{parts.path}?{parts.query}", body, headers)
        answer = connection.getresponse()
        return Answer(answer.status, answer.headers, answer.read())


def until(is_so, about=None):
    deadline = time.monotonic() + PATIENCE
    while not (found := is_so()):
        assert time.monotonic() < deadline, about
        time.sleep(0.01)
    return found


def buttons(part):
    """Every button anywhere in a view."""
    if isinstance(part, dict) and "choice" in part:
        yield part
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from buttons(inner)


class Phone:
    def __init__(self, invitation, name):
        answer = request(invitation + "act", {"choice": "join", "text": name})
        assert answer.status == 200, answer.body
        self.name, self.url = name, urljoin(invitation, json.loads(answer.body)["go"])
        self.cookie = answer.headers["Set-Cookie"]
        self.view, self.received = {}, b""
        self.on_view = lambda view: None  # called on the reader's thread
        self.unlock()

    def __repr__(self):
        return f"{self.name} sees {self.view}"

    def unlock(self):
        """Follow the views, and like the page, ask again whenever the stream ends."""
        self._is_locked, self._socket = threading.Event(), None
        threading.Thread(target=self._follow, args=[self._is_locked], daemon=True).start()

    def lock(self):
        self._is_locked.set()
        with suppress(OSError, AttributeError):
            self._socket.shutdown(socket.SHUT_RDWR)

    @property
    def sheet(self):
        return self.view.get("sheet", {}).get("kind")

    @property
    def hand(self):
        return [card["value"] for card in self.view.get("table", {}).get("hand", ())]

    @property
    def moves(self):
        table = self.view.get("table", {})
        return [
            each["value"] for each in (*table.get("bids", ()), *table.get("hand", ())) if each.get("confirm")
        ]

    def shows(self, text):
        return text in json.dumps(self.view, ensure_ascii=False)

    def sees(self, sheet):
        until(lambda: self.sheet == sheet, self)
        return self

    def post(self, choice, **more):
        return request(self.url + "act", {"choice": choice, **more}).status

    def move(self):
        """Make the first move that is offered, once one is."""
        value, question = until(lambda: self.moves, self)[0], self.view["question"]
        assert self.post(f"move:{value}", question=question) == 204
        until(lambda: self.view.get("question") != question or not self.moves, self)
        return value

    def tap(self, *labels):
        for label in labels:
            found = until(
                lambda label=label: [each for each in buttons(self.view) if each["label"] == label], self
            )
            before = self._sheets
            assert self.post(found[-1]["choice"]) == 204
            until(lambda before=before: self._sheets != before, self)

    @property
    def _sheets(self):
        return self.sheet, self.view.get("dialog")

    def _follow(self, is_locked):
        parts = urlsplit(self.url)
        while not is_locked.is_set():
            try:
                with closing(HTTPConnection(parts.netloc, timeout=PATIENCE)) as connection:
                    connection.request("GET", parts.path + "events?lang=en")
                    self._socket = connection.sock
                    with connection.getresponse() as answer:
                        if answer.headers["Content-Type"] == "application/json":
                            self.view = json.load(answer)
                            return
                        self._read(answer, is_locked)
            except (OSError, HTTPException):
                time.sleep(0.2)

    def _read(self, lines, is_locked):
        for line in lines:
            if is_locked.is_set():
                return
            self.received += line
            if line.startswith(b"data:") and line.endswith(b"\n"):
                self.view = json.loads(line[5:])
                self.on_view(self.view)


def check_serves(program):
    """Check that this program serves each file of the checkout's page, and seats a phone."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, tempfile.TemporaryFile() as errors:
        words = [*program, "host", "--phones", "--ui", "plain", "--listen", "127.0.0.1:0", "--home", home]
        # Python under Wine refuses the error stream that it would inherit.
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        with subprocess.Popen(words, cwd=home, **streams) as process:
            watchdog = threading.Timer(2 * PATIENCE, process.kill)
            watchdog.start()
            try:
                url = next(line.split()[-1].decode() for line in process.stdout if b" http://" in line)
                files = sorted(PAGE.iterdir())
                for path in files:
                    assert request(urljoin(url, f"/page/{path.name}")).body == path.read_bytes(), path.name
                assert request(url).body == (PAGE / "index.html").read_bytes()
                Phone(url, "Ola").sees("lobby").lock()
                process.communicate(b"leave\n")
                assert process.returncode == 0
            finally:
                watchdog.cancel()
                process.kill()
                errors.seek(0)
                sys.stderr.write(errors.read().decode(errors="replace"))
    print(f"served {len(files)} files, and seated a phone")


if __name__ == "__main__":
    check_serves(sys.argv[1:])
