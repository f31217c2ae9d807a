"""The published games hold the program and the specification to each other."""

import hashlib
import json
import random
from unittest.mock import patch

import msgpack
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from p2p_selbu.errors import Problem
from p2p_selbu.game import engine
from p2p_selbu.game.events import Out
from p2p_selbu.protocol.record import check_record
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.store import records
from p2p_selbu.store.journal.format import Opened, parse
from scripts.make_game_vectors import FOLDER, events_as_json, render
from tests.crypto.reference import (
    G,
    Stream,
    combine,
    deck_secret,
    decode,
    decode_scalars,
    encode,
    hash_of,
    scalar_of,
)
from tests.game.playing import play_game
from tests.protocol.reference_game import check_events
from tests.protocol.reference_roster import Table
from tests.sim.shortcuts import shortcuts

# Why each seat went out, in the order told.
GAMES = {
    "game": [],
    "cheat": ["changed-bid"],
    "vote": ["voted", "left"],
    "knockout": ["knockout", *["left"] * 7],
    "bot": ["left", "left"],
    "walked": ["left", "left"],
    "two-messages": ["two-messages", "left"],
    "two-ballots": ["left", "two-ballots"],
    "disputed": ["voted", "voted", "left", "left"],
    "v2-hook": [],
    "v2-forehead": [],
    "v2-disputed": ["voted", "voted", "left", "left"],
    "v2-evening": ["voted", "voted", "left"],
    "v2-redeal": ["voted"],
    "v2-held": ["left", "left", "left"],
    "v2-cut": ["left"] * 4,
    "v2-retired": ["left"],
}

# Files like these are on players' disks. A new format gets a new version and new files beside them.
RELEASED = {
    "game.selbu": "bca16355f7a4169d",
    "cheat.selbu": "4469cf617c8842c3",
    "vote.selbu": "428d9abfca1269ea",
    "game.journal": "b7f13dbf863ca8a1",
}
# A hash of all the vectors of each version.
FROZEN = {1: "6ac40c5ed1f9cf20", 2: "d73df04cb48483f2"}


def stored(name):
    return (FOLDER / name).read_bytes()


def told(name):
    return json.loads(stored(f"{name}.json"))


@pytest.fixture(scope="module", autouse=True)
def _each_shuffle_is_checked_once():
    with shortcuts():
        yield


