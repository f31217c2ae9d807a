"""Run Windows' Python under Wine, with the game's dependencies: python3 scripts/wine.py [PYTHON ARGUMENTS]

    python3 scripts/wine.py -m p2p_selbu play --ui plain
    python3 scripts/wine.py -m pytest tests/store

It needs x86-64 Linux with Wine, binutils and micromamba. The first run sets up `.venvs/wine`.

Everything that makes up for a fault of Wine's is in this file, and changes only Wine. Python and the
packages stay as they were published, so a program that is built from them carries no patch.
"""

import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if __package__:
    from .environment import CONSTRAINTS, ROOT, Environment, SetUpError, make_once, plain_errors, requirements
else:
    from environment import CONSTRAINTS, ROOT, Environment, SetUpError, make_once, plain_errors, requirements

# On Wine 8, Python 3.12 and later abort in propsys.dll.
_PYTHON_VERSION = "3.11"
# pip judges a dependency's conditions by the machine that it runs on, whatever it installs for.
_ONLY_ON_WINDOWS = ("colorama", "pefile", "pywin32-ctypes")
_TOOLS = {
    "wine": "sudo apt install --no-install-recommends wine wine64",
    "objdump": "sudo apt install binutils",
    "micromamba": "it is in conda-forge, and fetches Windows' Python from there",
}

_SYSTEM = ROOT / ".venvs" / "wine" / "system"
_PACKAGES = ROOT / ".venvs" / "wine" / "packages"
_PREFIX = _SYSTEM / "prefix"
_PYTHON_FOLDER = _SYSTEM / "python"
_RENAMED = _SYSTEM / "renamed"

PYTHON = ("wine", str(_PYTHON_FOLDER / "python.exe"))
# conda keeps the libraries of Python's own modules here.
LIBRARIES = _PYTHON_FOLDER / "Library" / "bin"

# WSAIoctl(socket, code, ...) with SIO_BSP_HANDLE_SELECT changed into SIO_BASE_HANDLE.
_IOCTL = """
    .globl WSAIoctl
WSAIoctl:
    cmp $0x4800001C, %edx
    jne 1f
    mov $0x48000022, %edx
1:  jmp *__imp_wine_ioctl(%rip)
"""


def prepare() -> None:
    for tool, how in _TOOLS.items():
        if not shutil.which(tool):
            raise SetUpError(f"Running Windows programs needs {tool}: {how}.")
    wine_version = _run("wine", "--version")
    make_once(_SYSTEM, _PREFIX, [Path(__file__).read_bytes(), wine_version], _make_system)
    wanted = [*requirements(), *requirements("test", "app"), *_ONLY_ON_WINDOWS]
    make_once(_PACKAGES, _PACKAGES, [wanted, CONSTRAINTS.read_bytes()], lambda: _install(wanted))


def windows_path(path: Path) -> str:
    return "Z:" + str(path.resolve()).replace("/", "\\")


@contextmanager
def running(launcher: "list[str] | None" = None) -> Iterator["dict[str, str]"]:
    """Starts a Wine of the block's own, and gives the environment variables that send a program to it.

    Wine's server opens every socket, so `launcher` decides which network namespace the programs are in.
    Whatever still runs in this Wine ends with the block.
    """
    with tempfile.TemporaryDirectory(prefix="selbu-wine-") as prefix:
        # Each folder has its own server. The folders can share all that is large.
        for path in _PREFIX.iterdir():
            if path.is_dir():
                Path(prefix, path.name).symlink_to(path)
            else:
                shutil.copy(path, prefix)
        with _server(Path(prefix), launcher or []) as variables:
            yield variables


@contextmanager
def _server(prefix: Path, launcher: "list[str]") -> Iterator["dict[str, str]"]:
    variables = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # Nothing may open a dialog: no offer to install Mono or Gecko, and no debugger.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=;ucrtbase,ws2_32=n,b",
        "WINEDLLPATH": str(_RENAMED),
        # Wine reads file names and arguments by the locale.
        "LC_ALL": "C.UTF-8",
        # Compiling is slow here, and bytecode with Windows' paths in it must stay out of the checkout.
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": windows_path(_SYSTEM / "bytecode"),
    }
    try:
        # Wine's services hold on to the streams of the program that starts them, so they are started here.
        _run(*launcher, "wineserver", "--persistent", **variables)
        _run(*launcher, "wine", "cmd", "/c", "exit", **variables)
        yield variables
    finally:
        for option in "--kill", "--wait":
            subprocess.call(["wineserver", option], env=os.environ | variables)


