"""Measures how long a player waits, as ratios to the last release.

The two builds take turns within one run, so that a slow spell of the machine hits both alike.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median

from scripts.bench.figure import Figure, percentile, ratio
from scripts.bench.games import kill_and_resume, play_rounds
from scripts.bench.screen import shown_address, terminal
from scripts.bench.seats import LOOPBACK, PROGRAM, seat_processes
from tests.netns import Lan, why_not
from tests.releases.builds import RELEASES, install

_RELEASE = list(RELEASES)[-1]
_NO_SLOWER = 1.1
_RECORDS = 10
_TURNS = 15
_MENU_TEXT = rb"Host a table"

Program = Sequence[str]


def at_the_table() -> Iterator[Figure]:
    """Time a five-seat game of each build, round by round. Every seat is killed once in the last round."""
    release = install(_RELEASE).program
    with seat_processes() as new, seat_processes(release) as old:
        tables = new, old
        for table in tables:
            table.gather(5)
            table.all_see("deal", 1)
        rounds = [[play_rounds(table, round_, first=round_) for table in tables] for round_ in range(1, 20)]
        resumes = []
        for number in range(5):
            for table in tables:
                table.until(lambda table=table: all(seat.ask for seat in table.seats))
                time.sleep(1)  # the others are still linking up with the last one to come back
                resumes.append(kill_and_resume(table, number))
        play_rounds(old, 20, first=20)
        old.all_see("end", 1)
        record = old.seats[0].seen("end")[0]["record"]
        verify = _in_turns(_TURNS, lambda program: _command(program, old.home, "verify", record), release)
    by_build = list(zip(*rounds, strict=True))
    deals = [[seconds for each in timings for seconds in each.deals.values()] for timings in by_build]
    cards = [[seconds for each in timings for seconds in each.cards] for timings in by_build]
    resume = median(resumes[::2]), median(resumes[1::2])
    yield ratio("resume in the last round, until it asks", *resume, _NO_SLOWER)
    yield ratio("score to next hand, median", *map(median, deals), _NO_SLOWER)
    yield ratio("card chosen to shown everywhere, median", *map(median, cards), _NO_SLOWER)
    yield ratio("  95th percentile", *(percentile(each, 0.95) for each in cards), None)
    yield ratio("verify of the release's record", *verify, _NO_SLOWER)


def new_records() -> Iterator[Figure]:
    release = install(_RELEASE)
    records = _full_records(release.program, release.source.parent / "benchmark-records")

    def history(program: Program) -> float:
        with tempfile.TemporaryDirectory() as home:
            shutil.copytree(records, Path(home, "records"))
            return _command(program, Path(home), "history", "--json")

    seconds = _in_turns(3, history, release.program)
    yield ratio(f"history of {_RECORDS} new full records", *seconds, _NO_SLOWER)


def start_up() -> Iterator[Figure]:
    release = install(_RELEASE).program
    yield ratio("start until the lobby is on screen", *_in_turns(_TURNS, _lobby, release), _NO_SLOWER)
    yield ratio("start until a JSON game asks", *_in_turns(_TURNS, _first_ask, release), _NO_SLOWER)
    yield ratio("--help", *_in_turns(_TURNS, _help, release), _NO_SLOWER)
    if reason := why_not():
        print(f"no figure for the start menu, which searches the LAN: {reason}")
        return
    with Lan() as lan:
        host = lan.add_host()
        seconds = _in_turns(_TURNS, lambda program: _menu(host.command(program)), release)
    yield ratio("start until the menu is on screen", *seconds, _NO_SLOWER)


def _in_turns(times: int, seconds: Callable[[Program], float], release: Program) -> tuple[float, float]:
    """Time today's build and the release in turns, and give the median of each."""
    today, then = zip(*[(seconds(PROGRAM), seconds(release)) for _ in range(times)], strict=True)
    return median(today), median(then)


def _command(program: Program, home: Path, *words: str) -> float:
    began = time.perf_counter()
    done = subprocess.run([*program, *words, "--home", home], capture_output=True, check=True)
    if done.stderr:
        raise RuntimeError(done.stderr.decode(errors="replace"))
    return time.perf_counter() - began


def _help(program: Program) -> float:
    began = time.perf_counter()
    subprocess.run([*program, "--help"], capture_output=True, check=True)
    return time.perf_counter() - began


def _lobby(program: Program) -> float:
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        with terminal(Path(home), "host", *LOOPBACK, program=program) as screen:
            shown_address(screen)
            return time.perf_counter() - began


def _menu(program: Program) -> float:
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        with terminal(Path(home), program=program) as screen:
            screen.wait_for(_MENU_TEXT)
            return time.perf_counter() - began


def _first_ask(program: Program) -> float:
    with seat_processes(program) as table:
        began = time.perf_counter()
        seat = table.start("play", "--bot-level", "normal")
        table.until(lambda: seat.ask)
        return seat.seen("ask")[0]["at"] - began


def _full_records(program: Program, folder: Path) -> Path:
    """Fill a folder with records of twenty-round games among five. They take minutes, so they are kept."""
    folder.mkdir(exist_ok=True)
    while len(list(folder.glob("*.selbu"))) < _RECORDS:
        with seat_processes(program) as table:
            table.gather(5)
            play_rounds(table, 20)
            table.all_see("end", 1)
            shutil.copy(table.seats[0].seen("end")[0]["record"], folder)
    return folder
