"""How long `selbu-p2p history` takes over 1,000 real records. Run as `python -m scripts.bench.history`.

The games are the shortest there are, two seats and two rounds, since a full one takes seconds to make.
With a warm index no record is read, so only the length of the score sheets matters. To show that too,
a second home has an index of full five-seat games, played through the rules alone, beside stub files.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from p2p_selbu.store.history_shelf import Shelf, summary
from p2p_selbu.store.home import records_folder
from p2p_selbu.store.records import Record
from tests.game.playing import NAMES, play_game
from tests.table.playing import record_bytes

GAMES = 1000
_FIRST_START = 1_800_000_000
_SETTLE_SECONDS = 2.1  # the index does not trust the times of a younger file


def measure() -> dict[str, float]:
    """Seconds for the whole command, Python's start included. It takes a few minutes to make the records."""
    with tempfile.TemporaryDirectory() as folder:
        empty, short, full = (Path(folder, name) for name in ("empty", "short", "full"))
        _fill_with_real_games(short)
        _fill_with_full_sheets(full)
        return {
            "no games": _warm(empty),
            "first listing, which verifies every record": _seconds(short),
            "1,000 short games": _warm(short),
            "1,000 full games": _warm(full),
            "1,000 full games, --json": _warm(full, "--json"),
            "1,000 full games, --csv": _warm(full, "--csv"),
        }


def _fill_with_real_games(home: Path) -> None:
    records_folder(home).mkdir(parents=True)
    for seed in range(GAMES):
        data = record_bytes(seed=seed, started=_FIRST_START + seed)
        (records_folder(home) / f"{seed}.selbu").write_bytes(data)


def _fill_with_full_sheets(home: Path) -> None:
    records_folder(home).mkdir(parents=True)
    paths = [records_folder(home) / f"{seed}.selbu" for seed in range(GAMES)]
    for path in paths:
        path.write_text(path.name)
    time.sleep(_SETTLE_SECONDS)
    with Shelf.open(home) as shelf:
        for seed, path in enumerate(paths):
            events = play_game(seed, NAMES[seed % 6 :][:5])
            shelf.vouch_for(
                path, summary(Record(events[0].table, _FIRST_START + seed, events[0].table, events))
            )


def _warm(home: Path, *options: str) -> float:
    return median(_seconds(home, *options) for _ in range(5))


def _seconds(home: Path, *options: str) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "p2p_selbu", "history", "--home", str(home), *options]
    run = subprocess.run(command, capture_output=True, check=True)
    if run.stderr:
        raise RuntimeError(run.stderr.decode(errors="replace"))
    return time.perf_counter() - began


if __name__ == "__main__":
    for name, seconds in measure().items():
        print(f"{seconds:7.2f} s  {name}")