def _make_system() -> None:
    shutil.rmtree(_SYSTEM, ignore_errors=True)
    _PREFIX.mkdir(parents=True)
    # The cache is kept, since only it has the libraries' licences, which the single file prints.
    create = "micromamba", "create", "--yes", "--root-prefix", _SYSTEM / "cache", "--prefix", _PYTHON_FOLDER
    what = "--platform", "win-64", "--channel", "conda-forge", f"python={_PYTHON_VERSION}"
    _run(*create, *what, CONDA_OVERRIDE_WIN="10")
    # micromamba on Linux makes a `lib` beside `Lib`, and to Windows that is one name.
    shutil.rmtree(_PYTHON_FOLDER / "lib", ignore_errors=True)
    # conda's own setuptools and packaging would hide the pinned ones.
    site = _PYTHON_FOLDER / "Lib" / "site-packages"
    shutil.rmtree(site)
    site.mkdir()
    (site / "selbu.pth").write_text("../../../../packages\n../../../../../..\n")
    with _server(_PREFIX, []) as variables:
        _run("wine", "winecfg", "-v", "win10", **variables)
    libraries = _PREFIX / "drive_c" / "windows" / "system32"
    # Wine's C runtime lacks crealf, which numpy calls. conda-forge's Python brings Microsoft's own.
    (libraries / "ucrtbase.dll").unlink()
    shutil.copy(_PYTHON_FOLDER / "ucrtbase.dll", libraries)
    # Wine 8 lacks this library, where cryptography gets its random numbers.
    if not (libraries / "bcryptprimitives.dll").exists():
        _link(libraries / "bcryptprimitives.dll", ["EXPORTS", "ProcessPrng = advapi32.SystemFunction036"])
    _wrap_winsock(libraries / "ws2_32.dll")


def _wrap_winsock(library: Path) -> None:
    """Add the one socket call that trio needs to Wine's Winsock.

    Wine lacks SIO_BSP_HANDLE_SELECT, which trio asks for as it starts.

    Windows answers it as it does SIO_BASE_HANDLE, which Wine has. So Wine's Winsock gets another name,
    and a library that passes every call on to it takes its place.
    """
    halves = [
        *Path("/usr").glob("lib*/**/x86_64-*/ws2_32.*"),
        *Path("/opt").glob("wine*/**/x86_64-*/ws2_32.*"),
    ]
    if not halves:
        raise SetUpError("Wine's ws2_32.dll is neither under /usr nor under /opt.")
    for half in halves:
        (_RENAMED / half.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(half, _RENAMED / half.parent.name / f"ws2_wine{half.suffix}")
    table = _run("objdump", "-p", library).partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
    exports = [
        f"{name} @{int(index) + 1}" if name == "WSAIoctl" else f"{name} = ws2_wine.{name} @{int(index) + 1}"
        for index, name in re.findall(r"^\s*\[ *(\d+)\].* (\w+)$", table, re.MULTILINE)
    ]
    library.rename(library.with_name("ws2_wine.dll"))
    _link(library, ["IMPORTS", "wine_ioctl = ws2_wine.WSAIoctl", "EXPORTS", *exports], _IOCTL)


def _link(library: Path, definitions: "list[str]", assembly: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, code, listing = (Path(folder, name) for name in ("code.s", "code.o", "library.def"))
        source.write_text(assembly)
        listing.write_text("\n".join([f"LIBRARY {library.name}", *definitions, ""]))
        _run("as", source, "-o", code)
        _run("ld", "-m", "i386pep", "--shared", "--entry", "0", listing, code, "-o", library)


def _install(wanted: "list[str]") -> None:
    shutil.rmtree(_PACKAGES, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        environment = Environment(Path(folder))
        environment.create()
        command = [*environment.find_pip(), "install", "--quiet", "--no-compile", "--target", str(_PACKAGES)]
        command += ["--platform", "win_amd64", "--python-version", _PYTHON_VERSION, "--only-binary", ":all:"]
        if not environment.works([*command, "--constraint", str(CONSTRAINTS), *wanted], silent=False):
            raise SetUpError("The packages for Windows could not be installed; pip gives the cause above.")


def _run(*words: object, **variables: str) -> str:
    """Run a command and give its output. That goes through a file, as Wine's services hold a pipe open."""
    command = list(map(str, words))
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        status = subprocess.call(command, env=os.environ | variables, **streams)
        output.seek(0)
        if status:
            raise SetUpError(f"{output.read()}\n{' '.join(command)} failed with status {status}.")
        return output.read()


def _call_with_no_files(command: "list[str]", variables: "dict[str, str]") -> int:
    """Run a command with a pipe in place of each standard stream that is a file.

    Under Wine, Python cannot start if one of them is a Linux file.
    """
    relays = ("< <(cat)", "> >(cat)", "2> >(cat >&2)")
    needed = [relay for number, relay in enumerate(relays) if stat.S_ISREG(os.fstat(number).st_mode)]
    return subprocess.call(["bash", "-c", f'exec "$@" {" ".join(needed)}', "-", *command], env=variables)


if __name__ == "__main__":
    with plain_errors():
        prepare()
        with running() as variables:
            status = _call_with_no_files([*PYTHON, *sys.argv[1:]], os.environ | variables)
        sys.exit(status)
