"""Real sessions fetch real records from each other, with real workers."""

import logging
import shutil
import time
from types import SimpleNamespace

import pytest
import trio

from p2p_selbu.client.notices import Evening, Status
from p2p_selbu.client.settings import Phone, TableSettings
from p2p_selbu.game.evening import Club
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.peer.fetch.asking import Fetcher
from p2p_selbu.peer.fetch.serving import GameServer
from p2p_selbu.protocol.wire.fetch import Piece
from p2p_selbu.session import fetching, start
from p2p_selbu.session.lifecycle import lasting_key
from p2p_selbu.session.record_checker import RecordChecker
from p2p_selbu.store import records
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history import lookup, workers
from tests.protocol.stage import club_record
from tests.session.room import admit, reach, until

CLUB = Club(b"c" * 16, "Torsdag")


@pytest.fixture(autouse=True)
def _one_worker_and_no_hurry(monkeypatch):
    """A busy machine has time to verify, and a wait that nothing ends outlasts the test's patience."""
    monkeypatch.setattr(fetching, "END_SECONDS", 120)
    monkeypatch.setattr(workers, "_cores", lambda: 1)


def hashes(room, name):
    return {past.hash for past in history.load(room.home(name)).games}


def statuses(person):
    return [each.key for each in person.notices if isinstance(each, Status) and each.key.startswith("fetch.")]


async def play(room, host, *guests, club=None, new_evening=False, **options):
    """Start the shortest game, which bots play unless `options` say otherwise."""
    options = {"bot": "easy"} | options
    settings = TableSettings(
        rules=HouseRules(max_cards=1), players=1 + len(guests), club=club, new_evening=new_evening
    )
    people = [room.seat(start.host(room.options(host, **options), settings))]
    return people + [room.join(name, await people[0].address(), **options) for name in guests]


async def finish(people):
    return [await person.finish() for person in people]


def give_club(room, name, games):
    (folder := room.home(name) / "records").mkdir(parents=True)
    for seed in range(games):
        (folder / f"{seed}.selbu").write_bytes(club_record(CLUB, seed, max_cards=1))
    return hashes(room, name)


async def test_a_newcomer_to_a_short_game_has_the_same_bill_before_its_end(room, caplog):
    caplog.set_level(logging.INFO, "p2p_selbu")
    await finish(await play(room, "Kari", "Ola"))
    kari, per = await play(room, "Kari", "Per")
    await finish([kari, per])
    assert await per.saw("evening", games=2) == await kari.saw("evening")
    assert hashes(room, "Per") == hashes(room, "Kari")
    assert "we have fetched game" in caplog.text


async def test_a_newcomer_gets_the_club_after_a_short_game_and_verifies_nothing_twice(room, monkeypatch):
    games = give_club(room, "Kari", 3)
    kari, per = await play(room, "Kari", "Per", club=CLUB)
    await finish([kari, per])
    monkeypatch.setattr(records, "read", lambda path: pytest.fail(f"{path} is verified again"))
    assert games < hashes(room, "Per") == hashes(room, "Kari")
    assert statuses(per) == ["fetch.club"] and not statuses(kari)


async def test_a_laptop_that_is_still_fetching_the_club_announces_no_mark(room, monkeypatch):
    give_club(room, "Kari", 1)
    mark = AllTime("high", 99, (0,), 1)
    monkeypatch.setattr(history.stats, "all_time", lambda past, others: (mark,))
    unchecked = []  # the game comes, and is never checked
    monkeypatch.setattr(Fetcher, "next_check", lambda self: unchecked.extend(self._unchecked))
    kari, per = await play(room, "Kari", "Per", club=CLUB, bot=None)
    await until(lambda: unchecked)
    for person in kari, per:
        person.send(auto=True)
    assert [len((await person.saw("end"))["all_time"]) for person in (kari, per)] == [1, 0]
    for person in kari, per:
        person.interrupt()


