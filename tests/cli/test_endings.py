"""Several sound records of one game: which counts, and how the others and a dispute are shown."""

import json
import os
import re
import zlib
from dataclasses import replace
from functools import cache

import pytest
from msgspec import structs

from p2p_selbu.client.notices import End
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.store import records
from p2p_selbu.store.history import games as history
from p2p_selbu.store.tonight import running_score
from p2p_selbu.ui.jsonl import writer
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.texts import Texts
from scripts.vectors.signed_game import SignedGame, record
from tests.sim.shortcuts import shortcuts
from tests.store.history.test_games import totalling
from tests.ui.scripted import new_visit
from tests.ui.tui.player import Player
from tests.ui.tui.stories import lobby

NOW = 2_000_000_000
KARI, OLA, BJORN = range(3)
RULES = HouseRules(rounds="up-down", max_cards=1)


@pytest.fixture(autouse=True, scope="module")
def small_deck():
    with shortcuts(6):
        yield


def table(people=3, **more):
    """Every ending of one table goes on from its first muster."""
    return SignedGame(people, RULES, version=2, **more).play("muster")


def without(game, *gone, disputed, late=()):
    """They are voted out and stood in for, and keys that are made up come late."""
    game.put_out(*game.voted(*gone), disputed=gone if disputed else ())
    return game.muster(Muster(requests=tuple(map(game.request, late)), stand_ins=gone)).move_on().play()


@cache
def ending(name):
    match name:
        case "true":
            game = table().play()
        case "alone":  # Bjørn's
            game = without(table(), KARI, OLA, disputed=True, late=(3, 4))
        case "majority":  # Ola's and Bjørn's
            game = without(table(), KARI, disputed=False, late=(3, 4))
        case "unfinished":
            game = table()
            game.put_out(game.left(KARI), game.left(BJORN)).play()
        case "stopped":  # Bjørn's, with no change of roster
            game = table()
            game.put_out(*game.voted(KARI, OLA), disputed=(KARI, OLA)).play()
        case "kari":
            game = without(table(2), OLA, disputed=True)
        case "ola":
            game = without(table(2), KARI, disputed=True)
        case "ola-and-keys":
            game = without(table(2), KARI, disputed=True, late=(3, 4))
    return record(game.parts, 2)


def put(home, *names):
    """Each file is written a second after those that are there."""
    (home / "records").mkdir(exist_ok=True)
    for name in names:
        path = home / "records" / f"{name}.selbu"
        path.write_bytes(ending(name))
        os.utime(path, (moment := len(list(path.parent.iterdir())), moment))
    return path


def report(selbu, command):
    status, out, error = selbu(f"{command} --json")
    assert (status, error) == (0, "")
    return json.loads(out)


def counted(selbu):
    [game] = report(selbu, "history")["games"]
    return [os.path.basename(each["record"]).removesuffix(".selbu") for each in (game, *game["rivals"])]


@pytest.mark.parametrize("rival", ["alone", "majority"])
@pytest.mark.parametrize("comes_first", [False, True])
def test_an_ending_with_made_up_keys_changes_no_sum_and_is_named(selbu, tmp_path, rival, comes_first):
    true = put(tmp_path, "true")
    before = {command: report(selbu, command) for command in ("history", "settle")}
    score = running_score(tmp_path, NOW)
    path = put(tmp_path, rival)
    if comes_first:
        os.utime(path, (0, 0))
    now = running_score(tmp_path, NOW)  # before a listing has brought the caches up to date
    assert (now.points, now.disputes[0].rivals) == (score.points, (str(path),))
    assert counted(selbu) == ["true", rival]
    assert report(selbu, "settle") | {"notes": []} == before["settle"]
    for part in "league", "all_time":
        assert report(selbu, "history")[part] == before["history"][part]
    said = "is disputed and does not count" if rival == "alone" else f"Here {true} counts, and not"
    for line in (
        "history",
        "history --csv",
        "settle",
        "settle --json",
        "replay --ui plain",
        "replay --ui json",
    ):
        status, out, error = selbu(line)
        shown = (out + error).replace("\\\\", "\\")  # JSON doubles the backslashes of a Windows path
        assert status == 0 and re.search(f"{re.escape(said)}:? {re.escape(str(path))}", shown), line
    assert json.loads(selbu("replay --ui json")[1].splitlines()[-1])["record"] == str(true)


@pytest.mark.parametrize("names", [("kari", "ola"), ("ola", "kari"), ("kari", "ola-and-keys")])
def test_of_two_disputed_endings_the_one_that_was_here_first_is_billed_and_marked(selbu, tmp_path, names):
    first = put(tmp_path, names[0])
    absent = "Ola" if names[0] == "kari" else "Kari"
    bill = report(selbu, "settle")
    assert set(bill["balances"]) == {"Kari", "Ola"}
    assert report(selbu, "history")["games"][0]["disputed"] == report(selbu, f"verify '{first}'")["disputed"]
    assert report(selbu, "history")["games"][0]["disputed"] == [absent]
    for line in "history", "settle", "settle --json", "replay --ui plain":
        assert f"is disputed: those who went on without {absent}" in selbu(line)[1], line
    put(tmp_path, names[1])
    assert counted(selbu) == list(names)
    assert report(selbu, "settle")["balances"] == bill["balances"]
    assert "the files cannot show which is true" in report(selbu, "settle")["notes"][1]


