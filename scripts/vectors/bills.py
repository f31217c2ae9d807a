"""Evenings with their bills. The games are told and not played, so they need no cryptography."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.game import engine, settlement
from p2p_selbu.game.events import Deal, GameEvent, How, Out, Score, Seated, Start
from p2p_selbu.game.holders import holders
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.story import retold
from p2p_selbu.store.history.bill import agreed
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.records import Record
from scripts.make_game_vectors import events_as_json
from scripts.vectors.cases import lasting_keys

# A round, as the totals after it; a seat that goes out; or a seat, its new holder's name, and how.
_Step = list[int] | Out | tuple[int, str, How]


def _game(names: str, *steps: _Step, stake: int | None = None, version: int = 3, **more: Any) -> Record:
    """Tell a game. `Ola/Kari` is Ola with the lasting key of Kari's laptop, and `Bot` is a bot of seat 0."""
    laptops = {}

    def sat(name: str) -> str:
        name, _, laptop = name.partition("/")
        laptops[name] = digest("laptop", (laptop or name).encode()) if version == 3 else None
        return name

    players = tuple(map(sat, names.split(", ")))
    rounds = sum(isinstance(step, list) for step in steps) + more.pop("unplayed", 0)
    owners = tuple(0 if name == "Bot" else None for name in players)
    start = Start("", players, HouseRules(rounds="up", max_cards=rounds, stake=stake), 0, owners)
    events: list[GameEvent] = [start]
    for step in steps:
        game = Game.begin(start).after(*events[1:])
        number = len(game.sheet) + 1
        if isinstance(step, list):
            zeros = tuple(0 if seat in game.seats else None for seat in game.seats_so_far)
            events += Deal(number, 1, game.seats[0], game.seats, ()), Score(number, *[zeros] * 3, tuple(step))
        elif isinstance(step, Out):
            events.append(step)
        else:
            seat, name, how = step
            total = min(game.totals) if how == "late" else game.totals[seat]
            level, owner = ("normal", 0) if how in ("bot", "stand-in") else (None, None)
            before = game.players[seat] if how in ("friend", "take-over") else None
            events.append(Seated(seat, sat(name), level, total, number, how, owner, before))
    game = Game.begin(start).after(*events[1:])
    events = [*(retold(event, game) for event in events), *engine.finish(game)]
    held = holders(events)
    keys = tuple(tuple(laptops[h.name] for h in held if h.seat == seat) for seat in game.seats_so_far)
    final = digest("ending", repr((names, steps, stake)).encode()).hex()
    tonight = tuple(each.name for each in more.pop("after", ()))
    table = more.pop("table", digest("table", final.encode()).hex())
    return Record(table, 0, final, tuple(events), protocol=version, tonight=tonight, keys=keys, **more)


def _row(record: Record) -> dict[str, Any]:
    past, events = summary(record), events_as_json(record.events, max(record.protocol, 2))
    return {
        "table": record.table,
        "hash": record.hash,
        "version": record.protocol,
        "tonight": record.tonight,
        "paused": record.paused,
        "disputed": bool(record.disputed),
        "lasting": lasting_keys(past),
        "events": [event for event in events if event["event"] not in ("deal", "call")],
    }


def _evening(name: str, about: str, last: Record, *records: Record) -> dict[str, Any]:
    bill = agreed(summary(last), map(summary, records))
    balances = bill.balances()
    paid = [[each.payer, each.payee, each.ore] for each in settlement.payments(balances)]
    return {
        "name": name,
        "about": about,
        "bill": {"missing": bill.missing, "balances": balances, "payments": paid},
        "last": _row(last),
        "records": list(map(_row, records)),
    }


def _in_turn(name: str, about: str, *games: Record) -> dict[str, Any]:
    """Make an evening whose last game names all the others."""
    *earlier, last = games
    return _evening(name, about, replace(last, tonight=tuple(each.name for each in earlier)), *earlier)


