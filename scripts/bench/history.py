"""How long `selbu-p2p history` takes over 1,000 games: `python -m scripts.bench.history [--real]`.

A thousand full records would take over an hour to make, and with a warm index none of them is read. So
`measure` indexes full five-seat games, played through the rules alone, under stub files. `--real` adds
1,000 real records of the shortest game there is, two seats and two rounds, which takes some minutes.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from p2p_selbu.store.history.scan import RecordScanner, summary
from p2p_selbu.store.home import records_folder
from p2p_selbu.store.records import Record
from tests.game.playing import NAMES, play_game
from tests.protocol.playing import record_bytes

GAMES = 1000
_FIRST_START = 1_800_000_000
_SETTLE_SECONDS = 2.1  # the index does not trust the times of a younger file


def measure() -> dict[str, float]:
    """Seconds for the whole command, Python's start included."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        no_games = _warm(home)
        _fill_with_full_sheets(home)
        return {
            "no games": no_games,
            "1,000 full games": _warm(home),
            "1,000 full games, --json": _warm(home, "--json"),
            "1,000 full games, --csv": _warm(home, "--csv"),
        }


def measure_real() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        _fill_with_real_games(home)
        return {"1,000 real records, the first time": _seconds(home), "1,000 real records": _warm(home)}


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
    with RecordScanner.open(home) as scanner:
        for seed, path in enumerate(paths):
            events = play_game(seed, NAMES[seed % 6 :][:5])
            scanner.add_verdict(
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
    for name, seconds in (measure() | (measure_real() if "--real" in sys.argv else {})).items():
        print(f"{seconds:7.2f} s  {name}")
