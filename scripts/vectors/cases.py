"""What the small records in protocol/vectors/checks have in common. Each shows one check or one rule."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

from p2p_selbu.game import engine
from p2p_selbu.game.events import Deal
from p2p_selbu.peer.table_code import table_code
from p2p_selbu.protocol.record import check_record, disputed, story, tables
from p2p_selbu.protocol.wire.messages import Entry, entry_id
from p2p_selbu.store.history import people, workers
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.records import Record
from scripts.vectors.signed_game import Part, SignedGame, record


class Case(NamedTuple):
    """A record, and whether it is sound. `head` comes before its parts and `tail` after them."""

    name: str
    about: str
    is_sound: bool
    head: bytes
    parts: list[Part]
    tail: bytes = b""


def ended(game: SignedGame) -> SignedGame:
    """End the game without a deal: all but one member leave, at each table that still follows."""
    while game.position.phase != "over" or game.position.successor:
        members, people = game.position.members, game.position.charter.everyone
        if game.position.successor:
            game.move_on()
        elif len(members) > 1 and game.position.phase != "seal":
            game.put_out(*map(game.left, sorted(members - {min(members & people or members)})))
        else:
            game.play()
    return game


def sound(name: str, about: str, game: SignedGame) -> Case:
    return Case(name, about, True, record([], game.charter.version), ended(game).parts)


def refused(name: str, about: str, game: SignedGame) -> Case:
    return sound(name, about, game)._replace(is_sound=False)


def seated(members: int = 2, version: int = 1, **options: Any) -> SignedGame:
    """Begin a game, and play as far as its first base."""
    return SignedGame(members, version=version, **options).play("lot").play_step()


def first_that(is_wanted: Callable[[SignedGame], object], make: Callable[[int], SignedGame]) -> SignedGame:
    """Make games for the numbers from 1 on, until the lots and the cards fall as wanted."""
    return next(filter(is_wanted, map(make, count(1))))


def reframed(game: SignedGame, entry: Entry, frame: bytes) -> Entry:
    """Let other bytes stand for this entry."""
    return game.keep(Entry(entry_id(frame), frame, entry.message))


def outcome(data: bytes) -> dict[str, Any]:
    """Check a record with the program, and give what every other checker must find too."""
    tree, final = check_record(data)
    game, ends = final.position.seated_game, [end.position for _, end in tables(tree, final)]
    *_, result = engine.finish(game)
    found = {
        "hash": final.hash.hex(),
        "fingerprints": [end.charter.fingerprint for end in ends],
        "players": list(game.players),
        "hand_sizes": list(game.hand_sizes),
        "trumps": [[card.code[0] for card in e.trump] for e in story(final) if isinstance(e, Deal)],
        "lots": [list(n.position.unlucky) for n in final.history() if any(type(e) is Deal for e in n.events)],
        "disputed": [
            [next(n for n, end in enumerate(ends) if end.charter is charter), member]
            for charter, member in disputed(final)
        ],
        "totals": list(result.totals),
        "winners": list(result.winners),
        "differences": list(result.differences),
        "margin": result.margin,
        "complete": result.complete,
    }
    if final.position.charter.abilities.shares_evening:
        past = workers.summary(Record.ending_at(final))
        lot = next(node for node in final.history() if node.position.seating)
        found["code"] = [card.code for card in table_code(ends[0].table_id, lot.closing)]
        found |= {"early": result.early, "paused": past.paused, "lasting": lasting_keys(past)}
    return found


def lasting_keys(past: PastGame) -> list[str | None]:
    """By seat, the lasting key that the bill goes by."""
    keys = (people._key(past, seat) for seat in range(len(past.game.players)))
    return [key.hex() if key else None for key in keys]


def pooled(cases: Iterable[Case], shared: Sequence[Part] = ()) -> tuple[list[dict[str, Any]], bytes]:
    """Give a row for each record, and the file that holds each of their parts once.

    The `shared` parts have the first numbers, and are left out of that file.
    """
    pool, own = {part: number for number, part in enumerate(shared)}, list[Part]()
    rows = []
    for name, about, is_sound, head, parts, tail in cases:
        for part in parts:
            if part not in pool:
                pool[part] = len(shared) + len(own)
                own.append(part)
        numbers = [pool[part] for part in parts]
        found = outcome(head + _joined(parts) + tail) if is_sound else None
        rows.append(
            {"name": name, "about": about, "head": head, "parts": numbers, "tail": tail, "outcome": found}
        )
    return rows, _joined(own)


def _joined(parts: Iterable[Part]) -> bytes:
    return record(parts).removeprefix(record([]))
