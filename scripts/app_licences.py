"""Collects the licence of everything in the single file: Python, its packages and the system's libraries."""

import json
import os
import platform
import re
import subprocess
import sys
import sysconfig
from collections import defaultdict
from importlib import metadata
from pathlib import Path

_LICENCE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
_PYTHONS_OWN = re.compile(r"(lib)?python[\d.]*(\.(so|dll|dylib).*)?|.*\.(cpython-.*|pyd)", re.IGNORECASE)
NOT_FOUND = "The machine that built this file had no licence text for it."


def notices(binaries, datas) -> str:
    """Make the text that `--licences` prints, from PyInstaller's lists of (name, source, kind)."""
    from ssl import OPENSSL_VERSION  # here, since the Python that runs make_app.py may lack it

    held = {Path(source).resolve() for _, source, kind in (*binaries, *datas) if kind != "SYMLINK"}
    # Modules are compiled into the build's own folder, so their packages are known by name.
    modules = {Path(name).with_suffix(".py").as_posix() for name, _, _ in datas if name.endswith(".pyc")}
    libraries = {Path(source).resolve() for _, source, kind in binaries if kind != "SYMLINK"}
    sections = {f"Python {platform.python_version()}": _python(), OPENSSL_VERSION: _openssl()}
    # Of two with one name, the first on the path is the one that is imported.
    packages = {each.name.lower(): each for each in reversed(list(metadata.distributions()))}
    for _, package in sorted(packages.items()):
        files = {Path(file.locate()).resolve(): file.as_posix() for file in package.files or ()}
        is_held = held & files.keys() or modules & set(files.values()) or package.name == "pyinstaller"
        if is_held and package.name != "selbu-p2p":
            sections[f"{package.name} {package.version}"] = _package(package)
        libraries -= files.keys()
    by_text = defaultdict(list)
    for path in sorted(libraries):
        if not _PYTHONS_OWN.fullmatch(path.name):
            by_text[_read(_conda(path) or _debian(path) or _rpm(path) or _beside(path))].append(path.name)
    sections |= {", ".join(names): text for text, names in by_text.items()}
    parts = [f"{'=' * 78}\n{name}\n{'=' * 78}\n\n{text or NOT_FOUND}" for name, text in sections.items()]
    return "\n\n".join(["Beside selbu-p2p, this file holds the following, each under its own terms.", *parts])


def _python() -> str:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    return _read([path for folder in folders for path in Path(folder).glob("LICENSE*")][:1])


def _openssl() -> str:
    """Give OpenSSL's licence, Apache 2.0. Not every Python brings the text, but `cryptography` does."""
    text = _read(file.locate() for file in metadata.files("cryptography") if file.name == "LICENSE.APACHE")
    return f"Copyright The OpenSSL Project Authors. The package cryptography holds a copy too.\n\n{text}"


def _package(package: metadata.Distribution) -> str:
    files = [file for file in package.files if _LICENCE.search(file.name) and ".py" not in file.suffix]
    named = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
    return _read(file.locate() for file in files) or named


def _conda(library: Path) -> "list[Path]":
    prefix = Path(sys.base_prefix).resolve()
    for path in prefix.glob("conda-meta/*.json"):
        package = json.loads(path.read_bytes())
        if library in (prefix / name for name in package.get("files", ())):
            return sorted(Path(package.get("extracted_package_dir", ""), "info", "licenses").rglob("*"))
    return []


def _debian(library: Path) -> "list[Path]":
    for line in _output("dpkg-query", "--search", f"*/{library.name}"):
        if (path := Path("/usr/share/doc", line.partition(":")[0], "copyright")).is_file():
            # Debian keeps one copy of the common licences, and refers to it.
            common = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", _read([path]))
            return [path, *map(Path, sorted(set(common)))]
    return []


def _rpm(library: Path) -> "list[Path]":
    return list(map(Path, _output("rpm", "--query", "--licensefiles", "--file", str(library))))


def _beside(library: Path) -> "list[Path]":
    """Find the licence where Homebrew and Python's installers put it: in the library's folder, or above."""
    return [path for up in library.parents[:2] for path in sorted(up.iterdir()) if _LICENCE.match(path.name)]


def _output(*command: str) -> "list[str]":
    try:
        return os.fsdecode(subprocess.check_output(command, stderr=subprocess.DEVNULL)).splitlines()
    except (OSError, subprocess.CalledProcessError):
        return []


def _read(paths) -> str:
    texts = (Path(path).read_text("utf-8", "replace").strip() for path in paths if Path(path).is_file())
    return "\n\n".join(dict.fromkeys(texts))