@pytest.mark.parametrize(("club", "marks"), [(CLUB, 0), (None, 1)])
async def test_a_spectator_fetches_nothing_and_so_announces_no_mark_of_a_club(room, monkeypatch, club, marks):
    monkeypatch.setattr(history.stats, "all_time", lambda past, others: (AllTime("high", 99, (0,), 1),))
    kari, ola = await play(room, "Kari", "Ola", club=club, bot=None)
    await kari.saw("ask")
    per = room.join("Per", await kari.address(), watch=True)
    await per.saw("start")
    for person in kari, ola:
        person.send(auto=True)
    assert [len((await person.saw("end"))["all_time"]) for person in (kari, per)] == [1, marks]
    for person in kari, ola, per:
        person.interrupt()


@pytest.mark.slow
async def test_whoever_left_gets_that_game_from_one_who_stayed(room):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    per.send(leave=True)
    await per.finish()
    for person in kari, ola:
        person.send(auto=True)
    await finish([kari, ola])
    (left,) = hashes(room, "Ola")
    settings = TableSettings(rules=HouseRules(max_cards=1), players=2, new_evening=True)
    host = room.seat(start.host(room.options("Per"), settings))
    room.join("Ola", await host.address())
    await until(lambda: list((room.home("Per") / "records").glob("*.selbu")), host)
    assert hashes(room, "Per") == {left}


@pytest.mark.slow
async def test_a_record_with_one_bit_changed_is_not_kept_and_no_bill_is_shown(room):
    await finish(await play(room, "Kari", "Ola"))
    honest = GameServer.answer

    def answer(*arguments):
        piece = honest(*arguments)
        return Piece(
            piece.get, piece.size, piece.data[:-99] + bytes([piece.data[-99] ^ 1]) + piece.data[-98:]
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(GameServer, "answer", answer)
        kari, per = await play(room, "Kari", "Per")
        await finish([kari, per])
    assert kari.has("evening", games=2) and not per.has("evening")
    assert len(list((room.home("Per") / "records").iterdir())) == 1


@pytest.mark.slow
async def test_a_sender_who_never_answers_holds_the_end_only_for_its_fixed_time(room, monkeypatch):
    await finish(await play(room, "Kari", "Ola"))
    monkeypatch.setattr(fetching, "END_SECONDS", 1.2)
    monkeypatch.setattr(fetching.Fetching, "_serve", staticmethod(trio.sleep_forever))
    kari, per = await play(room, "Kari", "Per")
    await finish([kari, per])
    assert per.has("end") and not per.has("evening") and statuses(per) == ["fetch.tonight"]


@pytest.mark.slow
async def test_a_game_that_comes_on_the_end_screen_brings_the_bill(room, monkeypatch):
    await finish(await play(room, "Kari", "Ola"))
    may_serve, serve = trio.Event(), fetching.Fetching._serve

    async def serve_late(self):
        await may_serve.wait()
        await serve(self)

    monkeypatch.setattr(fetching, "END_SECONDS", 0)
    monkeypatch.setattr(fetching.Fetching, "_serve", serve_late)
    _, per = await play(room, "Kari", "Per", interactive=True)
    await per.saw("end")
    may_serve.set()
    await until(lambda: any(isinstance(each, Evening) and not each.missing for each in per.notices), per)


@pytest.mark.slow
async def test_a_nearly_full_disk_takes_no_games_of_the_club_and_says_so_once(room, monkeypatch):
    give_club(room, "Kari", 2)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000 * 2**20))
    kari, per = await play(room, "Kari", "Per", club=CLUB)
    await finish([kari, per])
    assert len(hashes(room, "Per")) == 1 and statuses(per) == ["fetch.not-saved"]


