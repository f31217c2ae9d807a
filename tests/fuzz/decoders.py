"""Fuzz targets for the decoders. Each takes any bytes, and raises only if the program is at fault."""

from contextlib import suppress
from functools import cache
from types import SimpleNamespace

from msgspec.structs import replace

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.chat import ChatChannel
from p2p_selbu.peer.fetch.link import FetchLink
from p2p_selbu.peer.fetch.serving import list_digest
from p2p_selbu.peer.lobby.common import NOBODY_OLDER, lobby_notice
from p2p_selbu.peer.lobby.tonight import NOTHING_REMEMBERED, choose, lobby_games
from p2p_selbu.peer.roster.knocks import KnockChannel
from p2p_selbu.protocol import steps
from p2p_selbu.protocol.chain import Chain
from p2p_selbu.protocol.record import check_record, claimed_table
from p2p_selbu.protocol.referee import Cheat, judge
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire import fetch, frames
from p2p_selbu.protocol.wire.charter import Charter, Player, vouch
from p2p_selbu.protocol.wire.codec import Garbled, pack
from p2p_selbu.protocol.wire.fetch import Get, Piece, Stay
from p2p_selbu.protocol.wire.frames import (
    AtClub,
    Brought,
    Draft,
    Elsewhere,
    GameSummary,
    Have,
    Heartbeat,
    Hello,
    LobbyChat,
    NewName,
    OldRelease,
    Refusal,
    Started,
    Want,
    Welcome,
)
from p2p_selbu.protocol.wire.messages import (
    ASIDE,
    STEP,
    Muster,
    Naming,
    Reply,
    Seal,
    Step,
    Whereabouts,
    read_entry,
    split,
)
from p2p_selbu.protocol.wire.request import Request, read_request, sign_request
from p2p_selbu.store.journal.format import (
    CharterNote,
    Contents,
    Journal,
    OldReleaseNote,
    Opened,
    Owner,
    Reached,
    Roster,
    first_bytes,
    parse,
)
from p2p_selbu.text import clean
from scripts.vectors import signed_game
from scripts.vectors.refused_chains import three_tables
from scripts.vectors.signed_game import SEEDS, SignedGame
from tests.fuzz.dice import Dice
from tests.logged_errors import raising_logged_errors
from tests.peer import laptops
from tests.protocol.playing import extended, lasting_of, make_charter, seed_of
from tests.protocol.stage import Stage

OWNER = Owner(bytes(32), "Kari", "blåbær", 0, bytes(32), bytes(32))


@cache
def _played():
    """Each step message of two rounds that have every phase between them, with its position."""
    classic = Stage(2, version=1, max_cards=2, rounds="down-up", opp_ned=True)
    classic.choose = lambda view: view.ask.legal[1 if view.ask.what == "bid" else 0]
    stages = classic, Stage(3, version=2, max_cards=1, bidding="hook", forehead=True)
    logs = [stage.play_to("shuffle", sealed=1).log for stage in stages]
    played = [
        (log.tree.node(entry.message.prev).position, entry.message) for log in logs for entry in log.entries
    ]
    return played + [(run.before, entry.message) for run in _changed().runs[2:] for entry in run.entries]


@cache
def _changed():
    """Kari gives her seat to Åse, Per comes late, and both give their keys."""
    game = SignedGame(3, owners={2: 0}, version=2).play("muster")
    knocks = game.request(3), game.request(4)
    friend = Muster("friend", Signer(SEEDS[3]).public, knocks, (1,))
    return game.muster(Muster(requests=knocks), {0: friend}).move_on().play("shuffle")


@cache
def _ended(version=3):
    """No round, so that it is quick to check, but a cheat and a vote."""
    stage = Stage(3, is_extended=True, version=version).play_to("shuffle")
    stage.put_out(stage.cheated(stage.say(2, Seal())))
    return stage.put_out(*stage.voted(1))


def frame(data):
    with suppress(Garbled):
        control = frames.decode(data)
        assert frames.encode(control) == data
        if isinstance(control, Draft):
            shown = lobby_notice(
                control,
                bytes(32),
                NOTHING_REMEMBERED,
                password=False,
                older=NOBODY_OLDER,
                brought=(),
                club=None,
            )
            assert all(name == clean(name) != "" for name in shown.players)
            assert {*shown.via} <= {None, *shown.players} and len(control.charter.tonight) <= 64
            assert (club := control.charter.club) is None or club.name == clean(club.name) != ""
        elif isinstance(control, Hello):
            assert len(set(control.brought)) == len(control.games) / 64
            assert {*choose([control.brought])} <= {*control.brought}
        elif isinstance(control, Brought):
            for game in lobby_games(
                Charter.of(3, HouseRules(), (Player(control.key, "Ola"),), 0), [control], {}
            ):
                assert not game.is_in and all(name == clean(name) != "" for name in game.players)


