"""How long `selbu-p2p history` takes over 1,000 games, and the end of a game after 10,000:
`python -m scripts.bench.history [--real]`.

A thousand full records would take over an hour to make, and with a warm index none of them is read. So
`measure` indexes full five-seat games, played through the rules alone, under stub files. `--real` adds
1,000 real records of the shortest game there is, two seats and two rounds, which takes some minutes.
"""

import subprocess
import sys
import tempfile
import time
from hashlib import sha256
from pathlib import Path
from statistics import median
from typing import Any

from msgspec.structs import replace

from p2p_selbu.store.history.games import remember
from p2p_selbu.store.history.index import Scope
from p2p_selbu.store.history.scan import RecordScanner, list_files
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.home import records_folder
from p2p_selbu.store.records import Record
from tests.game.playing import NAMES, play_game
from tests.protocol.playing import record_bytes

GAMES = 1000
_DIFFERENT_GAMES = 100
_FIRST_START = 1_800_000_000
_SETTLE_SECONDS = 2.1  # the index does not trust the times of a younger file


def measure() -> dict[str, float]:
    """Time the whole `history` command in seconds, Python's start included."""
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


def measure_end() -> dict[str, float]:
    """Time the adding of a finished game. The first in a home builds the cache of marks from the index."""
    seconds = {}
    for games in 10, 10_000:
        with tempfile.TemporaryDirectory() as folder:
            _fill_with_full_sheets(home := Path(folder), games)
            first, *later = [_end_of_game(home, games + more) for more in range(6)]
            seconds[f"the end of a game after {games:,}, with no cache of marks"] = first
            seconds[f"the end of a game after {games:,}"] = median(later)
    return seconds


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


def _fill_with_full_sheets(home: Path, games: int = GAMES) -> None:
    records_folder(home).mkdir(parents=True)
    paths = [_stub(home, number) for number in range(games)]
    time.sleep(_SETTLE_SECONDS)
    with RecordScanner(home, list_files(home)[0], Scope.ALL) as scanner:
        sheets = [summary(_record(seed)) for seed in range(min(games, _DIFFERENT_GAMES))]
        for number, path in enumerate(paths):
            scanner.add_verdict(path, replace(sheets[number % len(sheets)], **_identity(number)))


def _identity(number: int) -> dict[str, Any]:
    digest = sha256(b"%d" % number).hexdigest()
    return {"table": digest, "started": _FIRST_START + number, "hash": digest}


def _record(number: int) -> Record:
    return Record(**_identity(number), events=play_game(number, NAMES[number % 6 :][:5]))


def _stub(home: Path, number: int) -> Path:
    path = records_folder(home) / f"2027-01-15-{_identity(number)['hash'][:16]}.selbu"
    path.write_text(path.name)
    return path


def _end_of_game(home: Path, number: int) -> float:
    path, record = _stub(home, number), _record(number)
    began = time.perf_counter()
    remember(home, path, record)
    return time.perf_counter() - began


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
    for name, seconds in (
        measure() | measure_end() | (measure_real() if "--real" in sys.argv else {})
    ).items():
        print(f"{seconds:7.3f} s  {name}")
