"""What Windows does differently, played out on any system."""

import errno
import io
import sys
from types import SimpleNamespace

import pytest

from p2p_selbu.cli import console, windows
from p2p_selbu.ui.reports import rulebook
from p2p_selbu.ui.texts import Texts


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr(console, "_IS_WINDOWS", True)


@pytest.mark.usefixtures("on_windows")
@pytest.mark.parametrize(("filename", "status"), [(None, 0), ("a?.selbu", 1)])
def test_an_invalid_argument_is_a_closed_pipe_unless_a_file_is_named(selbu, monkeypatch, filename, status):
    def fail(*_):
        raise OSError(errno.EINVAL, "Invalid argument", filename)

    monkeypatch.setattr(rulebook, "explain", fail)
    assert selbu("rules vri")[0] == status


@pytest.mark.usefixtures("on_windows")
@pytest.mark.parametrize(("asked", "encoding"), [("", "utf-8"), ("cp1252", "cp1252")])
def test_piped_output_is_utf8_unless_another_encoding_is_asked_for(monkeypatch, asked, encoding):
    monkeypatch.setenv("PYTHONIOENCODING", asked)
    for name in "stdout", "stderr":
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252"))
    console.prepare_streams()
    assert sys.stdout.encoding == sys.stderr.encoding == encoding


@pytest.mark.usefixtures("on_windows")
@pytest.mark.parametrize(("shell", "waits"), [([], True), (["PowerShell.exe"], False)])
def test_an_error_waits_for_enter_only_when_no_shell_keeps_the_window(selbu, monkeypatch, shell, waits):
    keyboard = io.TextIOWrapper(io.BytesIO(b"\n"))
    monkeypatch.setattr(sys, "stdin", keyboard)
    monkeypatch.setattr(sys, "argv", ["selbu-p2p"])
    for stream in sys.stdin, sys.stderr:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr(windows, "_programs_in_console", lambda: [sys.executable, "Selbu-p2p.exe", *shell])
    status, _, said = selbu("verify missing.selbu")
    assert (status, "Press Enter" in said, keyboard.buffer.tell()) == (1, waits, int(waits))


def test_the_store_pythons_files_are_shown_where_they_really_are(tmp_path, monkeypatch):
    path = tmp_path / "Local" / "game.selbu"
    monkeypatch.setattr("os.path.realpath", lambda path: str(path).replace("Local", "LocalCache"))
    assert Texts("en").listed([path]) == str(path)
    monkeypatch.setattr(
        sys, "base_prefix", r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12"
    )
    assert Texts("en").listed([path]) == str(tmp_path / "LocalCache" / "game.selbu")


@pytest.mark.parametrize(
    ("local", "variables", "encoding"),
    [
        ("ISO-8859-1", {}, "ISO-8859-1"),
        ("ANSI_X3.4-1968", {}, "utf-8"),
        ("ISO-8859-1", {"PYTHONUTF8": "1"}, "utf-8"),
        ("UTF-8", {"PYTHONIOENCODING": "cp850:strict"}, "cp850"),
        ("UTF-8", {"PYTHONIOENCODING": "no-such"}, "utf-8"),
    ],
)
def test_output_follows_the_locale_where_python_has_chosen_utf8_unasked(
    monkeypatch, local, variables, encoding
):
    streams = {name: io.TextIOWrapper(io.BytesIO(), "utf-8") for name in ("stdin", "stdout", "stderr")}
    monkeypatch.setattr(console, "sys", SimpleNamespace(flags=SimpleNamespace(utf8_mode=1), **streams))
    monkeypatch.setattr(console, "_IS_WINDOWS", False)
    monkeypatch.setattr("locale.getencoding", lambda: local)
    for name in "PYTHONUTF8", "PYTHONIOENCODING":
        monkeypatch.setenv(name, variables.get(name, ""))
    console.prepare_streams()
    assert streams["stdout"].encoding == streams["stderr"].encoding == encoding
