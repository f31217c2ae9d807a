"""Measures whole games between real processes: the deal, a card, bytes, resume and verify."""

import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median

from scripts.bench.figure import TIME, Figure, percentile
from scripts.bench.seats import LOOPBACK, PROGRAM, SeatProcesses, megabytes, seat_processes
from tests.netns import Lan, why_not

_VOID_SAMPLES = 10
_DELAY_MS = 50


@dataclass
class Timings:
    deals: dict[int, float] = field(default_factory=dict)  # by round: from the first score to the last hand
    deal_processor: list[float] = field(default_factory=list)  # the mean over the peers
    cards: list[float] = field(default_factory=list)


def five_processes() -> Iterator[Figure]:
    with seat_processes() as table:
        table.gather(5)
        timings = play_rounds(table, 19)
        memory = max(megabytes(seat.process.pid) for seat in table.seats)
        received = max(bytes_received(seat.process.pid) for seat in table.seats)
        table.until(lambda: all(seat.ask for seat in table.seats))
        resume = kill_and_resume(table, 4)
        play_rounds(table, 20, first=20)
        table.all_see("end", 1)
        record = Path(table.seats[0].seen("end")[0]["record"])
        for seat in table.seats:
            seat.process.wait()
        began = time.perf_counter()
        subprocess.run([*PROGRAM, "verify", record], check=True, capture_output=True)
        verify, size = time.perf_counter() - began, record.stat().st_size
    ten_cards = max(timings.deals[10], timings.deals[11])
    yield Figure("score to next hand, five processes, median", median(timings.deals.values()), TIME, 10_000)
    yield Figure("  the slower of the two ten-card deals", ten_cards, TIME, 10_000)
    yield Figure(
        "card chosen to shown everywhere, 95th percentile",
        percentile(timings.cards, 0.95),
        TIME,
        400,
    )
    yield Figure("  median", median(timings.cards), TIME)
    yield Figure(
        "bytes received in rounds 1 to 19, against their part of the record",
        received / (size * 19 / 20),
        "times",
        1.5,
    )
    yield Figure("  the record", size / 1e6, "MB")
    yield Figure("verify, the whole command", verify, TIME, 80_000)
    yield Figure("resume in the last round, until it asks for the bid", resume, TIME, 80_000)
    yield Figure("memory on the JSON lines, in the last round", memory, "MB", 100)


def void_proofs() -> Iterator[Figure]:
    """Time cards that need a void proof, by leading a suit that somebody lacks whenever possible."""
    seconds: list[float] = []
    while len(seconds) < _VOID_SAMPLES:
        with seat_processes() as table:
            table.gather(5, "--rounds", "down-up")
            table.bid()
            leader = table.on_turn()
            lacking = {card: sum(_lacks(seat.hand, card) for seat in table.seats) for card in leader.hand}
            led = max(lacking, key=lacking.__getitem__)
            time.sleep(0.5)  # the peers are still making their last links
            table.play(leader, led)
            for _ in range(4):
                seat = table.on_turn()
                taken = table.play(seat)
                seconds += [taken] if _lacks(seat.hand, led) else []
    what = f"card with a void proof over nine cards, slowest of {len(seconds)}"
    yield Figure(what, max(seconds), TIME, 1000)


def against_bots() -> Iterator[Figure]:
    with seat_processes() as table:
        seat = table.start("play")
        while not seat.seen("end"):
            table.until(lambda: seat.ask or (seat.events and seat.events[-1]["event"] == "end"))
            if seat.ask:
                seat.send(**{"card" if seat.ask["what"] == "card" else "bid": seat.ask["legal"][0]})
    deals = [
        deal["at"] - score["at"]
        for score, deal in zip(seat.seen("score"), seat.seen("deal")[1:], strict=False)
    ]
    yield Figure("score to next hand in `play` with three bots, median", median(deals), TIME, 3500)
    yield Figure("  the slowest", max(deals), TIME, 3500)


def ten_against_five() -> Iterator[Figure]:
    """Compare a deal's processor time at ten seats and at five, with the same hand sizes.

    The two tables take turns, so that a slow spell hits both alike.
    """
    with seat_processes() as five, seat_processes() as ten:
        spent: dict[SeatProcesses, list[float]] = {five: [], ten: []}
        for table, players in (five, 5), (ten, 10):
            table.gather(players, "--rounds", "down-up", "--max-cards", 5)
            table.all_see("deal", 1)
        for round_ in range(1, 10):
            for table, seconds in spent.items():
                seconds += play_rounds(table, round_, first=round_).deal_processor
    yield Figure("a peer's processor time for a deal, five seats", mean(spent[five]), TIME)
    yield Figure("  ten seats against five", mean(spent[ten]) / mean(spent[five]), "times", 2.3)


def with_delay() -> Iterator[Figure]:
    """Measure the waits on a network with delay.

    Each host's own link gets half the delay, so any two hosts are that far apart, one way.
    """
    if reason := why_not():
        print(f"no figures with delay: {reason}")
        return
    timings = {}
    for delay in 0, _DELAY_MS:
        with Lan() as lan, seat_processes() as table:
            hosts = [lan.add_host() for _ in range(5)]
            for host in hosts if delay else ():
                lan.delay(host, delay // 2)
            table.gather(5, "--max-cards", 4, prefixes=[host.command([]) for host in hosts])
            timings[delay] = play_rounds(table, 7)
    near, far = (median(each.deals.values()) for each in timings.values())
    yield Figure(f"score to next hand with {_DELAY_MS} ms each way, median", far, "s")
    yield Figure("  round trips that the delay adds", (far - near) / (2 * _DELAY_MS / 1000), "")
    yield Figure("  card chosen to shown everywhere, median", median(timings[_DELAY_MS].cards) * 1000, "ms")


def play_rounds(table: SeatProcesses, last: int, *, first: int = 1) -> Timings:
    timings = Timings()
    for round_ in range(first, last + 1):
        table.bid()
        for _ in range(len(table.seats) * len(table.seats[0].hand) - 1):
            timings.cards.append(table.play(table.on_turn()))
        seat, before = table.on_turn(), table.processor_seconds()
        timings.cards.append(table.play(seat))
        scored = min(table.all_see("score", round_))
        if round_ < len(table.seats[0].seen("start")[0]["hand_sizes"]):
            timings.deals[round_ + 1] = max(table.all_see("deal", round_ + 1)) - scored
            timings.deal_processor.append(mean(table.processor_seconds()) - mean(before))
    return timings


def kill_and_resume(table: SeatProcesses, number: int) -> float:
    """Kill a player, and give the seconds from starting `resume` until that player is asked again."""
    table.seats[number].process.kill()
    table.seats[number].process.wait()
    began = time.perf_counter()
    seat = table.start("resume", "--name", f"P{number}", *LOOPBACK)
    table.seats[number] = table.seats.pop()
    table.until(lambda: seat.ask)
    return seat.seen("ask")[0]["at"] - began


def _lacks(hand: list[str], led: str) -> bool:
    return all(card[0] != led[0] for card in hand)


def bytes_received(pid: int) -> int:
    """Add up the bytes that a process's open connections have received, TLS included."""
    lines = subprocess.run(["ss", "-tinpHO"], capture_output=True, text=True, check=True).stdout.splitlines()
    return sum(int(re.search(r"bytes_received:(\d+)", line)[1]) for line in lines if f"pid={pid}," in line)
