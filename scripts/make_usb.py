"""Make a folder for a USB stick that installs selbu-p2p with no internet."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from environment import CONSTRAINTS, ROOT, Environment, SetUpError, plain_errors, say

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
# Wheel tags, those that run on the oldest systems first.
SYSTEMS = {
    "linux-x86": ("manylinux2014_x86_64", "manylinux_2_28_x86_64"),
    "linux-arm": ("manylinux2014_aarch64", "manylinux_2_28_aarch64"),
    "macos-arm": ("macosx_11_0_arm64",),
    "macos-x86": ("macosx_11_0_x86_64", "macosx_13_0_x86_64"),
    "windows-x86": ("win_amd64",),
    "windows-arm": ("win_arm64",),
}
# zeroconf has no wheel for this.
UNAVAILABLE = {("macos-x86", "3.15")}
# pip judges a dependency's conditions by the machine that it runs on, whatever it downloads for.
ONLY_ON_WINDOWS = ("colorama",)

README = """\
selbu-p2p: Selbu-whist for LAN parties

You need Python, but no internet. Open a terminal in this folder and run:
Du trenger Python, men ikke internett. Åpne en terminal i denne mappen og kjør:

    python3 install.py     (Linux, macOS)
    py install.py          (Windows)

Systems and Python versions / systemer og Python-versjoner:

{systems}
"""


class Packer:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._environment = Environment(scratch / "environment")
        self._environment.create()
        self._pip_command = self._environment.find_pip()
        # This pip has to run on the oldest Python that we pack for.
        folder = scratch / "pip"
        self._pip(
            "download", "--dest", folder, "--only-binary", ":all:", "--python-version", PYTHONS[0], "pip"
        )
        self._pip("wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
        [self._project] = scratch.glob("selbu_p2p-*.whl")

    def pack(self, system: str, python: str) -> bool:
        folder = self._scratch / f"{system}-{python}"
        download = ["download", "--dest", folder, "--only-binary", ":all:", "--python-version", python]
        download += [f"--platform={tag}" for tag in SYSTEMS[system]]
        download += [self._project, *(ONLY_ON_WINDOWS if system.startswith("windows") else ())]
        # Some packages have stopped making wheels for Intel Macs, and an older release must do.
        for pins, how in (
            (["--constraint", CONSTRAINTS], "pinned versions"),
            ([], "newest versions that fit"),
        ):
            try:
                self._pip(*download, *pins)
            except SetUpError as error:
                failure = error
                shutil.rmtree(folder, ignore_errors=True)
            else:
                say(f"{system}, Python {python}: {how}")
                return True
        say(f"{system}, Python {python}: left out. {failure}")
        return False

    def copy_to(self, wheels: Path) -> None:
        wheels.mkdir()
        for wheel in self._scratch.glob("*/*.whl"):
            if not (wheels / wheel.name).exists():
                shutil.copyfile(wheel, wheels / wheel.name)

    def _pip(self, *arguments: object) -> None:
        command = [*self._pip_command, *map(str, arguments), "--quiet"]
        done = subprocess.run(command, env=self._environment.variables(), capture_output=True)
        if done.returncode:
            lines = done.stderr.decode(errors="replace").strip().splitlines() or ["no reason given"]
            cause = next((line for line in lines if line.startswith("ERROR")), lines[-1])
            raise SetUpError("pip: " + cause.partition(" (from versions:")[0])


def make(folder: Path, systems: "list[str]", pythons: "list[str]") -> bool:
    """Fill the folder for these systems and Pythons, and return whether all that was asked for is there."""
    if folder.exists() and any(folder.iterdir()):
        raise SetUpError(f"{folder} is not empty. Name a new folder, such as {folder / 'selbu-p2p'}.")
    folder.mkdir(parents=True, exist_ok=True)
    asked = list(product(dict.fromkeys(systems), dict.fromkeys(pythons)))
    targets = [target for target in asked if target not in UNAVAILABLE] or asked
    # Nothing reaches the stick before all is downloaded, so a failed run can simply be repeated.
    with tempfile.TemporaryDirectory() as scratch:
        packer = Packer(Path(scratch))
        with ThreadPoolExecutor(3) as pool:
            succeeded = list(pool.map(packer.pack, *zip(*targets, strict=True)))
        packed = [target for target, is_packed in zip(targets, succeeded, strict=True) if is_packed]
        if not packed:
            raise SetUpError("No system could be packed.")
        packer.copy_to(folder / "wheels")
    shutil.copyfile(ROOT / "scripts" / "usb_install.py", folder / "install.py")
    shutil.copyfile(ROOT / "scripts" / "environment.py", folder / "environment.py")
    rows = (
        f"    {system:12} {', '.join(python for other, python in packed if other == system)}"
        for system in dict(packed)
    )
    (folder / "README.txt").write_text(README.format(systems="\n".join(rows)), encoding="utf-8")
    megabytes = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
    print(f"{folder} is ready: {megabytes:.0f} MB, for {len(packed)} of {len(asked)} systems and versions.")
    return packed == targets


if __name__ == "__main__":
    with plain_errors():
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("folder", type=Path, help="a new or empty folder")
        parser.add_argument(
            "--system", action="append", choices=SYSTEMS, help="may be repeated; default: all"
        )
        parser.add_argument(
            "--python", action="append", metavar="3.N", help=f"may be repeated; default: {', '.join(PYTHONS)}"
        )
        asked = parser.parse_args()
        sys.exit(0 if make(asked.folder, asked.system or SYSTEMS, asked.python or PYTHONS) else 1)
