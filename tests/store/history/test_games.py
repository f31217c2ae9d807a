import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cache

import pytest

from p2p_selbu import __version__
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Charged, Out
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.store import records
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history import index as history_index
from p2p_selbu.store.history import scan, workers
from tests.game.changing import late, party, retired, retold
from tests.game.playing import game_after, play_game
from tests.game.scripted import Story
from tests.protocol.playing import record_bytes

NOON = 1_800_000_000


@cache
def record(seed, later=0):
    return record_bytes(seed=seed, started=NOON + later)


def put(home, name, data):
    path = home / name
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(data)
    return path


def flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def listed(home):
    found = history.load(home)
    return [found.paths[past.hash].name for past in found.games]


def finish(home, table, events, hash=None):
    """End a game as a session does. `remember` takes its word for the record, so any bytes will do."""
    path = put(home, f"records/{hash or table}.selbu", (hash or table).encode())
    return history.remember(home, path, records.Record(table, NOON, hash or table, tuple(events)))


def totalling(*totals):
    story = Story(len(totals), max_cards=1)
    story.skip_to(3, totals)
    story.finish()
    return story.events


@pytest.fixture
def verified(monkeypatch):
    """The names of the files that get verified."""
    names, read = [], records.read
    monkeypatch.setattr(records, "read", lambda path: (names.append(path.name), read(path))[1])
    return names


@pytest.fixture
def an_hour_later(monkeypatch):
    """Files that were written just now are read anew each time, whatever the index says."""
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 3600 * 10**9)


def test_a_home_that_does_not_exist_has_no_games_and_is_not_made(tmp_path):
    assert history.load(tmp_path / "new") == history.History((), {}, {})
    assert not (tmp_path / "new").exists()


def test_a_home_that_is_a_file_is_an_error_and_not_an_empty_history(tmp_path):
    with pytest.raises(Problem, match="home-unreadable"):
        history.load(put(tmp_path, "game.selbu", b""))


def test_games_come_oldest_first_whatever_their_names(tmp_path):
    put(tmp_path, "records/a.selbu", record(1, later=60))
    put(tmp_path, "records/b.selbu", record(0))
    assert listed(tmp_path) == ["b.selbu", "a.selbu"]


@pytest.mark.parametrize("seeds", [(0, 2), (2, 0)])
def test_games_of_one_second_keep_the_order_they_were_written_in_also_after_a_rebuild(tmp_path, seeds):
    for name, seed, moment in zip("ba", seeds, (1, 2), strict=True):
        os.utime(put(tmp_path, f"records/{name}", record(seed)), (moment, moment))
    assert listed(tmp_path) == ["b", "a"]
    (tmp_path / "history.index").unlink()
    put(tmp_path, "records/0-copy", record(seeds[0]))
    assert listed(tmp_path) == ["b", "a"]


def test_one_game_counts_once_and_is_verified_once_whatever_its_file_names(tmp_path, verified):
    for name in "records/a.selbu", "records/a (1).selbu", "copy.selbu":
        put(tmp_path, name, record(0))
    assert len(listed(tmp_path)) == len(verified) == 1


@pytest.mark.parametrize("name", ["records/fra Bjørn", "records/usb/x.SELBU", "x.selbu", "attachment.bin"])
def test_a_friends_record_counts_wherever_it_is_dropped(tmp_path, name):
    put(tmp_path, "records/own.selbu", record(0))
    history.load(tmp_path)
    path = put(tmp_path, name, record(1, later=60))
    assert listed(tmp_path) == ["own.selbu", path.name]


def test_the_homes_other_files_and_a_file_managers_litter_are_not_complained_of(tmp_path):
    for name in "notes.txt", "journals/x", "records/.DS_Store", "records/Thumbs.db", "records/.draft.tmp":
        put(tmp_path, name, b"litter")
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "records/pipe.selbu")
        os.mkfifo(tmp_path / "pipe")
    assert history.load(tmp_path) == history.History((), {}, {})


