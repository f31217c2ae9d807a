"""Measures what each protocol version and the forehead round add to a deal, in processor time."""

import time
from collections.abc import Iterator
from statistics import median

from p2p_selbu.game.evening import MAX_TONIGHT
from p2p_selbu.protocol.replica import Replica
from scripts.bench.figure import Figure
from tests.protocol.playing import extended, make_charter, seed_of


def compared() -> Iterator[Figure]:
    ten_cards, one_card = {"rounds": "down-up"}, {"version": 2, "rounds": "down-up", "max_cards": 1}
    ratio = _ratio(9, 5, ten_cards | {"version": 2}, ten_cards | {"version": 1})
    yield Figure("a ten-card deal among five, version 2 against version 1", ratio, "times", 1.15)
    ratio = _ratio(9, 5, ten_cards | {"version": 3}, ten_cards | {"version": 2})
    yield Figure("a ten-card deal among five, version 3 against version 2", ratio, "times", 1.05)
    ratio = _ratio(5, 10, one_card | {"forehead": True}, one_card)
    yield Figure("a forehead deal among ten, against an ordinary one-card deal", ratio, "times", 2)


def _ratio(times: int, people: int, rules: dict[str, object], usual: dict[str, object]) -> float:
    return median(_seconds(people, seed, rules) / _seconds(people, seed, usual) for seed in range(times))


def _seconds(people: int, seed: int, rules: dict[str, object]) -> float:
    """Time a deal, from the first shuffle until all can bid. Each seat's own replica checks every proof."""
    seeds = [seed_of(member, seed) for member in range(people)]
    charter = extended(make_charter(people, seed=seed, **rules), seeds, games=MAX_TONIGHT)
    tables = [Replica(charter, seeds[member], member) for member in range(people)]
    while tables[0].viewpoint.tip.position.phase != "shuffle":
        _send_next(tables)
    began = time.process_time()
    while not all(table.questions() for table in tables):
        _send_next(tables)
    return time.process_time() - began


def _send_next(tables: list[Replica]) -> None:
    sender, entry = next((table, entry) for table in tables if (entry := table.due()))
    sender.add(entry)
    for table in tables:
        if table is not sender:
            table.receive(entry.blob)
