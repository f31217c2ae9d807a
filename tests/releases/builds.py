"""The releases that today's build must stay true to, and how to install and run each.

Every build is run as a user runs it. Nothing in this folder imports the package.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from scripts.environment import PYTHON_VERSION, ROOT, Environment
from tests.processes.party import LOOPBACK, PATIENCE

# A release, its commit, and the newest version of the protocol that it speaks. A row is never taken out.
RELEASES = {
    "1.0": ("51faedd", 1),
    "2.0": ("7c4912e", 2),
}


@dataclass(frozen=True)
class Build:
    name: str
    program: tuple[str, ...]
    source: Path  # its checkout, for the manual that came with it
    protocol: int = 3  # the newest that it speaks; the default is today's

    def run(self, *words, home):
        """One command that ends by itself."""
        return subprocess.run(
            [*self.program, *map(str, words), "--home", str(home)],
            env=os.environ | {"LC_ALL": "C", "SELBU_PASSWORD": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )

    def output(self, *words, home):
        done = self.run(*words, home=home)
        assert (done.returncode, done.stderr) == (0, ""), f"{self.name}: {words}"
        return done.stdout

    def report(self, *words, home):
        return [json.loads(line) for line in self.output(*words, home=home).splitlines()]

    def seat(self, party, name, command, *words):
        """Start a player, with the home of that name."""
        listen = () if command == "play" else LOOPBACK
        options = "--ui", "json", "--name", name, "--home", party.home(name)
        return party.start([*self.program, command, *words, *listen, *options])


TODAY = Build("today's build", (sys.executable, "-m", "p2p_selbu"), ROOT)


def install(name):
    """The release in an environment of its own, with the versions that it pinned. It is made once."""
    commit, protocol = RELEASES[name]
    environment = Environment(ROOT / ".venvs" / f"release-{commit}-{PYTHON_VERSION}")
    source, stamp = environment.folder / "source", environment.folder / "installed"
    environment.folder.parent.mkdir(exist_ok=True)
    with FileLock(f"{environment.folder}.lock"):
        if not (stamp.exists() and Path(environment.python).exists()):
            environment.create()
            _export(commit, source)
            pinned = "--prefer-binary", "--constraint", str(source / "constraints.txt")
            command = [*environment.find_pip(), "install", "--quiet", *pinned, str(source)]
            assert environment.works(command, silent=False), f"pip could not install release {name}"
            stamp.touch()
    # Without -I, Python would find today's package first, in the working folder or on PYTHONPATH.
    return Build(f"release {name}", (environment.python, "-I", "-m", "p2p_selbu"), source, protocol)


def _export(commit, folder):
    with tempfile.TemporaryFile() as file:
        status = subprocess.call(["git", "archive", "--format=zip", commit], cwd=ROOT, stdout=file)
        assert status == 0, f"git has no commit {commit}. These tests need a clone with its whole history."
        zipfile.ZipFile(file).extractall(folder)
