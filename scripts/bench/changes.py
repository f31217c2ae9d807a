"""Measures what coming and going costs: a newcomer's wait, a change of roster, and each deal's muster."""

import os
import subprocess
import time
from collections.abc import Iterator
from statistics import mean, median

from scripts.bench.figure import Figure, ratio
from scripts.bench.games import play_rounds
from scripts.bench.seats import LOOPBACK, PROGRAM, Seat, SeatProcesses, processor_seconds, seat_processes

_NEWCOMERS = 3
_HANDOVERS = 7
# The program, as it plays when a guest has release 1.0.
_AT_VERSION_1 = [
    PROGRAM[0],
    "-c",
    "import runpy, p2p_selbu.protocol.versions as v; v.newest = lambda: 1;"
    "runpy.run_module('p2p_selbu', run_name='__main__')",
]


def newcomer() -> Iterator[Figure]:
    """Measure how long newcomers take to catch up and knock. Each is refused, so five seats remain."""
    waits, spent = [], []
    with seat_processes() as table:
        table.gather(5)
        play_rounds(table, 18)
        table.until(lambda: all(seat.ask for seat in table.seats))
        for number in range(_NEWCOMERS):
            began = time.perf_counter()
            late = _knock(table, f"N{number}")
            waits.append(max(table.all_see("knock", number + 1)) - began)
            spent.append(processor_seconds(late.process.pid))
            table.seats[0].write(refuse=f"N{number}")
            late.process.kill()
        play_rounds(table, 20, first=19)
        table.all_see("end", 1)
        for seat in table.seats:
            seat.process.wait()
        record = table.seats[0].seen("end")[0]["record"]
        verifies = [_verify(record, table) for _ in range(_NEWCOMERS)]
    verify, verify_spent = map(median, zip(*verifies, strict=True))
    yield ratio("`join --late` in round 19 until all hear it, against `verify`", median(waits), verify, 1.5)
    yield ratio("  in processor time", median(spent), verify_spent, None)


def handovers() -> Iterator[Figure]:
    """Measure what a handover adds to the wait for a deal. One of five seats changes every other round."""
    plain, changed = [], []
    with seat_processes() as table:
        table.gather(5, "--max-cards", 8)
        for number in range(_HANDOVERS):
            round_ = 2 * number + 1
            table.until(lambda: all(seat.ask for seat in table.seats))
            leaver, friend = table.seats[0], _knock(table, name := f"N{number}")
            table.until(lambda name=name: all(_knocks_at(seat, name) for seat in table.seats))
            for seat in table.seats:
                seat.write(admit=name)
            table.seats.remove(leaver)
            leaver.send(hand_over=name)
            changed.append(_wait_after(table, round_, friend))
            leaver.process.wait()
            plain.append(_wait_after(table, round_ + 1))
    usual, added = median(plain), median(changed) - median(plain)
    yield ratio("what a handover adds to the wait for a deal, against that wait", added, usual, 1)
    yield ratio("  the last one, which retells the most", changed[-1] - plain[-1], plain[-1], None)


def muster() -> Iterator[Figure]:
    """Measure what the muster costs, with tables of versions 3 and 1 that take turns round by round."""
    with seat_processes() as new, seat_processes(_AT_VERSION_1) as old:
        for version, table in (3, new), (1, old):
            table.gather(5, "--max-cards", 6)
            table.all_see("deal", 1)
            assert table.seats[0].seen("start")[0]["protocol"] == version
        rounds = [[play_rounds(table, at, first=at) for table in (new, old)] for at in range(1, 12)]
    by_version = list(zip(*rounds, strict=True))
    waits = [median(seconds for each in timings for seconds in each.deals.values()) for timings in by_version]
    spent = [mean(seconds for each in timings for seconds in each.deal_processor) for timings in by_version]
    yield ratio("score to next hand, version 3 against version 1", *waits, None)
    yield ratio("  in a peer's processor time", *spent, None)


def _knock(table: SeatProcesses, name: str) -> Seat:
    address = table.seats[-1].seen("listening")[0]["address"]
    table.start("join", address, "--late", "--name", name, *LOOPBACK)
    return table.seats.pop()


def _knocks_at(seat: Seat, name: str) -> bool:
    return any(knock["name"] == name for knock in seat.seen("knock"))


def _wait_after(table: SeatProcesses, round_: int, newcomer: Seat | None = None) -> float:
    """Play the round, and give the time from its first score to the last hand of the next."""

    def told(kind: str, number: int) -> list[float]:
        firsts = (next((e for e in seat.seen(kind) if e["round"] == number), None) for seat in table.seats)
        return [event["at"] for event in firsts if event]

    while not told("score", round_):
        table.until(lambda: told("score", round_) or any(seat.ask for seat in table.seats))
        for seat in () if told("score", round_) else table.seats:
            if seat.ask:
                seat.send(**{"card" if seat.ask["what"] == "card" else "bid": seat.ask["legal"][0]})
    scored = min(told("score", round_))
    table.seats += [newcomer] if newcomer else []
    table.until(lambda: all(seat.ask for seat in table.seats) and len(told("deal", round_ + 1)) == 5)
    return max(told("deal", round_ + 1)) - scored


def _verify(record: str, table: SeatProcesses) -> tuple[float, float]:
    """Run `verify` on the record, and give its time and its processor time."""
    began, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([*PROGRAM, "verify", record, "--home", table.home], check=True, capture_output=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - before
