"""Hides a password while it is typed, and discards what was typed for an earlier screen.

`getpass` will not do: it blocks, and reads the terminal itself.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _ENABLE_ECHO_INPUT = 0x4

    @contextmanager
    def hidden() -> Iterator[None]:
        console = wintypes.HANDLE(msvcrt.get_osfhandle(sys.stdin.fileno()))
        mode = wintypes.DWORD()
        ctypes.windll.kernel32.GetConsoleMode(console, ctypes.byref(mode))
        try:
            ctypes.windll.kernel32.SetConsoleMode(console, mode.value & ~_ENABLE_ECHO_INPUT)
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleMode(console, mode.value)

    def drop_typed() -> None:
        while sys.stdin.isatty() and msvcrt.kbhit():
            msvcrt.getwch()

else:
    import termios
    from contextlib import suppress

    _LOCAL_MODES = 3

    @contextmanager
    def hidden() -> Iterator[None]:
        usual, quiet = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
        quiet[_LOCAL_MODES] &= ~termios.ECHO
        try:
            # Flushed, since whatever was typed ahead has been shown and was not meant as the password.
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, quiet)
            yield
        finally:
            with suppress(termios.error):  # the terminal has been closed
                termios.tcsetattr(sys.stdin, termios.TCSANOW, usual)

    def drop_typed() -> None:
        with suppress(termios.error, OSError):  # it is no terminal, and a script's lines all count
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
