"""Write the games and the journal in protocol/vectors. A change in those files is a change of the protocol.

Real tables play them, so every message is one that the program sends.
"""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import GameEvent, Start
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.net import frames
from p2p_selbu.net.chat import Chatter
from p2p_selbu.store.journal import Contents, Journal, Opened, Owner, Reached, Seated, first_bytes
from p2p_selbu.table.charter import Charter, Player
from p2p_selbu.table.messages import Closing, Done, Entry, Leave, Naming, Whereabouts
from p2p_selbu.table.position import Position
from p2p_selbu.table.record import story, write_record
from p2p_selbu.table.table import Table
from p2p_selbu.table.wire import VERSION, pack

FOLDER = Path(__file__).resolve().parent.parent / "protocol" / "vectors"

_NAMES = ("Kari", "Ola", "Bjørn")
_SEEDS = tuple(bytes(range(32 * member, 32 * member + 32)) for member in range(3))
_STARTED = 1_800_000_000


class _Party:
    """One table for each person. Everyone hears everything at once."""

    def __init__(self, people: int, rules: HouseRules) -> None:
        roster = tuple(Player(Signer(_SEEDS[member]).public, _NAMES[member]) for member in range(people))
        self.charter = Charter(VERSION, rules, roster, _STARTED)
        self.tables = [Table(self.charter, _SEEDS[member], member) for member in range(people)]

    @property
    def position(self) -> Position:
        return self.tables[0].stance.tip.position

    def send(self, entry: Entry) -> None:
        for table in self.tables:
            table.receive(entry.blob)

    def play(self, until: Callable[[Position], bool] = lambda _: False) -> None:
        while not until(self.position) and (entry := next(filter(None, map(_owed, self.tables)), None)):
            self.send(entry)


def _owed(table: Table) -> Entry | None:
    """Where there is a choice, seat `s` takes the `s`-th legal move, counting round."""
    if entry := table.due():
        return entry
    for member, view in table.questions().items():
        assert view.ask and view.seat is not None
        return table.answer(member, view.ask.legal[view.seat % len(view.ask.legal)])
    return None


def _whole_game() -> _Party:
    party = _Party(2, HouseRules(rounds="down-up", max_cards=2, trump="setesdal", opp_ned=True))
    party.play()
    return party


def _game_with_a_cheat() -> _Party:
    """Bjørn reveals another bid than the one that he committed to. The others play the game out."""
    party = _Party(3, HouseRules(rounds="up-down", max_cards=1))
    party.play(until=lambda position: position.phase == "reveal")
    cheat = party.tables.pop().seats[2]
    honest: Any = cheat.routine(party.position)
    party.send(cheat.sign_step(party.position, msgspec.structs.replace(honest, bid=1 - honest.bid)))
    party.play()
    return party


def _game_with_a_vote() -> _Party:
    """Bjørn vanishes once the seats are drawn, and is voted out. Ola leaves after one round."""
    party = _Party(3, HouseRules(rounds="up-down", max_cards=1, trump="none"))
    party.play(until=lambda position: position.phase == "shuffle")
    party.tables.pop()
    for table in party.tables:
        table.wish = frozenset({2})
    party.play(until=lambda position: position.sealed == 1)
    party.send(party.tables.pop().aside(1, Leave()))
    party.play()
    return party


def _files(name: str, party: _Party) -> dict[str, bytes]:
    table = party.tables[0]
    assert table.final
    seats = [Table(party.charter, _SEEDS[m], m).seats[m] for m in range(len(party.charter.roster))]
    steps = []
    for node in list(table.final.lineage())[-2::-1]:
        assert node.parent
        closed = node.parent.position
        step: dict[str, Any] = {
            "step": closed.step,
            "phase": "epoch" if node.is_epoch else closed.phase,
            "members": [entry.member for entry in node.closing],
            "ids": [entry.id for entry in node.closing],
            "hash": node.hash,
        }
        if node.position.phase == "commit":
            step["hands"] = [seat.cards(node.position) for seat in seats]
        steps.append(step)
    told = {
        "seeds": _SEEDS[: len(seats)],
        "charter": pack(party.charter),
        "table": party.charter.id,
        "fingerprint": party.charter.fingerprint,
        "steps": steps,
        "events": events_as_json(story(table.final)),
    }
    return {f"{name}.selbu": write_record(table.log.tree, table.final), f"{name}.json": _json(told)}


