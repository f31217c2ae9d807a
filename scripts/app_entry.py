"""Starts the single file: clears up after killed copies, and runs the game or prints the licences."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

_LOCK, _MARK = "selbu-p2p.lock", "selbu-p2p.started"


def claim(folder: Path):
    """Lock the folder that this copy is unpacked in, and delete those beside it that no copy has locked.

    The lock holds for as long as the returned object, or the process, lives.
    """
    from filelock import FileLock

    lock = FileLock(folder / _LOCK)
    with suppress(OSError):
        lock.acquire(timeout=0)
        (folder / _MARK).touch()  # only now, so that a copy which is starting is never taken for a dead one
        owner = folder.stat().st_uid
        for other in (mark.parent for mark in folder.parent.glob(f"_MEI*/{_MARK}")):
            with suppress(OSError):  # a lock that is held gives a TimeoutError, which is one
                if other != folder and other.lstat().st_uid == owner and not other.is_symlink():
                    with FileLock(other / _LOCK, timeout=0):
                        pass
                    shutil.rmtree(other)
    return lock


def _run() -> None:
    from multiprocessing import freeze_support

    freeze_support()  # the history's workers are this same executable, and go no further
    folder = Path(__file__).parent
    _lock = claim(folder)
    if sys.argv[1:] in (["--licences"], ["--licenses"], ["--lisenser"]):
        from p2p_selbu.cli import console

        console.prepare_streams()
        with console.printing():
            print((folder / "licences.txt").read_text(encoding="utf-8"))
        console.flush_streams()
        return
    from p2p_selbu.cli import main

    main()


if __name__ == "__main__":
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