def test_the_program_still_makes_every_vector():
    made = render()
    assert [name for name, data in made.items() if data != stored(name)] == []
    assert {path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*.*")} == {*made, "proofs.json"}


def test_released_files_are_not_written_anew():
    assert {name: hashlib.sha256(stored(name)).hexdigest()[:16] for name in RELEASED} == RELEASED


@pytest.mark.parametrize("version", FROZEN)
def test_a_released_versions_vectors_never_change(version):
    names = sorted(path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*.*"))
    files = [name.encode() + stored(name) for name in names if name.startswith("v2-") == (version == 2)]
    assert hash_of("vectors", *files).hex()[:16] == FROZEN[version]


@pytest.mark.parametrize("name", GAMES)
def test_a_record_verifies_and_tells_its_game(name):
    record, vector = records.read(FOLDER / f"{name}.selbu"), told(name)
    assert (record.table, record.hash) == (vector["table"], vector["steps"][-1]["hash"])
    assert events_as_json(record.events, vector["version"]) == vector["events"]
    assert record.disputed == (("Bjørn", "Åse") if name.endswith("disputed") else ())
    assert vector.get("disputed") == ([2, 3] if name.endswith("disputed") else None)


# What the program says of a record that fails each step of the check.
COMPLAINTS = {
    1: {"record.garbled"},
    2: {"record.garbled"},
    3: {"record.unsound", "record.gap"},
    4: {"record.unfinished", "record.hash", "record.cut-short"},
    5: {"record.surplus"},
}


@pytest.mark.parametrize(
    "row", told("refused")["records"] + told("v2-refused")["records"], ids=lambda row: row["file"]
)
def test_a_record_with_one_fault_is_refused_at_that_fault(row):
    with pytest.raises(Problem) as caught:
        check_record(stored(row["file"]))
    assert caught.value.key in COMPLAINTS[row["check"]]
    assert caught.value.facts["offset"] == row["offset"]


def test_the_games_show_every_way_of_going_out():
    outs = {
        name: [e["offence"] or e["why"] for e in told(name)["events"] if e["event"] == "out"]
        for name in GAMES
    }
    assert outs == GAMES
    runs = [run for name in GAMES for run in read_by_the_pages(stored(f"{name}.selbu"))[1]]
    ballots = [body for run in runs for _, _, body in run if body[0] == "ballot"]
    kinds = {ground[1] for ballot in ballots for ground in ballot[3]}
    hows = {e["how"] for e in told("v2-evening")["events"] if e["event"] == "seated"}
    assert hows == {"late", "friend", "bot", "stand-in", "back", "moved"}
    assert kinds == {"cheated", "left", "voted", "walked", "bot"}
    assert {"event": "call", "term": "perfect-vri", "seat": 1} in told("bot")["events"]


def test_a_version_1_journal_gives_back_the_seat_its_hand_and_its_bid():
    contents, vector = parse(stored("game.journal")), told("game")
    assert (contents.owner.name, contents.owner.password) == ("Ola", "blåbær")
    assert (contents.runs, list(contents.reached.values())) == ([Opened(None, 7580)], ["192.0.2.1:7580"])
    table = Replica(contents.charter, contents.owner.seed, 1)
    for blob in contents.blobs:
        table.receive(blob)
    first = {step["phase"]: step for step in reversed(vector["steps"])}
    assert [card.code for card in table.seats[1].cards(table.viewpoint.tip.position)] == first["shares"][
        "hands"
    ][1]
    assert table.due().id.hex() == first["reveal"]["ids"][1]


def test_a_latecomers_journal_gives_back_the_seat_and_its_deck_key():
    contents, vector = parse(stored("v2-cut.journal")), told("v2-cut")
    table = Replica(contents.charter, contents.owner.seed, None)
    for blob in contents.blobs:
        table.chain.restore(blob)
    assert table.move_on()
    (successor,) = (step for step in vector["steps"] if step["phase"] == "successor")
    assert (table.me, table.log.table_id.hex()) == (4, successor["hash"])
    secret = deck_secret(bytes.fromhex(vector["late_seeds"][0]))
    assert msgpack.unpackb(table.due().message.body)[:2] == ["key", encode(combine((secret, G)))]


def test_a_version_2_journal_names_who_held_its_table_to_version_1():
    contents = parse(stored("v2-old-release.journal"))
    assert (contents.version, contents.charter.version, contents.old_release) == (2, 1, ("Ola",))


def test_the_page_alone_reads_a_knock_and_gives_the_subject_of_the_replies():
    vector = told("v2-frames")
    (row,) = vector["requests"]
    key, name = request_by_the_page(bytes.fromhex(row["frame"]), bytes.fromhex(told("v2-retired")["table"]))
    assert hash_of("request", key, name.encode()).hex() == row["subject"] == vector["asides"][0]["body"][2]


def check_signature(key, tag, signed):
    Ed25519PublicKey.from_public_bytes(key).verify(signed[1:65], hash_of(f"sign/{tag}", signed[65:]))


def request_by_the_page(frame, table):
    named, key, name, _ = msgpack.unpackb(frame[65:])
    check_signature(key, "request", frame)
    assert (frame[0], named) == (4, table)
    return key, name


def read_by_the_pages(data, signed=None):
    """files.md and messages.md with none of the program's code: the charter, and each run of messages.

    `signed` is filled with each message's bytes, by its id.
    """
    assert data.startswith((b"SELBU-RECORD\n\x00\x01", b"SELBU-RECORD\n\x00\x02"))
    at, runs = 15, [[]]
    while at < len(data):
        kind, size = data[at : at + 1], int.from_bytes(data[at + 1 : at + 5])
        contents, at = data[at + 5 : at + 5 + size], at + 5 + size
        if kind == b"C":
            charter = contents
        elif kind == b"M":
            class_, payload = contents[:1], contents[65:]
            fields, id_ = msgpack.unpackb(payload), hash_of("entry", class_, payload)
            runs[-1].append((id_, fields, msgpack.unpackb(fields[4]) if class_ == b"\x01" else fields[2]))
            if signed is not None:
                signed[id_] = contents
        elif kind == b".":
            runs.append([])
    return charter, runs[:-1]


def fingerprint_of(rules, roster):
    return hash_of("fingerprint", msgpack.packb(rules), msgpack.packb(roster))[:12].hex(" ", 2)


@pytest.mark.parametrize("name", GAMES)
def test_the_pages_alone_give_every_hash_commitment_lot_turn_and_score(name):
    vector, (charter, runs) = told(name), read_by_the_pages(stored(f"{name}.selbu"), signed := {})
    version, rules, roster, _ = msgpack.unpackb(charter)
    table, (start, *events) = hash_of("table", charter), vector["events"]
    assert (table.hex(), fingerprint_of(rules, roster)) == (vector["table"], vector["fingerprint"])
    outs = [
        event for event in events if event["event"] in ("out", "seated") and event.get("why") != "knockout"
    ]
    successors = [step for step in vector["steps"] if step["phase"] == "successor"]
    hashes, trumps, orders, pledges = [], [], [], {}
    seats, musters = Table(roster, range(len(roster))), None

    for run in runs:
        speakers = [fields[3 if len(fields) == 5 else 1] for _, fields, _ in run]
        for (id_, fields, _), member in zip(run, speakers, strict=True):
            assert fields[0] == table
            check_signature(seats.roster[member][0], "step" if len(fields) == 5 else "aside", signed[id_])
        if run[0][2][0] == "show":
            run = [(id_, fields, ["shares", *body[1:5]]) for id_, fields, body in run]
        _, fields, body = run[0]
        if body[0] == "ballot":
            reasons = []
            for out in (outs.pop(0) for _ in body[3]):
                reasons += out["seat"], out["why"].encode(), (out["offence"] or "").encode()
                seats.epoch(body[2], {seats.seating[out["seat"]]: out["why"]})
            disputed = [bytes(vector.get("disputed", ()))] if version == 2 else []
            hashes.append(hash_of("epoch", body[1], bytes(body[2]), *disputed, *reasons))
        elif body[0] == "seal":
            hashes.append(hash_of("sealed", fields[2]))
        else:
            hashes.append(hash_of("step", fields[2], *(id_ for id_, _, _ in run)))
        if body[0] == "key":
            assert speakers == sorted(seats.still_in - seats.keyed)
        elif body[0] == "seal" and not musters:
            seats.score(())
        elif body[0] == "seal" and any(change := seats.muster(musters)):
            seats.check_change(*change, [outs.pop(0) for each in change for _ in each])
            hashes.append(table := hash_of("successor", hashes[-1]))
            assert successors.pop(0)["fingerprint"] == fingerprint_of(rules, seats.roster)
        musters = {
            fields[3]: [*body[1:3], [request_by_the_page(each, table) for each in body[3]], body[4]]
            for _, fields, body in run
            if body[0] == "muster"
        }
        assert not musters or speakers == sorted(seats.still_in)
        for _, fields, body in run:
            if body[0] in ("charter", "shuffle"):
                pledges["lot", fields[3]] = fields[:4], body[-1]
            elif body[0] == "commit":
                pledges["bid", fields[3]] = fields[:4], body[1]
            elif body[0] in ("lot", "shares", "reveal"):
                purpose = "bid" if body[0] == "reveal" else "lot"
                context, commitment = pledges[purpose, fields[3]]
                assert hash_of(f"commit/{purpose}", *context, *body[-2:]) == commitment
        if body[0] in ("lot", "shares"):
            lot = Stream("lot", table, *(body[-2] for _, _, body in run))
        if body[0] == "lot":
            seats.seating = list(lot.permutation(len(roster)))
            assert lot.below(len(roster)) == start["dealer"]
        elif body[0] == "shares":
            shown = {}
            while len(shown) < {"one": 1, "pictures-none": 1, "setesdal": 2}.get(rules["trump"], 0):
                suit, rank = divmod(lot.below(52), 13)
                shown.setdefault(suit, "CDHS"[suit] + "23456789TJQKA"[rank])
            trumps.append(list(shown.values()))
            orders.append(lot.permutation(len(seats.roster)))

    assert (outs, successors) == ([], [])
    assert [seats.roster[member][1] for member in seats.seating] == start["players"]
    assert {step["hash"] for step in vector["steps"]} <= {each.hex() for each in hashes}
    assert hashes[-1].hex() == vector["steps"][-1]["hash"]
    # The cheat's record also holds the deal that was abandoned, since the evidence rests on it.
    assert trumps[name == "cheat" :] == [
        event.get("shown", event["trump"]) for event in events if event["event"] == "deal"
    ]
    check_events(rules, vector["events"], orders[name == "cheat" :])


@pytest.mark.parametrize("seats", range(2, 11))
def test_the_page_on_the_game_agrees_with_the_program_under_any_house_rules(seats):
    for seed in range(100 * seats, 100 * seats + 8):
        pick = random.Random(seed).choice
        rules = {
            "rounds": pick(["up-down", "down-up", "up", "down"]),
            "max_cards": pick([1, 3, 7, 10, 13]),
            "trump": pick(["none", "one", "setesdal", "pictures-none", "spades,none,hearts"]),
            "scoring": pick(["standard", "zero-five", "squares", "tricks"]),
            "made": pick([None, None, (0,), (10, 15)]),
            "missed": pick([None, (-1,), (-5, -15)]),
            "opp_ned": pick([False, True]),
            "vri_points": pick([0, 7]),
            "knockout": pick([False, True, True]),
            "mover": pick(["highest", "first"]),
            "middle": pick(["twice", "once", "each"]),
            "lead": pick(["first", "highest-bid"]),
            "dealer": pick(["left", "worst-miss"]),
        }
        rules["bidding"] = pick(["together", "in-turn", "in-turn" if rules["opp_ned"] else "hook"])
        outs = pick([{}, {pick([1, 2, 3]): [Out(pick(range(seats)), "left")]}])
        with patch.object(engine, "score", wraps=engine.score) as score:
            events = events_as_json(play_game(seed, seats, outs=outs, **rules), 2)
        check_events(rules, events, [call.args[1] for call in score.call_args_list])


def test_the_page_alone_checks_each_show_and_lets_each_viewer_read_the_card():
    vector, (_, runs) = told("v2-forehead"), read_by_the_pages(stored("v2-forehead.selbu"))
    by_phase = {run[0][2][0]: run for run in runs}
    keys = [decode(body[1])[0] for _, _, body in by_phase["charter"]]
    deck = decode(by_phase["shuffle"][0][2][1])
    seating = [("Kari", "Ola", "Bjørn").index(name) for name in vector["events"][0]["players"]]
    for keeper, (_, fields, body) in enumerate(by_phase["show"]):
        owner = seating[(seating.index(keeper) + 1) % 3]
        (viewer,) = {0, 1, 2} - {keeper, owner}
        (a, b), (u, v), key = deck[2 * owner : 2 * owner + 2], decode(body[5]), keys[keeper]
        c, (s, s_1) = body[6][:16], decode_scalars(body[6][16:])
        task = hash_of("show/task", *fields[:4], encode(key), encode(a, b), encode(keys[viewer]))
        statement, e = hash_of("show/statement", task, body[5]), scalar_of(c)
        t, p, q = (
            combine((s, G), (-e, key)),
            combine((s_1, G), (-e, u)),
            combine((s, a), (s_1, keys[viewer]), (-e, v)),
        )
        assert c == hash_of("show/challenge", statement, encode(t), encode(p, q))[:16]
        secret = deck_secret(bytes.fromhex(vector["seeds"][viewer]))
        assert [combine((1, v), (-secret, u))] == decode(by_phase["open"][keeper][2][1])
