"""Install selbu-p2p from this folder, with no internet.

`make_usb.py` puts this script on the stick as `install.py`. The game goes to the computer's own
disk, so that the stick can be handed on.
"""

import argparse
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

sys.dont_write_bytecode = True  # leave the stick as it is

from environment import PYTHON_VERSION, Environment, SetUpError, plain_errors, say  # noqa: E402

WHEELS = Path(__file__).resolve().parent / "wheels"
MARK = "installed-from-usb"


def install(folder: Path) -> Path:
    """Install the game in this folder, and return the path of its command."""
    if folder.exists() and any(folder.iterdir()) and not (folder / MARK).exists():
        raise SetUpError(f"{folder} holds other files. Name a new folder to install in.")
    pip = next(WHEELS.glob("pip-*.whl"), None)
    if pip is None:
        raise SetUpError(f"{WHEELS} is missing or incomplete. Copy the whole folder, not just install.py.")
    say(f"Installing in {folder}.")
    environment = Environment(folder)
    try:
        environment.create()
    finally:
        with suppress(OSError):
            (folder / MARK).touch()
    # pip can run from its own wheel, so this works where ensurepip is missing.
    command = [environment.python, str(pip / "pip"), "--isolated", "install", "--quiet", "--no-index"]
    if not environment.works([*command, "--find-links", WHEELS.as_uri(), "selbu-p2p"], silent=False):
        raise SetUpError(
            f"It could not be installed with this Python {PYTHON_VERSION}; pip gives the cause above.\n"
            "README.txt lists the systems and Python versions that this folder is for."
        )
    return environment.programs / ("selbu-p2p.exe" if sys.platform == "win32" else "selbu-p2p")


def windows_calls(path: str) -> "dict[str, str]":
    """Say how each of Windows' two shells calls a program. They agree only on a path with no quotes."""
    if re.fullmatch(r"[\w:\\.~-]+", path):
        return {"": path}
    # PowerShell only prints a quoted path unless & stands before it. It takes curly quotes for quotes too.
    literal = re.sub("['‘’‚‛]", r"\g<0>\g<0>", path)
    return {"In PowerShell:": f"& '{literal}'", "In Command Prompt:": f'"{path}"'}


def posix_call(program: Path) -> str:
    """Link the program into the user's own PATH if possible, and give its name, or else its whole path."""
    link = Path.home() / ".local" / "bin" / program.name
    if str(link.parent) in os.environ.get("PATH", "").split(os.pathsep):
        with suppress(OSError):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(program)
        if link.resolve() == program:
            return program.name
    return shlex.quote(str(program))


if __name__ == "__main__":
    with plain_errors():
        parser = argparse.ArgumentParser(description="Install selbu-p2p from this folder, with no internet.")
        parser.add_argument("folder", nargs="?", default="~/.selbu-p2p", help="default: %(default)s")
        program = install(Path(parser.parse_args().folder).expanduser().resolve())
        calls = windows_calls(str(program)) if sys.platform == "win32" else {"": posix_call(program)}
        print("Done. You can take the stick out.")
        for heading, call in calls.items():
            print(f"\n{heading}".rstrip())
            print(f"  {call} join   joins a table\n  {call} host   opens one")
            print(f"  {call} play   you against bots")
