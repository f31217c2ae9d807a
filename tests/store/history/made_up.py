"""Games that are told and not played, with the names, keys and charters that a test asks for."""

from dataclasses import replace
from hashlib import sha256

from p2p_selbu.game.holders import holders
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.records import Record
from tests.game.scripted import Story

NOON = 1_700_000_000
HOUR = 3600
YEAR = 365 * 24 * HOUR


def key(laptop):
    return sha256(laptop.encode()).digest()


def record(number, totals, *, after=(), between=None, laptops=None, protocol=3, stake=None, **more):
    """A game of two rounds. `totals` is by name, and `between(game)` gives what follows round 1.

    Each holder plays from the laptop of their name, unless `laptops` gives another.
    """
    story, points = Story(tuple(totals), max_cards=1, stake=stake), list(totals.values())
    story.skip_to(2, points)
    story.happen(*(between(story.game) if between else ()))
    if not story.game.is_over:
        story.skip_to(3, story.game.totals)
        bids = tuple(0 if seat in story.game.seats else None for seat in story.game.seats_so_far)
        story.events[-1] = replace(story.events[-1], bids=bids)
        story.game = replace(story.game, sheet=(*story.game.sheet[:-1], story.events[-1]))
    story.finish()
    keys = [[] for _ in story.game.players]
    for each in holders(story.events):
        keys[each.seat].append(key((laptops or {}).get(each.name, each.name)) if protocol == 3 else None)
    known = {"table": f"{number:064x}", "hash": f"{number:016x}" * 4, "started": NOON + number, **more}
    return Record(
        events=tuple(story.events),
        protocol=protocol,
        tonight=tuple(each.name for each in after),
        keys=tuple(map(tuple, keys)),
        **known,
    )


def game(*given, **more):
    return summary(record(*given, **more))
