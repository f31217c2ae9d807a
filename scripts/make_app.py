"""Build selbu-p2p as one executable file, which needs no Python, for the system that this runs on."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import wine
from environment import ROOT, SetUpError, plain_errors, prepare, requirements, say

NAME = "selbu-p2p"
# These load their own modules by name or from compiled code, where PyInstaller does not see it.
WHOLE_PACKAGES = ("textual.widgets", "rich._unicode_data", "zeroconf")
UNSEEN_MODULES = ("_cffi_backend", "msgspec.json", "shellingham.nt", "shellingham.posix")
# Imported only by the libraries' own tests and tools.
NOT_NEEDED = ("PIL", "_pytest", "hypothesis", "psutil", "pytest", "setuptools", "tkinter")


def make(folder: Path, *, through_wine: bool) -> Path:
    program = folder / (f"{NAME}.exe" if through_wine or sys.platform == "win32" else NAME)
    if program.is_dir():
        raise SetUpError(f"{program} is a folder. Name another folder to build in.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        if through_wine:
            wine.prepare()
            with wine.running() as variables:
                variables["WINEPATH"] = wine.windows_path(wine.LIBRARIES)
                _build(list(wine.PYTHON), {**os.environ, **variables}, Path(scratch), wine.windows_path)
        else:
            environment = prepare("app", extra="app")
            _build([environment.python], environment.variables(), Path(scratch), str)
        # An earlier file is replaced only by a whole new one.
        partial = program.with_name(f"{program.name}.partial")
        shutil.move(Path(scratch, "dist", program.name), partial)
        partial.replace(program)
    return program


def _build(python: "list[str]", variables: "dict[str, str]", scratch: Path, spell) -> None:
    """Run PyInstaller with this Python. `spell` writes a path as that Python reads it."""
    say("Building. This takes a minute or two.")
    (scratch / "entry.py").write_text("from p2p_selbu.cli import main\n\nmain()\n")
    options = {
        "--name": [NAME],
        "--paths": [spell(ROOT)],
        "--collect-data": ["p2p_selbu"],
        "--collect-submodules": WHOLE_PACKAGES,
        "--hidden-import": UNSEEN_MODULES,
        "--exclude-module": NOT_NEEDED,
        # The libraries' licences travel with them, and some read their own version from there.
        "--recursive-copy-metadata": sorted({re.match(r"[\w-]+", line)[0] for line in requirements()}),
    }
    command = [*python, "-m", "PyInstaller", "--onefile", "--noupx", "entry.py"]
    command += [f"{option}={value}" for option, values in options.items() for value in values]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=scratch, env=variables, text=True, errors="replace", **streams)
    if done.returncode:
        cause = done.stdout.splitlines()[-20:]
        raise SetUpError("\n".join([*cause, "PyInstaller failed, and gives the cause above."]))


if __name__ == "__main__":
    with plain_errors():
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("folder", type=Path, help="where to put the file")
        parser.add_argument("--wine", action="store_true", help=f"on Linux, build {NAME}.exe for Windows")
        asked = parser.parse_args()
        built = make(asked.folder.expanduser(), through_wine=asked.wine)
        print(f"{built} is ready: {built.stat().st_size / 1e6:.0f} MB.")
