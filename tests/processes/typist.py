"""A real process in plain mode on a terminal of its own. Only there is a person offered a rematch."""

import os
import re
import subprocess
import threading
from contextlib import suppress

from tests.processes.party import PATIENCE


class Typist:
    def __init__(self, words):
        self.shown = ""
        self._read_to = 0
        self._has_ended = False
        self._news = threading.Condition()
        self._keyboard, terminal = os.openpty()
        settings = {"LC_ALL": "C", "SELBU_PASSWORD": "", "SELBU_EDITING": "off", "TERM": "dumb"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        self.process = subprocess.Popen(list(map(str, words)), env=os.environ | settings, **streams)
        os.close(terminal)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def type(self, line):
        os.write(self._keyboard, f"{line}\n".encode())

    def next(self, pattern):
        """The first match after the one that this gave last."""

        def search():
            return re.compile(pattern).search(self.shown, self._read_to)

        with self._news:
            self._news.wait_for(lambda: search() or self._has_ended, PATIENCE)
            found = search()
        assert found, f"no {pattern!r} in:\n{self.shown[-3000:]}"
        self._read_to = found.end()
        return found

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        os.close(self._keyboard)

    def _read(self):
        with suppress(OSError):  # the other end has closed
            while data := os.read(self._keyboard, 1 << 16):
                with self._news:
                    self.shown += data.decode(errors="replace")
                    self._news.notify_all()
        with self._news:
            self._has_ended = True
            self._news.notify_all()
