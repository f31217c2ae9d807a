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
from app_licences import NOT_FOUND
from environment import ROOT, SetUpError, plain_errors, prepare, say

NAME = "selbu-p2p"


def make(folder: Path, *, through_wine: bool) -> Path:
    program = folder / (f"{NAME}.exe" if through_wine or sys.platform == "win32" else NAME)
    if program.is_dir():
        raise SetUpError(f"{program} is a folder. Name another folder to build in.")
    if sys.platform == "linux" and not shutil.which("objdump"):
        raise SetUpError("Building needs binutils. On Debian and Ubuntu: sudo apt install binutils")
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
    command = [*python, "-m", "PyInstaller", spell(ROOT / "scripts" / "app.spec")]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=scratch, env=variables, text=True, errors="replace", **streams)
    if done.returncode:
        cause = done.stdout.splitlines()[-20:]
        raise SetUpError("\n".join([*cause, "PyInstaller failed, and gives the cause above."]))
    licences = Path(scratch, "build", "app", "licences.txt").read_text(encoding="utf-8")
    for names in re.findall(rf"(.*)\n=+\n\n{re.escape(NOT_FOUND)}", licences):
        say(f"No licence text was found for {names}. Hand it round with the file.")


if __name__ == "__main__":
    with plain_errors():
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("folder", type=Path, help="where to put the file")
        parser.add_argument("--wine", action="store_true", help=f"on Linux, build {NAME}.exe for Windows")
        asked = parser.parse_args()
        built = make(asked.folder.expanduser(), through_wine=asked.wine)
        print(f"{built} is ready: {built.stat().st_size / 1e6:.0f} MB.")
