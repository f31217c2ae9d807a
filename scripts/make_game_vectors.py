"""Write the records, the journal and the frames in protocol/vectors. A frozen file is never replaced."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgpack
import msgspec

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.cards import Card
from p2p_selbu.game.evening import GameName, join_games
from p2p_selbu.game.events import GameEvent, Start
from p2p_selbu.peer.chat import ChatChannel
from p2p_selbu.peer.fetch.serving import list_digest
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire import fetch, frames
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.codec import pack, write_rules
from p2p_selbu.protocol.wire.messages import Closing, Done, Leave, Naming, Reply, Whereabouts
from p2p_selbu.protocol.wire.request import read_request
from p2p_selbu.store.journal.format import (
    CharterNote,
    Clock,
    Contents,
    Journal,
    OldReleaseNote,
    Opened,
    Owner,
    Reached,
    TakeOverNote,
    first_bytes,
)
from scripts.vectors.frozen import write
from scripts.vectors.games import DISPUTED, GAMES
from scripts.vectors.refused import REFUSED, Faulty
from scripts.vectors.refused_chains import REFUSED_CHAINS
from scripts.vectors.signed_game import CLUB, SECRET, STARTED, Run, SignedGame, lasting_seed, record, vouched

_ONLY_VERSION_2 = ("shown", "late", "hand_sizes", "is_retired", "charged")  # fields of events


def _phase(run: Run) -> str:
    if not run.entries:
        return "successor"
    return "epoch" if run.entries[0].aside else run.before.phase


def _files(name: str, game: SignedGame) -> dict[str, bytes]:
    steps = []
    for run in game.line:
        step: dict[str, Any] = {
            "step": run.before.step,
            "phase": _phase(run),
            "members": [entry.member for entry in run.entries],
            "ids": [entry.id for entry in run.entries],
            "hash": run.after.hash,
        }
        if step["phase"] == "shares":
            step["hands"] = [secrets.cards(run.after) for secrets in run.secrets]
        if step["phase"] == "successor":
            step["roster"], step["fingerprint"] = run.after.charter.roster, run.after.charter.fingerprint
        steps.append(step)
    told = {
        "version": game.charter.version,
        "seeds": game.seeds,
        "charter": pack(game.charter),
        "table": game.charter.id,
        "fingerprint": game.charter.fingerprint,
        "steps": steps,
        "events": events_as_json(game.events, game.charter.version),
    }
    if game.late_seeds:
        told["late_seeds"] = game.late_seeds
    if name in DISPUTED:
        told["disputed"] = DISPUTED[name]
    return {f"{name}.selbu": record(game.parts, game.charter.version), f"{name}.json": as_json(told)}


def _refused(folder: str, version: int, by_check: dict[int, list[Callable[[], Faulty]]]) -> dict[str, bytes]:
    files, rows = {}, []
    for check, makers in by_check.items():
        for make in makers:
            parts, at = make()
            name = f"{folder}/{make.__name__.replace('_', '-')}.selbu"
            files[name] = record(parts, version)
            rows.append(
                {"file": name, "check": check, "offset": len(record(parts[:at])), "reason": make.__doc__}
            )
    return files | {f"{folder}.json": as_json({"version": version, "records": rows})}


def events_as_json(events: Iterable[GameEvent], version: int) -> list[Any]:
    """Turn events into JSON objects, with the public fields that a table of this version has."""

    def fields(event: GameEvent) -> dict[str, Any]:
        whole = asdict(event)
        left_out = {"hand", "foreheads", "by", "by_name", *(_ONLY_VERSION_2 if version == 1 else ())}
        left_out |= {"via", "early", "club", "tonight"} if version < 3 else set()
        if isinstance(event, Start):
            whole["rules"] = write_rules(version, event.rules)
            left_out |= {"seat", "protocol"}
        return {name: value for name, value in whole.items() if name not in left_out}

    return [_plain({"event": type(event).__name__.lower(), **fields(event)}) for event in events]


def _journal(game: SignedGame) -> bytes:
    """Make Ola's journal in the whole game, as it is when his first bid has been committed."""
    owner, disk = Owner(game.seeds[1], "Ola", "blåbær", 1000 * STARTED), _Memory()
    journal = Journal(disk, Contents(owner))
    journal.note(Reached(game.charter.roster[0].key, "192.0.2.1:7580"))
    journal.note(Opened(None, 7580))
    journal.sync()
    journal.note(CharterNote(pack(game.charter)))
    journal.sync()
    for run in game.runs:
        for entry in run.entries:
            journal.add(entry.blob)
            if entry.member == 1:
                journal.sync()
        if run.before.phase == "commit":
            break
    return first_bytes(owner, 1) + disk.data


