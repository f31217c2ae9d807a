"""The home folder, and writing a file in it so that a power cut leaves all of it or nothing."""

import contextlib
import glob
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from p2p_selbu.errors import StorageError

MAX_RECORD_BYTES = 64 * 1024 * 1024
_NAME = "selbu-p2p"


class FileTooBig(StorageError):
    """A file in the home is larger than any real one of its kind. It is neither read nor replaced."""

    def __init__(self, path: Path, size: int, limit: int) -> None:
        super().__init__("home.too-big", path=path, size=-(-size // 2**20), limit=limit // 2**20)
        self.path = path


def find_home(given: Path | None) -> Path:
    chosen = given or os.environ.get("SELBU_HOME") or _usual_home()
    return Path(os.path.expanduser(chosen)).absolute()


def _usual_home() -> Path:
    """The system's place for our data. `$XDG_DATA_HOME` moves it, but never away from what is stored.

    On macOS only the newer releases of platformdirs obey that variable, so games may be in either place.
    """
    moved = Path(os.path.expanduser(os.environ.get("XDG_DATA_HOME", "")), _NAME)
    if sys.platform == "win32" or "XDG_DATA_HOME" not in os.environ:
        return platformdirs.user_data_path(_NAME, appauthor=False)
    usual = Path.home() / ("Library/Application Support" if sys.platform == "darwin" else ".local/share")
    places = [moved, usual / _NAME] if moved.is_absolute() else [usual / _NAME]
    return max(places, key=lambda place: (_has_games(place), os.path.isdir(place)))


def _has_games(home: Path) -> bool:
    return any(any(glob.iglob(each, root_dir=home)) for each in ("records/*.selbu", "journals*/*.journal"))


def real_path(path: Path) -> Path:
    """Where other programs find the file. Windows redirects AppData for the Microsoft Store's Python."""
    return Path(os.path.realpath(path)) if "WindowsApps" in sys.base_prefix else path


def records_folder(home: Path) -> Path:
    return home / "records"


def record_path(home: Path, started: int, final_hash: str) -> Path:
    """Where a game's record is saved. Every process picks the same name, so a shared home holds one copy."""
    return records_folder(home) / f"{datetime.fromtimestamp(started, UTC):%Y-%m-%d}-{final_hash[:16]}.selbu"


def journals_folder(home: Path, version: int) -> Path:
    """The folder for journals of this format.

    Each format has its own: release 1.0 resumes no game at all beside a journal that it cannot read.
    """
    return home / ("journals" if version == 1 else f"journals-{version}")


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError("home.unwritable", path=path, cause=error.strerror or error) from None


def prepare(home: Path) -> None:
    """Make the records folder and try writing there, so that a fault shows before the game and not after."""
    with writing(home):
        records_folder(home).mkdir(parents=True, exist_ok=True)
    with writing(records_folder(home)), tempfile.TemporaryFile(dir=records_folder(home), buffering=0) as file:
        file.write(b"?")


def check_size(path: Path, limit: int) -> bool:
    """Whether there is an ordinary file to read. Raises `FileTooBig` if it is over the limit."""
    try:
        status = path.stat()
    except OSError:
        return False
    if status.st_size > limit:
        raise FileTooBig(path, status.st_size, limit)
    return stat.S_ISREG(status.st_mode)


def read_limited(path: Path, limit: int) -> bytes:
    """The whole of a small file. Raises `FileTooBig` or `OSError`. A pipe, which may never end, is empty."""
    return path.read_bytes() if check_size(path, limit) or not path.exists() else b""


def write_whole(path: Path, data: bytes) -> None:
    """Replace the file in one step. It is readable by its owner alone."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
        try:
            with open(handle, "wb") as file:
                file.write(data)
                file.flush()
                sync(handle)
            os.replace(draft, path)
        except BaseException:
            Path(draft).unlink(missing_ok=True)
            raise
        _sync_folder(path.parent)


def sync(handle: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # A plain fsync there stops at the drive's cache. Some file systems lack the full one.
        with contextlib.suppress(OSError):
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
            return
    getattr(os, "fdatasync", os.fsync)(handle)


def _sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and some network file systems cannot sync one.
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
