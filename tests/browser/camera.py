"""Runs the program in a terminal of 80 by 24, takes a picture of that, and scans it for a QR code."""

import os
import subprocess
import termios
import threading
from contextlib import suppress

import numpy as np
import pyte
import zxingcpp

from tests.phones.phone import until

COLUMNS, ROWS = 80, 24
DARK, LIGHT = (200, 25), (40, 245)  # a theme's own ink and background, as greys
_CELL = 16, 8  # pixels


class Terminal:
    def __init__(self, words, **variables):
        self._handle, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        variables = inherited | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | variables
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.process = subprocess.Popen(
            list(map(str, words)), env=variables, start_new_session=True, **streams
        )
        os.close(theirs)
        self._screen, self._lock = pyte.Screen(COLUMNS, ROWS), threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        os.close(self._handle)

    def __repr__(self):
        with self._lock:
            return "\n" + "\n".join(self._screen.display)

    def type(self, keys):
        os.write(self._handle, keys.encode())

    def shows(self, text):
        until(lambda: text in repr(self), self)

    def scan(self, theme=DARK, *, other_than=None):
        """Wait until the picture has a code, dark on light as every scanner reads it, and give its text."""

        def read():
            found = zxingcpp.read_barcodes(
                self._picture(*theme), zxingcpp.BarcodeFormat.QRCode, try_invert=False
            )
            return next((each.text for each in found if each.text != other_than), None)

        return until(read, self)

    def _picture(self, ink, background):
        """Paint each cell in greys. Any character but a block is a smudge, as near a code as it stands."""
        height, width = _CELL
        picture = np.zeros((ROWS * height, COLUMNS * width), np.uint8)
        shapes = {" ": np.s_[:0], "█": np.s_[:], "▀": np.s_[: height // 2], "▄": np.s_[height // 2 :]}
        with self._lock:
            for y, x in np.ndindex(ROWS, COLUMNS):
                character = self._screen.buffer[y][x]
                colours = _grey(character.fg, ink), _grey(character.bg, background)
                cell = picture[y * height : (y + 1) * height, x * width : (x + 1) * width]
                cell[:] = colours[not character.reverse]
                cell[shapes.get(character.data, np.s_[4:-3, 1:-1])] = colours[character.reverse]
        return picture

    def _read(self):
        stream = pyte.ByteStream(self._screen)
        with suppress(OSError):
            while data := os.read(self._handle, 1 << 16):
                with self._lock:
                    stream.feed(data)


def _grey(colour, own):
    """A colour with a name is one that the theme chooses."""
    try:
        return sum(bytes.fromhex(colour)) // 3
    except ValueError:
        return own