def _late_journal(game: SignedGame) -> bytes:
    """Make the journal of Per, who came late, as it is when he has been given a seat."""
    owner, disk = Owner(game.late_seeds[0], "Per", None, 1000 * STARTED), _Memory()
    journal = Journal(disk, Contents(owner))
    journal.note(Opened(None, 7580))
    journal.note(CharterNote(pack(game.charter)))
    journal.sync()
    for entry in (entry for run in takewhile(lambda run: run.entries, game.runs) for entry in run.entries):
        journal.add(entry.blob)
    end = next(run.before for run in game.runs if not run.entries)
    for member in sorted(end.members):
        journal.add(game.secrets[member].sign_aside(end.table_id, Done(end.hash)).blob)
    journal.sync()
    return first_bytes(owner, 2) + disk.data


def _held_back_journal(game: SignedGame) -> bytes:
    """Make Kari's journal at the start of a table that Ola's release 1.0 holds to version 1."""
    owner, disk = Owner(game.seeds[0], "Kari", None, 1000 * STARTED), _Memory()
    journal = Journal(disk, Contents(owner))
    journal.note(CharterNote(pack(game.charter)))
    journal.note(OldReleaseNote(("Ola",)))
    journal.sync()
    return first_bytes(owner, 2) + disk.data


def _take_over_journal(game: SignedGame) -> bytes:
    """Make Bjørn's journal as it is when he has asked for Ola's seat, and has then paused for eight hours."""
    laptop = game.charter.roster[0].player
    owner, disk = Owner(game.late_seeds[0], "Bjørn", None, 1000 * STARTED, lasting_seed(2), laptop), _Memory()
    journal = Journal(disk, Contents(owner))
    for note in (
        CharterNote(pack(game.charter)),
        TakeOverNote("Ola"),
        Clock(STARTED),
        Clock(STARTED + 8 * 3600),
    ):
        journal.note(note)
        journal.sync()
    return first_bytes(owner, 3) + disk.data


class _Memory:
    data = b""

    def append(self, data: bytes) -> None:
        self.data += data


def _frames(game: SignedGame) -> bytes:
    charter, ids = game.charter, [entry.id for entry in game.runs[0].entries]
    controls: list[frames.Control] = [
        frames.Hello("sit", "Ola"),
        frames.Hello("link", table_id=charter.id),
        frames.Refusal("full"),
        frames.Elsewhere("192.0.2.1:7580"),
        frames.Draft(charter, 2, "192.0.2.1:7580"),
        frames.Started(charter),
        frames.LobbyChat("Ola", "Hei på deg"),
        frames.Welcome(),
        frames.Have(b"".join(ids)),
        frames.Want(ids[1]),
        frames.Heartbeat((1,), (), ((1, 250),), 3),
    ]
    asides = (
        Leave(),
        Closing(tuple(ids)),
        Done(game.position.hash),
        Whereabouts(0, ("192.0.2.1:7580",)),
        Naming(0, 1),
    )
    chat, _ = ChatChannel(Replica(charter, game.seeds[0], 0), "Kari", 1).say("Sjøbæp!", 0)
    return as_json(
        {
            "controls": [{"value": control, "frame": frames.encode(control)} for control in controls],
            "asides": [{"body": body, "frame": game.aside(0, body).blob} for body in asides],
            "chat": [{"number": 2**32 + 1, "name": "Kari", "text": "Sjøbæp!", "frame": chat}],
        }
    )


def _frames_of_version_2() -> bytes:
    """Make the vectors for the frames that version 2 adds, at the first table of `v2-retired`."""
    game = SignedGame(2, version=2)
    request = read_request(knock := game.request(2))
    controls: list[frames.Control] = [
        frames.Hello("late"),
        frames.OldRelease(("Ola", "Åse")),
        frames.Started(game.charter),
    ]
    ola = game.charter.roster[1].key
    asides = (
        Reply(0, request.subject, "admit"),
        Reply(1, request.subject, "refuse"),
        Reply(0, ola, "stand-in"),
        Reply(1, ola, "drop"),
    )
    return as_json(
        {
            "version": 2,
            "controls": [{"value": control, "frame": frames.encode(control)} for control in controls],
            "asides": [{"body": body, "frame": game.aside(0, body).blob} for body in asides],
            "requests": [{"value": request, "subject": request.subject, "frame": knock}],
        }
    )