def frame_samples():
    charter = make_charter(2, version=1, bots=1, made=(10, 15), turn_seconds=30)
    newer = make_charter(2, version=2, bidding="hook", trump="clubs,none", forehead=True, max_cards=13)
    newest = extended(make_charter(2, stake=50, vri_points=None), [seed_of(0), seed_of(1)])
    guest, summaries = newest.roster[1], (GameSummary(("Kari", "Åse"), 50),)
    controls = (
        *(Draft(newest, 3, "192.0.2.1:7580"), Started(newest), OldRelease(("Ola",), ("Åse",))),
        Hello(
            "sit",
            "Ola",
            None,
            guest.player,
            guest.proof,
            newest.roster[0].player,
            newest.games,
            summaries,
            "Gro",
        ),
        *(Brought(guest.key, newest.games, summaries), AtClub(newest.club), NewName("Gro")),
        *(
            Hello("sit", "Bjørn"),
            Hello("link", table_id=charter.id),
            Refusal("full"),
            Elsewhere("[::1]:7580"),
        ),
        *(Draft(charter, 3, "192.0.2.1:7580"), Started(charter), LobbyChat("Åse", "hei"), Welcome()),
        *(Draft(newer, None, "[fe80::1]:7580"), Started(newer), Hello("late"), OldRelease(("Ola", "Åse"))),
        *(Have(bytes(64)), Want(bytes(32)), Heartbeat((1,), (2,), ((1, 250),), 3)),
    )
    return list(map(frames.encode, controls))


def fetching(data):
    """As a frame on a link, where an answer is awaited and a question gets one."""
    games = [laptops.game("tonight", size=70_000), laptops.game("listed", club=laptops.CLUB)]
    charter = _table_with(games[0][0].name)
    for ours in [], games:
        laptop, key = laptops.Laptop(charter, 0, ours), charter.roster[1].key
        link = FetchLink(SimpleNamespace(key=key, person=1))
        laptop.fetcher.requests([key], 0)
        with suppress(Garbled):
            link.receive(data, laptop.fetcher, 0)
            assert fetch.encode(fetch.decode(data)) == data
        if link.is_asking:
            piece = fetch.decode(fetch.encode(laptop.answer(key, link.take_request())))
            assert any(piece.data in file for file in (games[0][1], b"".join(games[1][0].name)))
        for _, get in laptop.fetcher.requests([key], 1):
            assert fetch.decode(fetch.encode(get)) == get


@cache
def _table_with(name):
    return laptops.table(2, [(SimpleNamespace(name=name), b"")])


def fetching_samples():
    name, listed = b"".join(laptops.game("tonight")[0].name), b"".join(laptops.game("listed")[0].name)
    gets = Get("tonight", name, 0), Get("list", list_digest(listed), 0), Get("list", bytes(32), 0)
    others = Get("tonight", name, 60_000), Get("left", name[:32], 0), Get("club", listed, 0), Stay(True)
    pieces = Piece(gets[0], 3, b"abc"), Piece(gets[0], 0, b""), Piece(gets[1], 128, bytes(range(128)))
    return list(map(fetch.encode, (*gets, *others, *pieces)))


def chat(data):
    """As a frame from outside, and as what a seat has signed."""
    stage = _ended()
    for heard in (data, frames.CHAT + stage.seats[1].signer.sign("chat", data) + data):
        with suppress(Garbled):
            if line := ChatChannel(Replica(stage.charter, seed_of(0), 0), "Kari", 0).hear(heard, 0):
                assert (line.name, line.text) == ("Ola", clean(line.text))


def chat_samples():
    stage = _ended()
    said, _ = ChatChannel(Replica(stage.charter, seed_of(1), 1), "Ola", 0).say("Sjøbæp! [b]♥[/b]", 0)
    return [said, split(said)[2]]


def knock(data):
    """As a frame from outside, and as what a stranger has signed."""
    game = _changed()
    for heard in (data, frames.KNOCK + Signer(SEEDS[3]).sign("request", data) + data):
        channel = KnockChannel(Replica(game.charter, SEEDS[0], 0), Owner(SEEDS[0], "Kari", None, 0), 0)
        with suppress(Garbled):
            if channel.hear(heard, 0):
                (shown,) = channel.open.values()
                assert shown.request == read_request(heard)
                assert shown.request.key == Signer(SEEDS[3]).public
                assert shown.name == clean(shown.name) not in ("", *game.charter.names)


def knock_samples():
    frame = SignedGame(3, owners={2: 0}, version=2).request(3)
    return [frame, split(frame)[2]]


@cache
def _mustering():
    return Stage(3, is_extended=True).play_to("muster")


def _newest_request():
    signer = Signer(seed_of(3))
    vouched = vouch(lasting_of(seed_of(3)), signer.public)
    return sign_request(signer, Request(_mustering().charter.id, signer.public, "Åse", 1, *vouched, 0, 1))