@pytest.mark.parametrize(
    "damage", [flipped, lambda data: data[:-1], lambda data: b"", lambda data: b"\xff" * 99]
)
def test_a_damaged_record_is_named_every_time_verified_once_and_left_as_it_is(tmp_path, verified, damage):
    path = put(tmp_path, "records/bad.selbu", damage(record(0)))
    for _ in range(2):
        found = history.load(tmp_path)
        assert (found.games, list(found.skipped)) == ((), [path])
    assert (verified, path.read_bytes()) == (["bad.selbu"], damage(record(0)))


def test_a_new_release_looks_again_at_what_the_last_one_refused_and_at_nothing_else(
    tmp_path, verified, monkeypatch
):
    put(tmp_path, "records/good", record(0))
    put(tmp_path, "records/bad", b"?")
    history.load(tmp_path)
    monkeypatch.setattr(history_index, "__version__", "99")
    history.load(tmp_path)
    assert verified[2:] == ["bad"]


def test_a_record_that_could_not_be_read_is_named_and_tried_again(tmp_path, monkeypatch):
    path = put(tmp_path, "records/a", record(0))

    def busy(path):
        raise Problem("record.unreadable", path=path, cause="busy")

    with monkeypatch.context() as patch:
        patch.setattr(records, "read", busy)
        assert history.load(tmp_path).skipped[path].facts["cause"] == "busy"
    assert listed(tmp_path) == ["a"]


