"""Writes vectors, and keeps a released one from being replaced."""

import sys
from hashlib import sha256
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "protocol" / "vectors"
LIST = Path(__file__).with_name("frozen.sha256")


def listed() -> dict[str, str]:
    """Give the SHA-256 of each frozen file, by its path from `FOLDER`."""
    return {name: digest for digest, name in map(str.split, LIST.read_text(encoding="utf-8").splitlines())}


def write(files: dict[str, bytes]) -> None:
    """Write these files. If any is frozen with other bytes, write none, and exit with their names."""
    frozen = listed()
    changed = [name for name in files if name in frozen and frozen[name] != sha256(files[name]).hexdigest()]
    if changed:
        sys.exit(f"Nothing is written, since these frozen vectors would change: {', '.join(changed)}")
    for name, data in files.items():
        (FOLDER / name).parent.mkdir(exist_ok=True)
        (FOLDER / name).write_bytes(data)
        print(f"{name}: {len(data)} bytes", file=sys.stderr)
