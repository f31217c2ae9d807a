"""Tells whether Windows opened the console for this program alone, as after a double click."""

import ctypes
import os
import sys
from ctypes import wintypes

_QUERY_LIMITED_INFORMATION = 0x1000
_MOST_PROCESSES = 16
_LONGEST_PATH = 32768


def has_own_console() -> bool:
    """Whether every process in our console is this one or its launcher: pip's, a venv's or PyInstaller's."""
    script = sys.argv[0].removesuffix(".exe") + ".exe"
    ours = {_name(path) for path in (script, sys.executable, getattr(sys, "_base_executable", ""))}
    programs = _programs_in_console()
    return bool(programs) and ours.issuperset(map(_name, programs))


def _name(path: str) -> str:
    return os.path.basename(path).lower()


def _programs_in_console() -> list[str]:
    """List the file that each of the console's processes runs."""
    programs: list[str] = []
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.OpenProcess.restype = wintypes.HANDLE
        ids = (wintypes.DWORD * _MOST_PROCESSES)()
        for process in ids[: kernel.GetConsoleProcessList(ids, len(ids))]:
            path, size = ctypes.create_unicode_buffer(_LONGEST_PATH), wintypes.DWORD(_LONGEST_PATH)
            handle = wintypes.HANDLE(kernel.OpenProcess(_QUERY_LIMITED_INFORMATION, False, process))
            kernel.QueryFullProcessImageNameW(handle, 0, path, ctypes.byref(size))
            kernel.CloseHandle(handle)
            programs.append(sys.executable if process == os.getpid() else path.value or "?")
    return programs