def _fetching(table: Charter, game: SignedGame) -> list[dict[str, Any]]:
    """Make a session in which a guest gets a club's list and its one game, and is told of no other."""
    name, data = join_games([GameName(game.charter.id, game.position.hash)]), record(game.parts, 3)
    session: list[fetch.FetchFrame] = [fetch.Stay(True)]
    for get, whole in (
        (fetch.Get("tonight", join_games(table.tonight[:1]), 0), b""),
        (fetch.Get("left", table.tonight[1].table, 0), b""),
        (fetch.Get("list", list_digest(b""), 0), name),
        (fetch.Get("club", name, 0), data),
    ):
        session += get, fetch.Piece(get, len(whole), whole)
    return [{"value": each, "frame": fetch.encode(each)} for each in (*session, fetch.Stay(False))]


def _frames_of_version_3(game: SignedGame) -> bytes:
    """Make the vectors for the frames that version 3 adds, at the first table of `v3-early`."""
    charter, (kari, ola) = game.charter, game.charter.roster
    other = SignedGame(2, charter.rules, version=3, appended={0: vouched(0), 1: vouched(1)}, club=CLUB)
    other, first = other.play("muster"), game.fork()
    first.position, first.secrets = game.runs[0].before, list(game.runs[0].secrets)
    request = read_request(knock := first.request(2, **vouched(2), via=0, seat=1))
    summaries = frames.GameSummary(), frames.GameSummary(("Kari", "Per"), 50)
    controls: list[frames.Control] = [
        frames.Hello("sit", "Ola", None, ola.player, ola.proof, kari.player),
        frames.Hello("sit", "Kari", None, kari.player, kari.proof, None, charter.games, summaries, "Karin"),
        frames.Brought(kari.key, charter.games, summaries),
        frames.Draft(charter, 2, "192.0.2.1:7580"),
        frames.Draft(charter.shortened(), 2, "192.0.2.1:7580"),
        frames.NewName("Karin"),
        frames.AtClub(CLUB),
        frames.OldRelease((), ("Åse",)),
        frames.Started(charter),
    ]
    asides = (
        Reply(0, request.subject, "admit"),
        Reply(0, charter.id, "finish"),
        Reply(2, charter.id, "play-on"),
    )
    seeds = {name: lasting_seed(person) for person, name in enumerate(("kari", "ola", "bjørn"))}
    return as_json(
        {
            "version": 3,
            "secret": SECRET,
            "lasting": [{"name": n, "seed": seed, "key": Signer(seed).public} for n, seed in seeds.items()],
            "controls": [{"value": control, "frame": frames.encode(control)} for control in controls],
            "asides": [{"body": body, "frame": first.aside(0, body).blob} for body in asides],
            "requests": [{"value": request, "subject": request.subject, "frame": knock}],
            "fetching": _fetching(charter, other.put_out(other.left(1)).play()),
        }
    )


def _plain(value: Any) -> Any:
    match value:
        case Card():
            return value.code
        case bytes():
            return value.hex()
        case msgspec.Struct():
            return _plain(msgpack.unpackb(pack(value)))
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
    return value


def as_json(whole: dict[str, Any]) -> bytes:
    """Write JSON with one line for each item of a list, so that a change reads well in a diff."""

    def lines(value: Any) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join("  " + json.dumps(item, ensure_ascii=False) for item in value) + "\n ]"

    body = ",\n".join(f' "{key}": {lines(value)}' for key, value in _plain({"version": 1} | whole).items())
    return ("{\n" + body + "\n}\n").encode()


def render() -> dict[str, bytes]:
    games = {name: make() for name, make in GAMES.items()}
    files = {"game.journal": _journal(games["game"]), "frames.json": _frames(games["game"])}
    files |= _refused("refused", 1, REFUSED) | _refused("v2-refused", 2, REFUSED_CHAINS)
    files["v2-frames.json"] = _frames_of_version_2()
    files["v2-cut.journal"] = _late_journal(games["v2-cut"])
    files["v2-old-release.journal"] = _held_back_journal(games["game"])
    files["v3-frames.json"] = _frames_of_version_3(games["v3-early"])
    files["v3-early.journal"] = _take_over_journal(games["v3-early"])
    for name, game in games.items():
        files |= _files(name, game)
    return files


if __name__ == "__main__":
    write(render())