def test_a_record_changed_after_it_was_indexed_is_noticed_at_once(tmp_path):
    path = put(tmp_path, "records/a", record(0))
    history.load(tmp_path)
    path.write_bytes(flipped(record(0)))
    assert listed(tmp_path) == []
    path.write_bytes(record(0))
    assert listed(tmp_path) == ["a"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps no time of change that cannot be set")
def test_a_change_is_noticed_even_with_the_same_size_and_time_of_writing(tmp_path, an_hour_later):
    path = put(tmp_path, "records/a", record(0))
    history.load(tmp_path)
    before = path.stat()
    path.write_bytes(flipped(record(0)))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert listed(tmp_path) == []


def test_a_removed_record_is_gone_from_the_history_and_the_index(tmp_path, an_hour_later):
    path = put(tmp_path, "records/a", record(0))
    (past,) = history.load(tmp_path).games
    path.unlink()
    assert listed(tmp_path) == []
    assert past.hash.encode() not in (tmp_path / "history.index").read_bytes()


def test_a_home_that_was_moved_is_not_verified_again(tmp_path, verified, an_hour_later):
    put(tmp_path, "old/records/a", record(0))
    history.load(tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    assert (listed(tmp_path / "new"), verified) == (["a"], ["a"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data.replace(b"Kari", b"Karl"),
        lambda data: data.replace(b"index 1", b"index 2"),
    ],
)
def test_an_index_that_is_damaged_or_of_an_unknown_version_is_rebuilt(tmp_path, verified, damage):
    put(tmp_path, "records/a", record(0))
    before, index = history.load(tmp_path), tmp_path / "history.index"
    index.write_bytes(damage(index.read_bytes()))
    assert history.load(tmp_path) == history.load(tmp_path) == before
    assert verified == ["a", "a"]


def test_an_index_that_cannot_be_written_is_no_error(tmp_path):
    for name in "history.index", "last-game.json":
        (tmp_path / name).mkdir()
    put(tmp_path, "records/a", record(0))
    assert listed(tmp_path) == ["a"]
    assert [news.kind for news in finish(tmp_path, "t", totalling(99, -1))] == ["high", "low"]


def test_an_interrupted_rebuild_keeps_what_it_has_verified(tmp_path, verified):
    put(tmp_path, "records/a", record(0))
    put(tmp_path, "records/b", record(2))

    def interrupt(done, of):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        history.load(tmp_path, interrupt)
    assert sorted(listed(tmp_path)) == sorted(verified) == ["a", "b"]


def test_a_game_that_ends_during_a_rebuild_stays_in_the_index(tmp_path, verified):
    put(tmp_path, "records/a", record(0))
    history.load(
        tmp_path, lambda done, of: finish(tmp_path, "t", play_game(0, 2, outs={1: [Out(1, "left")]}))
    )
    assert (len(listed(tmp_path)), verified) == (2, ["a"])


def test_a_warm_listing_does_not_import_the_cryptography(tmp_path):
    put(tmp_path, "records/a", record(0))
    put(tmp_path, "records/bad", flipped(record(0)))
    history.load(tmp_path)
    command = [sys.executable, "-X", "importtime", "-m", "p2p_selbu", "history", "--json", "--home", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert len(json.loads(run.stdout)["games"]) == 1
    assert "p2p_selbu.store.history.scan" in run.stderr
    assert not [name for name in ("p2p_selbu.crypto", "cryptography", "secp256k1") if name in run.stderr]


def test_of_a_split_tables_two_records_the_finished_one_counts(tmp_path):
    finish(tmp_path, "t", play_game(0, 3, max_cards=1, outs={2: [Out(2, "voted")]}), "many")
    finish(tmp_path, "t", play_game(0, 3, max_cards=1, outs={2: [Out(0, "left"), Out(1, "left")]}), "one")
    assert listed(tmp_path) == ["many.selbu"]


def test_every_local_process_of_a_game_announces_the_same(tmp_path):
    assert finish(tmp_path, "first", totalling(20, 10)) == finish(tmp_path, "first", totalling(20, 10)) == ()
    path = put(tmp_path, "records/second.selbu", b"second")
    second = records.Record("second", NOON, "second", tuple(totalling(11, 21)))
    with ThreadPoolExecutor(4) as processes:
        told = list(processes.map(lambda _: history.remember(tmp_path, path, second), range(8)))
    assert told == [(AllTime("high", 21, (1,), 20),)] * 8
    assert len(listed(tmp_path)) == 2


def test_a_friends_record_that_was_never_listed_holds_its_marks_too(tmp_path):
    best = max(records.read(put(tmp_path, "friend.selbu", record(0))).events[-1].totals)
    assert finish(tmp_path, "t", totalling(99, best)) == (AllTime("high", 99, (0,), best),)


def test_the_end_of_a_game_verifies_nothing_when_no_mark_can_fall(tmp_path, verified):
    finish(tmp_path, "first", totalling(20, 10))
    put(tmp_path, "friend.selbu", record(0))
    assert (finish(tmp_path, "second", totalling(20, 11)), verified) == ((), [])


def test_the_end_of_a_game_neither_waits_for_a_pile_of_new_records_nor_guesses(tmp_path, verified):
    finish(tmp_path, "first", totalling(20, 10))
    put(tmp_path, "pile.selbu", record(0) + bytes(5_000_000))
    assert (finish(tmp_path, "second", totalling(99, 10)), verified) == ((), [])


def test_again_takes_the_last_game_played_here_over_a_friends_newer_one(tmp_path):
    finish(tmp_path, "first", play_game(0, 2, max_cards=1, trump="none"))
    finish(tmp_path, "second", play_game(0, 2, max_cards=2, missed=(-5,), hints=True))
    put(tmp_path, "friend.selbu", record(1, later=60))
    assert history.last_rules(tmp_path) == HouseRules(max_cards=2, missed=(-5,), hints=True)


@pytest.mark.parametrize(
    ("seats", "rounds", "kept"), [(2, "up-down", None), (6, "down-up", None), (2, "down-up", "down-up")]
)
def test_again_lets_the_usual_order_of_rounds_follow_the_new_table(tmp_path, seats, rounds, kept):
    finish(tmp_path, "t", play_game(0, seats, max_cards=1, rounds=rounds))
    assert history.last_rules(tmp_path) == replace(HouseRules(max_cards=1), rounds=kept)


@pytest.mark.parametrize("note", [b"\xff{", b'{"version":2,"rules":{},"players":2}'])
def test_again_falls_back_on_the_newest_record(tmp_path, note):
    put(tmp_path, "records/a", record(0))
    put(tmp_path, "last-game.json", note)
    assert history.last_rules(tmp_path) == HouseRules(max_cards=1)


def test_again_with_no_game_says_so(tmp_path):
    with pytest.raises(Problem, match="no-last-game"):
        history.last_rules(tmp_path)


def huge(home, name, start=b""):
    """Three gigabytes that take no room on the disk. Reading them would take seconds."""
    path = put(home, name, start)
    os.truncate(path, 3 << 30)
    return path


sparse_files = pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")


@sparse_files
def test_a_huge_file_among_the_records_is_named_and_not_read(tmp_path, monkeypatch):
    path, hashed, hash_ = huge(tmp_path, "records/film.selbu", record(0)), [], history_index._hash
    monkeypatch.setattr(history_index, "_hash", lambda path: (hashed.append(path), hash_(path))[1])
    finish(tmp_path, "t", totalling(20, 10))
    assert history.load(tmp_path).skipped[path].key == "home.too-big"
    assert hashed
    assert path not in hashed
    with pytest.raises(Problem, match="too-big"):
        records.read(path)


@sparse_files
def test_a_huge_index_is_named_and_left_and_records_are_still_verified_once(tmp_path, verified):
    index = huge(tmp_path, "history.index", b"selbu-p2p history index 1 00000000\n")
    put(tmp_path, "records/a", record(0))
    finish(tmp_path, "t", totalling(20, 10))
    for _ in range(2):
        found = history.load(tmp_path)
        assert (len(found.games), list(found.skipped)) == (2, [index])
    assert (verified, index.stat().st_size) == (["a"], 3 << 30)


@sparse_files
def test_a_huge_last_game_file_is_named_and_left(tmp_path):
    path = huge(tmp_path, "last-game.json")
    finish(tmp_path, "t", totalling(20, 10))
    with pytest.raises(Problem, match=r"too-big.*last-game\.json"):
        history.last_rules(tmp_path)
    assert path.stat().st_size == 3 << 30


def test_the_end_of_a_game_opens_neither_the_index_nor_the_older_records(tmp_path, monkeypatch):
    for number in range(5):
        finish(tmp_path, f"old{number}", totalling(20 + number, 10))
    history.load(tmp_path)
    opened = set()
    for name, real in ("_read", history_index._read), ("_hash", history_index._hash):
        monkeypatch.setattr(
            history_index, name, lambda path, real=real: (opened.add(path.name), real(path))[1]
        )
    assert finish(tmp_path, "a", totalling(30, 10)) == (AllTime("high", 30, (0,), 24),)
    assert finish(tmp_path, "b", totalling(31, 10)) == (AllTime("high", 31, (0,), 30),)
    assert "b.selbu" in opened
    assert [name for name in opened if name.startswith(("old", "history.index"))] == []


def test_a_listing_moves_the_new_verdicts_into_the_index(tmp_path, verified):
    finish(tmp_path, "t", totalling(20, 10))
    assert listed(tmp_path) == listed(tmp_path) == ["t.selbu"]
    assert (verified, list((tmp_path / "history.new").iterdir())) == ([], [])


def test_a_removed_game_holds_no_mark(tmp_path):
    for table, total in ("a", 20), ("b", 90), ("c", 15):
        finish(tmp_path, table, totalling(total, 10))
    (tmp_path / "records/b.selbu").unlink()
    assert finish(tmp_path, "d", totalling(30, 10)) == (AllTime("high", 30, (0,), 20),)


def test_a_game_that_was_listed_before_its_last_process_ended_is_announced_the_same(tmp_path):
    finish(tmp_path, "first", totalling(20, 10))
    news = finish(tmp_path, "second", totalling(21, 10))
    history.load(tmp_path)
    assert finish(tmp_path, "second", totalling(21, 10)) == news == (AllTime("high", 21, (0,), 20),)


def test_workers_give_the_same_verdicts_as_one_process(tmp_path, verified, monkeypatch):
    for home in tmp_path / "one", tmp_path / "many":
        for name, data in ("a", record(0)), ("b", record(1, later=60)), ("bad", flipped(record(0))):
            put(home, f"records/{name}", data)
    alone = history.load(tmp_path / "one")
    monkeypatch.setattr(scan, "_BYTES_FOR_WORKERS", 0)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    steps = []
    together = history.load(tmp_path / "many", lambda done, of: steps.append(done))
    assert (together.games, [path.name for path in together.skipped]) == (alone.games, ["bad"])
    assert (len(verified), steps, multiprocessing.active_children()) == (3, [0, 1, 2, 3], [])


def test_what_a_dead_worker_leaves_is_verified_here(tmp_path, monkeypatch):
    paths = [put(tmp_path, f"records/{name}", record(0)) for name in "abcde"]
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    outcomes = workers.verify(paths, parallel=True)
    first = next(outcomes)
    for worker in multiprocessing.active_children():
        worker.kill()
    assert sorted([first, *outcomes]) == [(path, first[1]) for path in paths]


def test_a_game_with_new_rules_is_kept_where_release_1_cannot_spoil_it(tmp_path, verified):
    put(tmp_path, "records/old", record_bytes(version=2))
    put(tmp_path, "records/hook", record_bytes(version=2, bidding="hook"))
    put(tmp_path, "records/newest", record_bytes(version=3))
    games, index = history.load(tmp_path).games, tmp_path / "history.index"
    stored = json.loads(index.read_bytes().partition(b"\n")[2])
    [hook], [_] = stored.pop("verdicts_2"), stored.pop("verdicts_3")
    assert [verdict["game"]["rules"]["bidding"] for verdict in stored["verdicts"].values()] == ["together"]
    # As release 1.0 leaves it, whatever our own version number is.
    stored["verdicts"][hook] = {"type": "fault", "key": "record.version", "facts": {}, "release": __version__}
    body = json.dumps(stored).encode()
    index.write_bytes(b"selbu-p2p history index 1 %08x\n%s" % (zlib.crc32(body), body))
    assert (history.load(tmp_path).games, sorted(verified[3:])) == (games, ["hook", "newest"])


@pytest.mark.parametrize(("preset", "seats"), [("plump", 6), ("oh-hell", 6), ("bondebridge", 4)])
def test_again_keeps_a_presets_order_of_rounds_where_it_is_also_the_usual_one(tmp_path, preset, seats):
    rules = PRESETS[preset].changed(max_cards=1)
    finish(tmp_path, "t", play_game(0, seats, **asdict(rules)))
    assert history.last_rules(tmp_path) == rules


def test_again_does_not_take_a_latecomers_seat_for_a_chosen_order_of_rounds(tmp_path):
    finish(tmp_path, "t", retold(play_game(0, 5, max_cards=1, outs={2: lambda game: [late(game)]})))
    assert history.last_rules(tmp_path) == HouseRules(max_cards=1)
    (tmp_path / "last-game.json").unlink()
    assert history.last_rules(tmp_path) == HouseRules(max_cards=1)


@pytest.mark.parametrize("change", [None, [retired(1)], [Out(1, "voted"), Charged(0, 1)]])
def test_a_changed_roster_or_a_charge_is_kept_whole_where_release_1_cannot_spoil_it(tmp_path, change):
    events = play_game(max_cards=1, outs={2: change}) if change else party()
    finish(tmp_path, "t", events)
    history.load(tmp_path)
    assert json.loads((tmp_path / "history.index").read_bytes().partition(b"\n")[2])["verdicts"] == {}
    assert [past.game for past in history.load(tmp_path).games] == [game_after(events)]
