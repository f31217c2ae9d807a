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
}

# Files like these are on players' disks. A new format gets a new version and new files beside them.
RELEASED = {
    "game.selbu": "bca16355f7a4169d",
    "cheat.selbu": "4469cf617c8842c3",
    "vote.selbu": "428d9abfca1269ea",
    "game.journal": "b7f13dbf863ca8a1",
}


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


@pytest.mark.parametrize("row", told("refused")["records"], ids=lambda row: row["file"])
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
    kinds = {ground[1] for run in runs for _, _, body in run if body[0] == "ballot" for ground in body[3]}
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
    assert [card.code for card in table.seats[1].cards(table.stance.tip.position)] == first["shares"][
        "hands"
    ][1]
    assert table.due().id.hex() == first["reveal"]["ids"][1]


def read_by_the_pages(data):
    """files.md and messages.md with none of the program's code: the charter, and each run of messages."""
    assert data.startswith((b"SELBU-RECORD\n\x00\x01", b"SELBU-RECORD\n\x00\x02"))
    at, runs = 15, [[]]
    while at < len(data):
        kind, size = data[at : at + 1], int.from_bytes(data[at + 1 : at + 5])
        contents, at = data[at + 5 : at + 5 + size], at + 5 + size
        if kind == b"C":
            charter, roster = contents, msgpack.unpackb(contents)[2]
        elif kind == b"M":
            class_, signature, payload = contents[:1], contents[1:65], contents[65:]
            fields = msgpack.unpackb(payload)
            member, tag = (fields[3], "step") if class_ == b"\x01" else (fields[1], "aside")
            key = Ed25519PublicKey.from_public_bytes(roster[member][0])
            key.verify(signature, hash_of(f"sign/{tag}", payload))
            body = msgpack.unpackb(fields[4]) if tag == "step" else fields[2]
            runs[-1].append((hash_of("entry", class_, payload), fields, body))
        elif kind == b".":
            runs.append([])
    return charter, runs[:-1]


@pytest.mark.parametrize("name", GAMES)
def test_the_pages_alone_give_every_hash_commitment_lot_turn_and_score(name):
    vector, (charter, runs) = told(name), read_by_the_pages(stored(f"{name}.selbu"))
    version, rules, roster, _ = msgpack.unpackb(charter)
    table, (start, *events) = hash_of("table", charter), vector["events"]
    fingerprint = hash_of("fingerprint", msgpack.packb(rules), msgpack.packb(roster))[:12].hex(" ", 2)
    assert (table.hex(), fingerprint) == (vector["table"], vector["fingerprint"])
    outs = [event for event in events if event["event"] == "out" and event["why"] != "knockout"]
    hashes, trumps, orders, pledges = [], [], [], {}

    for run in runs:
        if run[0][2][0] == "show":
            run = [(id_, fields, ["shares", *body[1:5]]) for id_, fields, body in run]
        _, fields, body = run[0]
        if body[0] == "ballot":
            reasons = []
            for out in (outs.pop(0) for _ in body[3]):
                reasons += out["seat"], out["why"].encode(), (out["offence"] or "").encode()
            disputed = [bytes(vector["disputed"])] if version == 2 else []
            hashes.append(hash_of("epoch", body[1], bytes(body[2]), *disputed, *reasons))
        elif body[0] == "seal":
            hashes.append(hash_of("sealed", fields[2]))
        else:
            hashes.append(hash_of("step", fields[2], *(id_ for id_, _, _ in run)))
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
            players = [roster[member][1] for member in lot.permutation(len(roster))]
            assert (players, lot.below(len(roster))) == (start["players"], start["dealer"])
        elif body[0] == "shares":
            shown = {}
            while len(shown) < {"one": 1, "pictures-none": 1, "setesdal": 2}.get(rules["trump"], 0):
                suit, rank = divmod(lot.below(52), 13)
                shown.setdefault(suit, "CDHS"[suit] + "23456789TJQKA"[rank])
            trumps.append(list(shown.values()))
            orders.append(lot.permutation(len(roster)))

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
