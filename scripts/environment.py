"""Make a virtual environment with nothing but Python, and run a command in it.

This runs before anything is installed, also from the USB stick. So it needs only the standard
library, and an old Python must get far enough to be told that it is too old.
"""

import errno
import hashlib
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = ROOT / "pyproject.toml"
CONSTRAINTS = ROOT / "constraints.txt"
OLDEST_PYTHON = (3, 11)
PYTHON_VERSION = ".".join(map(str, sys.version_info[:2]))

NO_PIP = """This Python has neither ensurepip nor a recent pip, so it cannot install anything.
On Debian and Ubuntu: sudo apt install python3-venv
Or use a USB folder from scripts/make_usb.py, which brings its own pip."""
NO_PACKAGES = """The packages could not be installed; pip gives the cause above.
The first run needs the internet. docs/install.md tells how to install without it."""


class SetUpError(Exception):
    """Says what went wrong, and what to do about it."""


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = folder / ("Scripts" if sys.platform == "win32" else "bin")
        self.python = str(self.programs / ("python.exe" if sys.platform == "win32" else "python"))

    def create(self) -> None:
        """Create the virtual environment afresh, with no pip inside."""
        import venv

        try:
            venv.create(self.folder, clear=True, symlinks=sys.platform != "win32")
        except ValueError as error:
            raise SetUpError(str(error)) from None

    def find_pip(self) -> "list[str]":
        """Find the command for a pip that installs here. The system's may be locked, but can work for us."""
        own, lent = [self.python, "-m", "pip"], [sys.executable, "-m", "pip", "--python", self.python]
        if self.works([*own, "--version"]) or self.works([self.python, "-m", "ensurepip"]):
            return own
        # Debian leaves ensurepip out.
        if self.works([*lent, "--version"]):
            return lent
        raise SetUpError(NO_PIP)

    def variables(self) -> "dict[str, str]":
        # These would send the packages elsewhere, or make pip think that they are here already.
        astray = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PYTHONPATH", "PYTHONHOME")
        return {
            **{name: value for name, value in os.environ.items() if name not in astray},
            "PATH": os.pathsep.join([str(self.programs), os.environ.get("PATH", os.defpath)]),
            "PIP_USER": "0",
            "PIP_REQUIRE_VIRTUALENV": "0",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }

    def works(self, command: "list[str]", *, silent: bool = True) -> bool:
        """Run a command, and return whether it succeeded.

        Standard input and output are left alone: they may be a game's JSON lines.
        """
        output = subprocess.DEVNULL if silent else sys.stderr
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        return subprocess.call(command, env=self.variables(), **streams) == 0

    def become(self, arguments: "list[str]") -> None:
        """Hand the terminal to this environment's Python, and exit as it does."""
        command = [self.python, *arguments]
        if sys.platform != "win32":
            os.execve(self.python, command, self.variables())
        # Windows has no real exec. Ctrl-C reaches the child too, which knows what to do with it.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        sys.exit(subprocess.call(command, env=self.variables()))


def prepare(name: str, *, extra: str = "", optional: str = "") -> Environment:
    """Give the checkout's environment of this name, made anew when what it was made from has changed.

    `optional` is an extra to do without where it has no wheels.
    """
    environment = Environment(ROOT / ".venvs" / f"{name}-{PYTHON_VERSION}")

    def make() -> None:
        environment.create()
        _install(environment, extra, optional)

    sources = [PROJECT.read_bytes(), CONSTRAINTS.read_bytes(), sys.base_prefix, extra, optional]
    make_once(environment.folder, Path(environment.python), sources, make)
    return environment


def make_once(folder: Path, result: Path, sources: list, make) -> None:
    """Call `make`, unless it has filled `folder` from the same sources before and `result` is still there."""
    made_from = hashlib.sha256(repr([sources, ROOT]).encode()).hexdigest()
    stamp = folder / f"made-from-{made_from[:16]}"
    if stamp.exists() and result.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _alone(Path(f"{folder}.lock")):
        if not (stamp.exists() and result.exists()):
            say(f"Setting up {folder}. This is needed once, and takes a minute.")
            make()
            stamp.touch()


def requirements(*extras: str) -> "list[str]":
    """Read the requirements that pyproject.toml lists for these extras, or with none, for the game itself."""
    import tomllib

    project = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["project"]
    if not extras:
        return project["dependencies"]
    return [line for extra in extras for line in project["optional-dependencies"][extra]]


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextmanager
def plain_errors():
    """Turn whatever stops a set-up script into a sentence and an exit status."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"selbu-p2p needs Python 3.11 or newer, and this is Python {PYTHON_VERSION}.")
    try:
        yield
    except SetUpError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"The set-up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _install(environment: Environment, extra: str, optional: str) -> None:
    # With pip's five retries, it takes minutes to learn that there is no internet.
    install = [*environment.find_pip(), "install", "--quiet", "--retries", "1"]
    pinned = [*install, "--only-binary", ":all:", "--constraint", str(CONSTRAINTS)]
    project = f"{ROOT}[{extra}]" if extra else str(ROOT)
    if not environment.works([*pinned, "--editable", project]):
        say("The pinned versions could not be installed here. Trying the newest ones that fit.")
        if not environment.works([*install, "--prefer-binary", "--editable", project], silent=False):
            raise SetUpError(NO_PACKAGES)
    if optional and not environment.works([*pinned, *requirements(optional)]):
        say(f"The extra '{optional}' could not be installed here, so the tests that need it are skipped.")


@contextmanager
def _alone(path: Path):
    """Hold a file lock for the block, since host and guest may be started in two terminals at once.

    The lock ends with its process.
    """
    with path.open("w") as lock:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError as error:
                    if error.errno != errno.EDEADLOCK:  # its word for ten seconds of waiting in vain
                        raise
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
