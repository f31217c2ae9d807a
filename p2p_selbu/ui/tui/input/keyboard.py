"""Turns the bytes that a terminal sends into the plain forms that Textual reads without loss.

Terminals differ in how much of the kitty keyboard protocol and of xterm's modifyOtherKeys they speak.
Textual drops a space or a capital that is reported without its text, fails on a report of the shifted
key or of a release, and does not take Shift-Enter for Enter.
"""

import codecs
import re
import sys

from p2p_selbu.ui.terminal.charset import mend

_SHIFT, _CAPS_LOCK, _NUM_LOCK = 1, 64, 128
_RELEASE = "3"
_REPORT = re.compile(
    r"\x1b\[(?P<code>\d{1,7})(?::(?P<shifted>\d{0,7}))?(?::(?P<base>\d{0,7}))?"
    r"(?:;(?P<modifiers>\d{0,3})(?::(?P<event>\d))?)?(?:;(?P<text>[\d:]{0,999}))?(?P<final>[u~A-DFH])"
)
_XTERM_REPORT = re.compile(r"\x1b\[27;(\d+);(\d+)~")
_UNFINISHED = re.compile(r"\x1b(\[[\d:;]{0,999})?\Z")
_FUNCTION_KEYS = range(0xE000, 0xF900)
_MODIFIER_KEYS = (*range(57358, 57361), *range(57441, 57455))
_SAME_WITH_ANY_MODIFIER = {9: "\t", 13: "\r", 27: "\x1b[27u"} | dict(enumerate("0123456789./*-+\r=,", 57399))


class KeyboardDecoder:
    """Decodes input piece by piece, and holds back a character or a report that is not yet whole."""

    def __init__(self) -> None:
        self._utf8 = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._held = ""

    def decode(self, data: bytes) -> str:
        """Decode the next bytes. No data means that the keyboard has gone quiet, so nothing is held back."""
        text = self._held + mend(self._utf8.decode(data, final=not data))
        unfinished = _UNFINISHED.search(text) if data else None
        self._held = unfinished[0] if unfinished else ""
        whole = text.removesuffix(self._held)
        if whole.endswith("\x1b") and not data:
            whole += "[27u"  # so that the parser need not wait again to know that it is Esc
        return _REPORT.sub(_simplify, _XTERM_REPORT.sub("\x1b[\\2;\\1u", whole))


def _simplify(report: re.Match[str]) -> str:
    code, held = int(report["code"]), max(int(report["modifiers"] or 1) - 1, 0)
    modifiers = held & ~(_CAPS_LOCK | _NUM_LOCK)
    if report["event"] == _RELEASE or code in _MODIFIER_KEYS:
        return ""
    if report["final"] != "u":
        return f"\x1b[{code};{modifiers + 1}{report['final']}" if report["modifiers"] else report[0]
    if code in _SAME_WITH_ANY_MODIFIER:
        return _SAME_WITH_ANY_MODIFIER[code]
    if code in (8, 127):
        return "\x17" if modifiers & ~_SHIFT else "\x7f"  # with Ctrl or Alt, a whole word goes
    if report["text"]:
        return "".join(_printable(int(part)) for part in report["text"].split(":") if part)
    if modifiers & ~_SHIFT or code in _FUNCTION_KEYS:
        key = int(report["base"] or code)
        return f"\x1b[{key};{modifiers + 1}u" if key <= sys.maxunicode else ""
    if modifiers and report["shifted"]:
        return _printable(int(report["shifted"]))
    return _printable(code).upper() if bool(modifiers) != bool(held & _CAPS_LOCK) else _printable(code)


def _printable(code: int) -> str:
    return chr(code) if code <= sys.maxunicode and chr(code).isprintable() else ""