def test_an_undisputed_ending_counts_though_it_is_unfinished(selbu, tmp_path):
    path = put(tmp_path, "unfinished", "alone")
    assert counted(selbu) == ["unfinished", "alone"]
    settled = report(selbu, "settle")
    assert settled["games"] == [] and str(path) in settled["notes"][0]
    assert running_score(tmp_path, NOW) is None


def test_the_running_score_goes_back_to_the_evening_before_a_game_that_does_not_count(tmp_path, played):
    played(1_700_000_000, Liv=30, Per=10)
    put(tmp_path, "unfinished", "alone")
    history.load(tmp_path)
    assert running_score(tmp_path, NOW).points == (("Liv", 20), ("Per", -20))


def test_a_replayed_request_does_not_hide_a_dispute_behind_a_table_where_nobody_signs(tmp_path):
    game = table(2)
    game.put_out(*game.voted(KARI), disputed=(KARI,))
    game.muster(Muster(stand_ins=(KARI,))).move_on().play("muster", sealed=1)
    game.muster(Muster(going="retire", requests=(game.request(KARI),))).move_on()
    assert game.position.phase == "over" and KARI in game.position.members
    (path := tmp_path / "hidden.selbu").write_bytes(record(game.parts, 2))
    assert records.read(path).disputed == ("Kari",)


def as_an_older_release_rewrites(path):
    body = re.sub(
        rb',"disputed":\[[^]]*\]|,"by":\w+,"by_name":[^,}]+', b"", path.read_bytes().partition(b"\n")[2]
    )
    assert b"disputed" not in body
    path.write_bytes(b"selbu-p2p history index 1 %08x\n%s" % (zlib.crc32(body), body))


def test_an_older_releases_index_is_trusted_only_where_it_can_lack_nothing(selbu, tmp_path, monkeypatch):
    put(tmp_path, "alone", "true", "kari", "stopped")
    before = report(selbu, "history")
    as_an_older_release_rewrites(tmp_path / "history.index")
    verified, read = [], records.read
    monkeypatch.setattr(records, "read", lambda path: (verified.append(path.stem), read(path))[1])
    assert report(selbu, "history") == report(selbu, "history") == before
    assert sorted(verified) == ["alone", "kari", "stopped"]


def test_the_marks_of_release_2_are_not_trusted(tmp_path):
    """They may be those of a disputed ending, or lack those of the true one."""
    path = put(tmp_path, "true")
    history.load(tmp_path)
    marks = json.loads((tmp_path / "history.marks").read_bytes())
    marks["files"][os.path.join("records", path.name)][-1] = -500, 500
    (tmp_path / "history.marks").write_text(json.dumps(marks | {"version": 2}))
    (again := tmp_path / "again.selbu").write_bytes(b"again")
    assert history.remember(tmp_path, again, replace(records.read(path), table="again", hash="again")) == ()


def test_an_ending_that_does_not_count_announces_no_mark(tmp_path):
    def finish(table, name, total, disputed=()):
        (path := tmp_path / f"{name}.selbu").write_bytes(name.encode())
        return history.remember(
            tmp_path, path, records.Record(table, 0, name, tuple(totalling(total, 10)), disputed)
        )

    finish("first", "first", 20)
    assert finish("second", "true", 30)
    assert finish("second", "forged", 90, ("Ola",)) == ()
    assert [mark.previous for mark in finish("third", "third", 40)] == [30]


def test_of_two_records_with_one_hash_the_undisputed_counts_and_has_no_rival(tmp_path):
    """At version 1 the hash does not cover who is disputed."""
    for name, disputed in ("a", ("Ola",)), ("b", ()):
        (path := tmp_path / f"{name}.selbu").write_bytes(name.encode())
        history.remember(tmp_path, path, records.Record("t", 0, "ff", tuple(totalling(20, 10)), disputed))
    found = history.load(tmp_path)
    assert (found.games[0].disputed, found.paths["ff"], found.rivals) == ((), path, {})


@pytest.mark.parametrize("language", ["en", "nb"])
def test_all_three_screens_mark_the_end_and_the_evening(tmp_path, language):
    own, other, texts = put(tmp_path, "kari"), put(tmp_path, "ola"), Texts(language)
    game, word = records.read(own), texts("dispute.word")
    end, evening = End(game.events[-1], game.hash, "x", disputed=game.disputed), running_score(tmp_path, NOW)
    mark = texts("dispute.end", names="Ola")

    assert writer.of_notice(end, texts)["disputed"] == ("Ola",)
    assert str(other) in writer.of_notice(evening, texts)["notes"][1]

    narrator = Narrator(texts, new_visit())
    lines = [
        line
        for notice in (*game.events[:-1], evening, game.events[-1], end)
        for line in narrator.tell(notice)
    ]
    assert mark in lines and any(str(other) in line for line in lines)

    def shown(*notices):
        return " ".join(Player(*notices, language=language).look().split())

    assert mark in shown(*game.events, end)
    assert word in shown(*game.events[:-1], evening, game.events[-1], structs.replace(end, disputed=()))
    assert word in shown(lobby(), evening)