def lasting_request(data):
    """What a stranger has signed at version 3, as a knock and in every muster."""
    stage, signer = _mustering(), Signer(seed_of(3))
    frame, position = frames.KNOCK + signer.sign("request", data) + data, stage.position
    channel = KnockChannel(Replica(stage.charter, seed_of(0), 0), Owner(seed_of(0), "Kari", None, 0), 0)
    with suppress(Garbled):
        channel.hear(frame, 0)
    with suppress(Cheat):
        signed = (stage.signed(member, Muster(requests=(frame,))).message for member in position.owing)
        said = {step.member: judge(position, step) for step in signed}
        if change := steps.close(position, [], said)[0].change:
            assert change.charter.roster[:3] == stage.charter.roster
            assert change.charter.roster[3].player in (None, Signer(lasting_of(seed_of(3))).public)
            assert {*change.charter.via_names} <= {None, *change.charter.names}


def lasting_request_samples():
    return [split(_newest_request())[2]]


def muster(data):
    """Kari's muster. If it is sound, the step closes and any successor can be dealt at or is over."""
    run = _changed().runs[2]
    position, honest = run.before, [entry.message for entry in run.entries]
    with suppress(Cheat):
        said = {step.member: judge(position, step) for step in (replace(honest[0], body=data), *honest[1:])}
        position = steps.close(position, [], said)[0]
        if position.change:
            root = steps.successor(steps.close(position, [], said)[0])[0]
            assert root.phase in ("key", "shuffle", "over")
            assert 1 in root.members and root.charter.roster[1].key == Signer(SEEDS[1]).public


def muster_samples():
    others = Muster("retire"), Muster("bot", stand_ins=(0, 9)), Muster(finish=True, paused=True)
    return [*(entry.message.body for entry in _changed().runs[2].entries[:2]), *map(pack, others)]


def message(data):
    """As a frame from outside, and as what a seat has signed."""
    stage = _ended()
    with suppress(Garbled):
        assert read_entry(data, stage.charter, stage.log.table_id).id in _signed_ids()
    for kind, tag in (STEP, "step"), (ASIDE, "aside"):
        chain = Chain(stage.charter, frozenset(), bytes(32))
        with suppress(Garbled):
            chain.receive(kind + stage.seats[0].signer.sign(tag, data) + data)
        assert chain.followed[0].log.proven.keys() <= {0}


@cache
def _signed_ids():
    return frozenset(entry.id for entry in _message_entries())


def _message_entries():
    stage = _ended()
    asides = (
        Whereabouts(0, ("192.0.2.1:7580",)),
        Naming(0, 1),
        Reply(0, bytes(32), "stand-in"),
        Reply(1, bytes(32), "finish"),
    )
    return [*stage.log.entries, *(stage.seats[0].sign_aside(stage.log.table_id, body) for body in asides)]


def message_samples():
    own = [entry.blob for entry in _message_entries() if entry.member == 0]
    return own + [split(blob)[2] for blob in own]


def body(data):
    """A step's body before the referee. The first byte picks the step."""
    position, honest = Dice(data).pick(_played())
    with suppress(Cheat):
        judge(position, Step(honest.table_id, honest.step, honest.prev, honest.member, data[1:]))


def body_samples():
    return [bytes([at]) + step.body for at, (_, step) in enumerate(_played())]


def journal(data):
    """As a file, and as an item in a block whose check holds."""
    disk = [first_bytes(OWNER)]
    writer = Journal(disk, Contents(OWNER))
    writer.add(data)
    writer.sync()
    for file in (data, b"".join(disk)):
        with suppress(Problem):
            contents = parse(file)
            assert parse(file[: contents.sound_bytes]) == contents


def journal_samples():
    stage, disk = _ended(), [first_bytes(OWNER)]
    notes = [
        Opened("127.0.0.1", 7580),
        Reached(bytes(32), "kari.local:7580"),
        CharterNote(pack(stage.charter)),
    ]
    notes += OldReleaseNote(("Ola",)), Roster(("Kari", "Per"), "Kari", True)
    writer = Journal(disk, Contents(OWNER))
    for note, entry in zip(notes, stage.log.entries, strict=False):
        writer.note(note)
        writer.add(entry.blob)
        writer.sync()
    return [b"".join(disk), *(b"\x00" + pack(note) for note in notes)]


def record(data):
    claimed_table(data)
    with suppress(Problem):
        check_record(data)
        assert data in record_samples()


@cache
def record_samples():
    charter, *tables = three_tables()
    chained = signed_game.record([charter, *(part for table in tables for part in table)], 2)
    return [*(_ended(version).record() for version in (1, 2, 3)), chained]


TARGETS = {
    "frame": (frame, frame_samples),
    "fetch": (fetching, fetching_samples),
    "chat": (chat, chat_samples),
    "knock": (knock, knock_samples),
    "lasting-request": (lasting_request, lasting_request_samples),
    "muster": (muster, muster_samples),
    "message": (message, message_samples),
    "body": (body, body_samples),
    "journal": (journal, journal_samples),
    "record": (record, record_samples),
}
TARGETS = {name: (raising_logged_errors()(target), samples) for name, (target, samples) in TARGETS.items()}