@pytest.mark.slow
async def test_a_laptop_fetches_once_for_itself_and_its_phone(room, caplog):
    await finish(await play(room, "Kari", "Ola"))
    caplog.set_level(logging.INFO, "p2p_selbu")
    kari = room.host("Kari", 3, bot="easy")
    per = room.join("Per", address := await kari.address(), bot="easy")
    await per.saw("lobby")
    phone = Phone("one", lasting_key(room.options("Per")))
    liv = room.join("Liv", address, bot="easy", home=room.home("Per"), phone=phone)
    await finish([kari, per, liv])
    assert await liv.saw("evening", games=2) == await per.saw("evening") == await kari.saw("evening")
    assert caplog.text.count("we have fetched game") == 1


@pytest.mark.slow
async def test_a_latecomer_is_served_once_seated_and_a_watcher_never(room):
    await finish(await play(room, "Kari", "Ola"))
    kari, ola = await room.table("Kari", "Ola", rules={"max_cards": 2})
    per = room.join("Per", await kari.address(), late=True)
    liv = room.join("Liv", await kari.address(), watch=True)
    await admit("Per", kari, ola)
    await reach(2, kari, ola, per)
    for person in kari, ola, per:
        person.send(auto=True)
    await finish([kari, ola, per, liv])
    assert await per.saw("evening", games=2) == await kari.saw("evening")
    assert len(hashes(room, "Liv")) == 1 and not liv.has("evening")
    assert any("lacks one of the evening's games" in event.get("message", "") for event in liv.events)


@pytest.mark.slow
async def test_a_damaged_file_of_tonight_is_fetched_again(room):
    await finish(await play(room, "Kari", "Ola", club=CLUB))
    [path] = (room.home("Ola") / "records").iterdir()
    path.write_bytes(path.read_bytes()[:-99])
    kari, ola = await play(room, "Kari", "Ola", club=CLUB)
    await finish([kari, ola])
    assert await ola.saw("evening", games=2) == await kari.saw("evening")


@pytest.mark.slow
async def test_a_guest_who_knows_nobody_at_the_clubs_table_keeps_the_games_that_a_member_played(room):
    await finish(await play(room, "Kari", "Ola", club=CLUB))
    await finish(await play(room, "Kari", "Per", club=CLUB))
    (room.home("Per") / "records" / "invented.selbu").write_bytes(club_record(CLUB, 0, max_cards=1))
    per, ola = await play(room, "Per", "Ola", club=CLUB, new_evening=True)
    await finish([per, ola])
    assert hashes(room, "Ola") == hashes(room, "Kari") | {(await ola.saw("end"))["hash"]}


@pytest.mark.slow
async def test_a_clubs_table_verifies_a_pile_of_copied_games_and_serves_them(room, monkeypatch):
    monkeypatch.setattr(lookup, "BYTES_AT_THE_END", 0)
    (folder := room.home("Kari") / "records").mkdir(parents=True)
    (folder / "copied.selbu").write_bytes(data := club_record(CLUB, 0, max_cards=1))
    (folder / "damaged.selbu").write_bytes(data[:-99])
    await finish(await play(room, "Kari", "Per", club=CLUB))
    assert len(hashes(room, "Per")) == 2


@pytest.mark.slow
async def test_the_workers_are_paused_for_each_deal_and_go_on_for_the_bids(room, monkeypatch):
    pauses = {}
    monkeypatch.setattr(RecordChecker, "pause", lambda self, time: pauses.setdefault(self, []).append(time))
    await reach(2, *await room.table("Kari", "Ola", rules={"max_cards": 2}))
    assert list(pauses.values()) == [[5, 0, 5, 0]] * 2


@pytest.mark.parametrize("is_process", [True, False])
async def test_a_worker_stands_still_while_it_is_paused(monkeypatch, is_process):
    monkeypatch.setattr(workers, "can_start", lambda: is_process)
    checker, data = RecordChecker(), club_record(CLUB, 0, max_cards=1)
    with checker.worker() as verify:
        assert (await verify(data)).club == CLUB
        began = time.monotonic()
        checker.pause(0.4)
        assert await verify(data) and time.monotonic() - began >= 0.4