def _games_that_count() -> Iterator[dict[str, Any]]:
    first = _game("Kari, Ola", [10, 0], stake=50)
    second = _game("Kari, Ola", [0, 13], stake=200, after=[first])
    last = _game("Kari, Ola", [11, 10], stake=100, after=[second])
    yield _evening("only-named-games", "A named game's own `tonight` is not followed.", last, first, second)
    rival = _game("Kari, Ola", [0, 99], stake=200, table=second.table)
    yield _evening("missing-game", "Another ending of the named table is no substitute.", last, rival)
    yield _evening("settled-alone", "Half the people have said `paused`.", replace(last, paused=True), second)
    yield _in_turn("own-table", "A game names its own table.", replace(first, table=last.table), last)
    yield _in_turn(
        "stakes",
        "Each game has its own stake. One with none, practice and an unfinished game add nothing.",
        first,
        _game("Kari, Ola, Per", [0, 7, 3]),
        _game("Liv, Bot", [0, 20], stake=100),
        _game("Kari, Ola", [0, 30], Out(0, "left"), stake=100, unplayed=1),
        last,
    )
    about = "Only an unfinished game has a stake, so a point is a krone."
    unfinished = _game("Kari, Ola", Out(0, "left"), stake=7, unplayed=1)
    yield _in_turn("no-stake", about, unfinished, _game("Kari, Ola", [5, 0]))

    def endings(name: str, about: str, *games: Record) -> dict[str, Any]:
        """The games' hashes fall, so the first would win a tie."""
        rivals = (replace(g, table=first.table, hash=f"{9 - n}" * 64) for n, g in enumerate(games))
        return _in_turn(name, about, *rivals, _game("Kari, Ola", [0, 0]))

    three, short = "Kari, Ola, Per", _game("Kari, Ola, Per", Out(2, "left"), [4, 0, 0])
    whole = _game(three, [0, 9, 0], disputed=("Liv",))
    yield endings("ending-undisputed", "An undisputed ending counts first.", whole, short)
    cut = _game(three, [0, 9, 0], unplayed=1)
    yield endings("ending-complete", "Then a complete one.", cut, short)
    friend = _game(three, (2, "Liv", "friend"), [0, 5, 0], [0, 9, 0])
    held = _game(three, (2, "Per", "bot"), [0, 5, 0], [0, 8, 0])
    about = "Then the one with more of the first people. A friend or a bot is none of them."
    yield endings("ending-people", about, friend, held, _game(three, [6, 0, 0]))
    longer = _game(three, Out(2, "left"), [0, 1, 0], [0, 2, 0])
    yield endings("ending-rounds", "Then the one with more rounds.", short, longer)
    low, high = (replace(_game(three, [0, n, 0]), table=first.table, hash=f"{n}" * 64) for n in (1, 2))
    yield _in_turn("ending-hash", "Then the highest hash.", low, high, _game("Kari, Ola", [0, 0]))
    renamed = _game("Karin/Kari, Ola", [7, 0])
    last = _game("Ola, Per", [1, 0], after=[low, renamed, high])
    about = "The ending that counts stands where the first one does, so Kari's last name is Karin."
    yield _evening("ending-stands-first", about, last, renamed, low, high)


def _sums() -> Iterator[dict[str, Any]]:
    game = _game("Kari, Ola, Per, Bot", [120, 131, 98, 140])
    yield _in_turn("bots-win-nothing", "Each person owes the difference to the best person.", game)
    yield _in_turn(
        "going-out",
        "Per leaves and Liv is knocked out. Åse comes and goes between two rounds, and Tor before the first.",
        _game(
            "Kari, Ola, Per, Liv, Tor, Bot",
            Out(4, "voted"),
            [20, 11, 10, 12, 0, 30],
            Out(2, "left"),
            (6, "Åse", "late"),
            Out(6, "left"),
            [21, 22, 10, 23, 0, 31, 0],
            Out(3, "knockout"),
            [15, 22, 10, 23, 0, 32, 0],
        ),
    )
    steps = [0, 30, 0, 0], Out(1, "left"), [5, 30, 0, 0], Out(2, "left"), [6, 30, 0, 1]
    about = "Per owes nothing to the total of Ola, who had left before Per's last round."
    yield _in_turn("going-out-second", about, _game("Kari, Ola, Per, Liv", *steps))
    game = _game("Kari, Ola, Bot, Bot", [3, 5, 9, 9], Out(0, "knockout"), Out(1, "knockout"), [3, 5, 9, 9])
    yield _in_turn("all-knocked-out", "No person is still in, so the best of the knocked-out wins.", game)
    game = _game("Kari, Ola, Per", Out(1, "voted"), (1, "Ola", "stand-in"), [0, 10, 2])
    yield _in_turn("in-again", "A seat that is in again can win.", game)
    yield _in_turn(
        "rounding",
        "Shares that are no whole øre, and equal debts and claims.",
        _game("Åse, Ola, Kari, Tor, Per", [5, 5, 5, 0, 0], stake=1),
        _game("Åse, Ola, Per, Tor", [5, 5, 4, 4], stake=100),
        _game("Ola, Liv, Nils", [1, 1, 0], stake=1),
    )
    game = _game("Åse, Ola, Per", [1, 1, 0], stake=1)
    yield _in_turn("equal-remainders", "Two share an øre, and the lower label gets it.", game)
    game = _game("Åse, Ola, Tor, Per", [5, 5, 0, 0])
    yield _in_turn("equal-debts", "Labels decide among equal debts, and among equal claims.", game)


