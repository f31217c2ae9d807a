"""Measures fetching a club's games between real processes: `python -m scripts.bench.fetching [GAMES [MANY]]`.

The newcomer's club is of real full games among five, which take some seconds each to make. In a club that
everybody already has, no record is read, so there they are stub files with a verdict in the index.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from itertools import chain
from multiprocessing import Pool
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from p2p_selbu.game.evening import Club
from p2p_selbu.store import clubs
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history.index import Scope
from p2p_selbu.store.history.scan import RecordScanner, list_files
from p2p_selbu.store.home import records_folder
from scripts.bench.figure import Figure, ratio
from scripts.bench.games import bytes_received, play_rounds
from scripts.bench.seats import LOOPBACK, PROGRAM, SeatProcesses, seat_processes
from tests.protocol.stage import club_record

_ROUNDS = 7
_THINKING_SECONDS = 0.5  # before each round's bids, so that the fetch is under way when the deal comes
_SITTINGS = 5


def newcomer(games: int = 50) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name, Pool() as pool:
        folder = Path(name)
        club = _found_club(home := folder / "members")
        records_folder(copy := folder / "copy").mkdir(parents=True)
        for number, data in enumerate(pool.imap(partial(club_record, club, people=5), range(games))):
            for each in home, copy:
                (records_folder(each) / f"{number}.selbu").write_bytes(data)
        listing = _history(copy)
        _history(home)
        usual = _deals(home, shutil.copytree(home, folder / "member"))
        fetching = _deals(home, busy := folder / "busy")
        during = len(_fetched(busy))
        with seat_processes() as table:
            _sit_down(table, [home] * 4 + [idle := folder / "idle"])
            began = time.perf_counter()
            while len(_fetched(idle)) <= games:  # the club's first game comes too
                table.read(0.05)
                if time.perf_counter() - began > 60 + 10 * listing:
                    raise TimeoutError("the fetch has stopped")
            fetch = time.perf_counter() - began
    yield ratio(
        f"a deal while a newcomer fetches {games} full games, against a usual one", fetching, usual, 1.2
    )
    yield Figure("  games that had come by the last of those deals", during, "")
    yield ratio("that fetch, against `history` over the same files", fetch, listing, 1.3)


def known_club(many: int = 1000) -> Iterator[Figure]:
    """Measure sitting down with a club that both laptops have. The two sizes take turns."""
    with tempfile.TemporaryDirectory() as name:
        homes = {games: _two_homes(Path(name) / str(games), games) for games in (many, 10)}
        sittings = [[_sitting(each) for each in homes.values()] for _ in range(_SITTINGS)]
        moved = sum(len(_fetched(home)) for each in homes.values() for home in each)
    (large, large_bytes), (small, small_bytes) = (
        map(median, zip(*each, strict=True)) for each in zip(*sittings, strict=True)
    )
    yield ratio(f"`join` until the first bid in a known club of {many:,}, against 10", large, small, 1.1)
    yield Figure("  bytes received by then and in the next second", large_bytes / small_bytes, "times", 1.1)
    yield Figure("  games moved", moved, "", 0)


def _found_club(home: Path) -> Club:
    """Play the shortest game as a new club's first."""
    with seat_processes() as table:
        _sit_down(table, [home, home], "--max-cards", 1)
        for seat in table.seats:
            seat.send(auto=True)
        table.all_see("end", 1)
        for seat in table.seats:
            seat.process.wait()
    return clubs.known(home)[0].club


def _sit_down(table: SeatProcesses, homes: list[Path], *rules: object) -> float:
    """Start the club's table, and give the seconds from the first `join` until all are asked to bid."""
    options = "--players", len(homes), "--club", "Bench", "--new-evening", *rules
    host = table.start("host", "--name", "P0", *options, *LOOPBACK, home=homes[0])
    table.until(lambda: host.seen("lobby"))
    began = time.perf_counter()
    for number, home in enumerate(homes[1:], 1):
        table.start("join", host.events[0]["address"], "--name", f"P{number}", *LOOPBACK, home=home)
    return max(table.all_see("ask", 1)) - began


def _deals(members: Path, fifth: Path) -> float:
    deals: list[float] = []
    with seat_processes() as table:
        _sit_down(table, [members] * 4 + [fifth], "--max-cards", 10)
        for round_ in range(1, _ROUNDS + 1):
            time.sleep(_THINKING_SECONDS)
            deals += play_rounds(table, round_, first=round_).deals.values()
    return median(deals)


def _two_homes(folder: Path, games: int) -> list[Path]:
    _found_club(home := folder / "host")
    (past,) = history.load(home).games
    digests = [sha256(b"%d" % number).hexdigest() for number in range(games - 1)]
    for digest in digests:
        (records_folder(home) / f"{digest[:16]}.selbu").write_text(digest)
    homes = [home, shutil.copytree(home, folder / "guest")]
    time.sleep(2.1)  # the index does not trust the times of a younger file
    for each in homes:
        with RecordScanner(each, list_files(each)[0], Scope.ALL) as scanner:
            for digest in digests:
                stub = records_folder(each) / f"{digest[:16]}.selbu"
                scanner.add_verdict(stub, replace(past, table=digest, hash=digest))
        history.load(each)
        assert past.club and len(clubs.games(each, past.club.id)) == games
    return homes


def _sitting(homes: list[Path]) -> tuple[float, int]:
    with seat_processes() as table:
        seconds = _sit_down(table, homes)
        time.sleep(1)
        return seconds, sum(bytes_received(seat.process.pid) for seat in table.seats)


def _fetched(home: Path) -> list[Path]:
    return list(records_folder(home).glob("*.fetched.selbu"))


def _history(home: Path) -> float:
    began = time.perf_counter()
    subprocess.run([*PROGRAM, "history", "--home", home], check=True, capture_output=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:]))
    for figure in chain(newcomer(*sizes[:1]), known_club(*sizes[1:])):
        print(figure, flush=True)
