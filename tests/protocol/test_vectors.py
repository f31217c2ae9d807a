"""The published games hold the program and the specification to each other."""

import hashlib
import json
import random
from unittest.mock import patch

import msgpack
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2p_selbu.errors import Problem
from p2p_selbu.game import engine
from p2p_selbu.game.events import Out
from p2p_selbu.protocol.record import check_record
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.store import records
from p2p_selbu.store.journal.format import Opened, parse
from scripts.make_game_vectors import events_as_json, render
from scripts.vectors import frozen
from scripts.vectors.frozen import FOLDER
from tests.crypto.reference import (
    G,
    combine,
    deck_secret,
    decode,
    encode,
    hash_of,
)
from tests.game.playing import play_game
from tests.reader.events import check_events
from tests.reader.record import parts_of, read_record
from tests.reader.roster import subject
from tests.reader.wire import check_lasting, read_request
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
    "v3-early": [],
}

# A hash of all the vectors of each version. Files like these are on players' disks, and other programs
# are tested on them. A new format gets a new version and new files beside them.
FROZEN = {1: "6ac40c5ed1f9cf20", 2: "d73df04cb48483f2", 3: "7c19c017fd3f528f"}


def stored(name):
    return (FOLDER / name).read_bytes()


def released_names():
    names = (path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*") if path.is_file())
    return sorted(name for name in names if name != "README.md")


def version_of(name):
    """The newest version of the release that brought this file."""
    if name.startswith("checks/"):
        return 3
    return int(name[1]) if name[2] == "-" else 1


def told(name):
    return json.loads(stored(f"{name}.json"))


@pytest.fixture(scope="module", autouse=True)
def _each_shuffle_is_checked_once():
    with shortcuts():
        yield


def test_the_program_still_makes_every_vector():
    made = render()
    assert [name for name, data in made.items() if data != stored(name)] == []
    assert {name for name in released_names() if not name.startswith("checks/")} == {*made, "proofs.json"}


def test_no_vector_is_changed_missing_or_unlisted():
    assert {name: hashlib.sha256(stored(name)).hexdigest() for name in released_names()} == frozen.listed()


def test_the_scripts_write_nothing_if_a_frozen_vector_would_change(tmp_path, monkeypatch):
    monkeypatch.setattr(frozen, "FOLDER", tmp_path)
    with pytest.raises(SystemExit, match=r"would change: checks/link\.json$"):
        frozen.write({"v4-new.json": b"{}", "game.json": stored("game.json"), "checks/link.json": b"{}"})
    assert list(tmp_path.iterdir()) == []


def test_the_scripts_write_a_new_vector_and_a_frozen_one_that_is_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(frozen, "FOLDER", tmp_path)
    frozen.write(files := {"v4-new.json": b"{}", "game.json": stored("game.json")})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize("version", FROZEN)
def test_a_released_versions_vectors_never_change(version):
    files = [name.encode() + stored(name) for name in released_names() if version_of(name) == version]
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
    runs = [run for name in GAMES for run in runs_of(name)]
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
    key, name = read_request(bytes.fromhex(row["frame"]), bytes.fromhex(told("v2-retired")["table"]), 2)
    assert hash_of("request", key, name.encode()).hex() == row["subject"] == vector["asides"][0]["body"][2]


def test_a_version_3_journal_has_the_lasting_key_the_seat_asked_for_and_the_pause():
    contents, (kari, _, bjorn) = parse(stored("v3-early.journal")), told("v3-frames")["lasting"]
    assert (contents.version, contents.take_over, contents.has_paused) == (3, "Ola", True)
    assert (contents.owner.player.hex(), contents.owner.via.hex()) == (bjorn["key"], kari["key"])


def test_the_pages_alone_give_the_lasting_keys_a_hellos_proof_and_a_take_overs_subject():
    vector, game = told("v3-frames"), told("v3-early")
    for row in vector["lasting"]:
        seed = hash_of("lasting-key", bytes.fromhex(vector["secret"]), b"person", row["name"].encode())
        key = Ed25519PrivateKey.from_private_bytes(hash_of("signing-key", seed)).public_key()
        assert (seed.hex(), key.public_bytes_raw().hex()) == (row["seed"], row["key"])
    hello = msgpack.unpackb(bytes.fromhex(vector["controls"][0]["frame"])[1:])
    ola = msgpack.unpackb(bytes.fromhex(game["charter"]))[2][1]
    assert hello[4].hex() == vector["lasting"][1]["key"]
    check_lasting(ola[0], *hello[4:6])
    (row,) = vector["requests"]
    request = read_request(bytes.fromhex(row["frame"]), bytes.fromhex(game["table"]), 3)
    assert subject(*request).hex() == row["subject"] == vector["asides"][0]["body"][2]


def test_the_fetching_session_gives_a_list_and_then_the_record_that_it_names():
    session = [msgpack.unpackb(bytes.fromhex(row["frame"])[1:]) for row in told("v3-frames")["fetching"]]
    gets, pieces = session[1:-1:2], session[2:-1:2]
    assert [piece[:3] for piece in pieces] == [
        ["piece", g, len(p[3])] for g, p in zip(gets, pieces, strict=True)
    ]
    *_, (_, ask, _, listed), (_, get, _, data) = pieces
    assert ask[1:3] == ["list", hash_of("club-games", b"")]
    table = hash_of("table", parts_of(data[15:])[0][1])
    assert listed == get[2] == table + bytes.fromhex(read_record(data)["hash"])


def runs_of(name):
    """Each run of a record, as the id, the member and the body of each message."""
    runs = [[]]
    for kind, frame in parts_of(stored(f"{name}.selbu")[15:]):
        if kind == b"M":
            *_, member, body = msgpack.unpackb(frame[65:])
            body = msgpack.unpackb(body) if frame[0] == 1 else body
            runs[-1].append((hash_of("entry", frame[:1], frame[65:]).hex(), member, body))
        elif kind == b".":
            runs.append([])
    return runs[:-1]


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n == "knockout")) for n in GAMES]
)
def test_the_pages_alone_give_every_hash_turn_and_score_in_the_json(name):
    vector, runs = told(name), {run[0][0]: run for run in runs_of(name)}
    before = hash_of("table", bytes.fromhex(vector["charter"]))
    assert before.hex() == vector["table"]
    for step in vector["steps"]:
        if step["ids"]:
            assert [each[:2] for each in runs[step["ids"][0]]] == list(
                zip(step["ids"], step["members"], strict=True)
            )
        tag = {"seal": "sealed", "successor": "successor"}.get(step["phase"], "step")
        ids = map(bytes.fromhex, step["ids"] if tag == "step" else ())
        assert step["phase"] == "epoch" or hash_of(tag, before, *ids).hex() == step["hash"]
        before = bytes.fromhex(step["hash"])
    outcome = read_record(stored(f"{name}.selbu"))
    check_events(vector["events"][0]["rules"], vector["events"], outcome["lots"])


def test_each_viewer_of_a_forehead_card_can_work_out_the_share_that_opens_it():
    vector, by_phase = told("v2-forehead"), {run[0][2][0]: run for run in runs_of("v2-forehead")}
    seating = [("Kari", "Ola", "Bjørn").index(name) for name in vector["events"][0]["players"]]
    for _, keeper, body in by_phase["show"]:
        viewer, (u, v) = seating[seating.index(keeper) - 1], decode(body[5])
        secret = deck_secret(bytes.fromhex(vector["seeds"][viewer]))
        assert [combine((1, v), (-secret, u))] == decode(by_phase["open"][keeper][2][1])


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