def _people() -> Iterator[dict[str, Any]]:
    first = _game("Kari, Ola", [10, 0])
    yield _in_turn("new-name", "One key is one person.", first, _game("Karin/Kari, Ola", [3, 0]))
    yield _in_turn("other-laptop", "One name is one person.", first, _game("KARI/Per, Ola", [3, 0]))
    yield _in_turn(
        "older-release",
        "A game of version 2 has only names, and they keep their numbers.",
        _game("kari, Per, Per 2", [0, 4, 1], version=2),
        _game("Per 2, Liv", [0, 2], version=2),
        _game("LIV, Ola", Out(0, "left"), version=2, unplayed=1),
        first,
    )
    yield _in_turn(
        "namesakes",
        "Two Olas sit down in another order. A third, with no key, is neither.",
        _game("Ola/A, Ola 2/B", [10, 0]),
        _game("Ola, Kari", [0, 1], version=2),
        _game("Ola/B, Ola 2/A", [0, 3]),
    )
    yield _in_turn(
        "one-key-for-three",
        "People who have met have one key, and two of them one name.",
        _game("Kari/A, Ola/A, Ola 2/A", [10, 0, 5]),
    )
    yield _in_turn(
        "copied-key-and-namesake",
        "Kari and Ola have one key, and he then sits down as `Ola 2`.",
        _game("Kari/A, Ola/A", [10, 0]),
        _game("Ola/B, Ola 2/A", [3, 0]),
    )
    game = _game("Kari, Ola", [10, 0], (1, "Ola", "bot"), (2, "Ola 2/B", "late"), [20, 5, 1])
    yield _in_turn("two-seats", "Ola comes late on another laptop, while a bot holds his seat.", game)
    game = _game("Kari, Ola, Per", [10, 0, 0], Out(2, "left"), (1, "Per 2/B", "friend"), [20, 5, 0])
    yield _in_turn("back-as-a-friend", "Per has met Ola, but not himself in Ola's seat.", game)
    game = _game("Kari, Ola", [10, 0], (1, "Ola 2/B", "friend"), [20, 5])
    yield _in_turn("friend-of-one-name", "A friend's number is for a name that has gone.", first, game)
    late = (3, "Ola 19/A", "late"), (4, "Per 20/B", "late"), (5, "Per 1/C", "late"), (6, "Liv 2", "late")
    game = _game("Kari, Ola, Per", Out(1, "left"), Out(2, "left"), *late, [20, 0, 0, 1, 2, 3, 4])
    yield _in_turn("number-limits", "A number is from 2 to 19, after a name that the game has.", game)
    name = "x" * 24
    game = _game(f"Kari, {name}", [10, 0], Out(1, "left"), (2, f"{name[:22]} 2", "late"), [20, 0, 1])
    yield _in_turn("long-names", "A name was cut to make room for its number.", game)
    yield _in_turn(
        "name-of-two",
        "A name that fits two people joins nobody, and another name still joins one of them.",
        _game("Ola/A, Ola 2/B", [10, 0]),
        _game("Per/A, Kari", [0, 2]),
        _game("Per/C, Kari", [0, 5]),
    )
    yield _in_turn(
        "rematch-number",
        "`Ola 2` keeps his number when the first Ola has gone, and is still Ola.",
        _game("Kari, Ola/B", [10, 0]),
        _game("Kari, Ola 2/B", [3, 0]),
    )
    yield _in_turn(
        "name-links-two",
        "One key has borne the names of two who have met, so it is joined to neither.",
        first,
        _game("Kari/C, Per", [0, 2]),
        _game("Ola/C, Per", [0, 5]),
    )


def _numbered_names() -> Iterator[dict[str, Any]]:
    about = "One key is split by asked name, and a part again by shown name. All three stay apart."
    yield _in_turn("split-twice", about, _game("Ola/A, Ola 2/A, Ola 2 2/A", [5, 10, 0]))
    yield _in_turn(
        "two-sets-of-namesakes",
        "Both who are called `Ola` get their labels before either who is called `Ola 2`.",
        _game("Ola/A, Kari", [1, 0]),
        _game("Ola 2/C, Kari", [2, 0]),
        _game("Ola/A, Ola 2/B", [0, 4]),
        _game("Ola 2/C, Ola 2 2/D", [0, 8]),
    )
    stem = "x" * 22
    yield _in_turn(
        "long-label",
        "A label is not cut to make room for its number.",
        _game(f"{stem}yz/A, Kari", [1, 0]),
        _game(f"{stem}yz/B, Kari", [2, 0]),
        _game(f"{stem}yz/A, {stem} 2/B", [0, 4]),
    )
    steps = Out(2, "left"), Out(3, "left"), (1, f"{stem} 2", "friend"), [0, 5, 0, 0]
    about = "Three long names are equal when cut. The first that is still shown counts."
    yield _in_turn("first-long-name", about, _game(f"Kari, {stem}aa, {stem}bb, {stem}cc", *steps))


def evenings() -> list[dict[str, Any]]:
    return [*_games_that_count(), *_sums(), *_people(), *_numbered_names()]