def events_as_json(events: Iterable[GameEvent]) -> list[Any]:
    def fields(event: GameEvent) -> dict[str, Any]:
        whole = asdict(event)
        return {
            name: whole[name] for name in whole if name != "hand" and (type(event), name) != (Start, "seat")
        }

    return [_plain({"event": type(event).__name__.lower(), **fields(event)}) for event in events]


def _journal(party: _Party) -> bytes:
    """Ola's, in the whole game, from the moment that his first bid was committed."""
    owner, disk = Owner(_SEEDS[1], "Ola", "blåbær", 1000 * _STARTED), _Memory()
    journal = Journal(disk, Contents(owner))
    journal.note(Reached(party.charter.roster[0].key, "192.0.2.1:7580"))
    journal.note(Opened(None, 7580))
    journal.sync()
    journal.note(Seated(pack(party.charter)))
    journal.sync()
    log = party.tables[1].log
    for entry in log.entries:
        journal.add(entry.blob)
        if entry.member == 1:
            journal.sync()
            if entry.slot and log.tree.node(bytes(entry.slot[1])).position.phase == "commit":
                break
    return first_bytes(owner) + disk.data


class _Memory:
    data = b""

    def append(self, data: bytes) -> None:
        self.data += data


def _frames(party: _Party) -> bytes:
    charter, table = party.charter, party.tables[0]
    assert table.final
    ids = [entry.id for entry in table.log.entries[:2]]
    controls: list[frames.Control] = [
        frames.Knock("sit", "Ola"),
        frames.Knock("link", table=charter.id),
        frames.Refusal("full"),
        frames.Elsewhere("192.0.2.1:7580"),
        frames.Draft(charter, 2, "192.0.2.1:7580"),
        frames.Started(charter),
        frames.LobbyChat("Ola", "Hei på deg"),
        frames.Welcome(),
        frames.Have(b"".join(ids)),
        frames.Want(ids[1]),
        frames.Pulse((1,), (), ((1, 250),), 3),
    ]
    asides = (
        Leave(),
        Closing(tuple(ids)),
        Done(table.final.hash),
        Whereabouts(0, ("192.0.2.1:7580",)),
        Naming(0, 1),
    )
    chat, _ = Chatter(charter, table.seats[0].signer, "Kari", 1).say("Sjøbæp!", 0)
    return _json(
        {
            "controls": [{"value": control, "frame": frames.encode(control)} for control in controls],
            "asides": [{"body": body, "frame": table.aside(0, body).blob} for body in asides],
            "chat": [{"number": 2**32 + 1, "name": "Kari", "text": "Sjøbæp!", "frame": chat}],
        }
    )


def _plain(value: Any) -> Any:
    match value:
        case Card():
            return value.code
        case bytes():
            return value.hex()
        case msgspec.Struct():
            return _plain(msgspec.to_builtins(value, builtin_types=(bytes,)))
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
    return value


def _json(whole: dict[str, Any]) -> bytes:
    """One line for each item of a list, so that a change reads well in a diff."""

    def lines(value: Any) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join("  " + json.dumps(item, ensure_ascii=False) for item in value) + "\n ]"

    body = ",\n".join(
        f' "{key}": {lines(value)}' for key, value in _plain({"version": VERSION} | whole).items()
    )
    return ("{\n" + body + "\n}\n").encode()


def render() -> dict[str, bytes]:
    game = _whole_game()
    return {
        **_files("game", game),
        **_files("cheat", _game_with_a_cheat()),
        **_files("vote", _game_with_a_vote()),
        "game.journal": _journal(game),
        "frames.json": _frames(game),
    }


if __name__ == "__main__":
    for name, data in render().items():
        (FOLDER / name).write_bytes(data)
        print(f"{name}: {len(data)} bytes", file=sys.stderr)
