"""Who is given which game, and what a cheat can do to one who fetches."""

import os
from types import SimpleNamespace

import pytest

from p2p_selbu.game.evening import Club, join_games
from p2p_selbu.peer.fetch import asking, serving
from p2p_selbu.peer.fetch.link import FetchLink
from p2p_selbu.protocol.wire import fetch
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.fetch import Get, Piece
from tests.peer.laptops import CLUB, Laptop, game, table

MIB = 1024 * 1024


def names(*games):
    return {past.name for past, _ in games}


def club(count, first=0, **options):
    return [game(number, club=CLUB, **options) for number in range(first, first + count)]


def get(kind, saved):
    return Get(kind, join_games([saved[0].name]), 0)


def piece(get, file):
    return Piece(get, len(file), file[get.offset : get.offset + 60_000])


def test_tonights_games_come_first_then_one_that_we_left_and_then_the_clubs():
    tonight, seats = game("tonight", size=150_000), table(2).roster
    left, games = game("left", keys=((seats[0].player,), (seats[1].player,))), club(3)
    charter = table(2, [tonight])
    kari, ola = Laptop(charter, 0, [*games, left, tonight]), Laptop(charter, 1, left=[left[0].name.table])
    assert ola.fetch(kari)
    assert [each.kind for each in kari.asked] == ["tonight"] * 3 + ["left", "list"] + ["club"] * 3
    assert ola.games == kari.games


def test_each_game_comes_once_though_several_have_it():
    charter, games = table(4), club(30, size=130_000)
    holders = [Laptop(charter, member, games[5 * member :][:20]) for member in range(3)]
    newcomer = Laptop(charter, 3)
    assert newcomer.fetch(*holders)
    assert newcomer.games.keys() == names(*games)
    assert sum(each.kind == "club" for holder in holders for each in holder.asked) == 3 * 30


@pytest.mark.parametrize("count", [10, 1000])
def test_two_laptops_with_the_same_club_find_that_out_with_one_question(count):
    charter, games = table(2), club(count)
    kari, ola = Laptop(charter, 0, games), Laptop(charter, 1, games[::-1])
    assert ola.fetch(kari) == 0
    (asked,) = kari.asked
    assert kari.answer(ola.key, asked).size == 0


def test_fetching_goes_on_next_time_where_it_stopped():
    charter, games = table(2), club(150)
    ola = Laptop(charter, 1)
    assert ola.fetch(Laptop(charter, 0, games), seconds=1) is None
    kari, again = Laptop(charter, 0, games), Laptop(charter, 1, ola.games.values())
    assert again.fetch(kari) and again.games.keys() == names(*games)
    assert 0 < sum(each.kind == "club" for each in kari.asked) == 150 - len(ola.games) < 150


def test_a_request_that_was_lost_with_its_link_is_repeated():
    charter = table(2, [tonight := game("tonight", size=150_000)], None)
    kari, ola = Laptop(charter, 0, [tonight]), Laptop(charter, 1)
    honest = kari.answer
    kari.answer = lambda key, get: None if len(kari.asked) == 2 else honest(key, get)
    assert ola.fetch(kari) and ola.games == kari.games
    assert [each.offset for each in kari.asked] == [0, 60_000, 60_000, 120_000]


def test_a_game_that_nobody_has_is_given_up_at_once_and_asked_for_again_at_the_end():
    charter = table(3, [tonight := game("tonight")], None)
    kari, ola, per = (Laptop(charter, member) for member in range(3))
    assert per.fetch(kari, ola) < 0.1 and not per.games
    assert not per.fetcher.awaits_tonight([kari.key, ola.key])
    ola.games[tonight[0].name] = tonight
    per.fetcher.ask_again()
    assert per.fetcher.awaits_tonight([kari.key, ola.key])
    per.fetch(kari, ola, since=1)
    assert per.games.keys() == names(tonight)


def test_a_game_of_the_club_that_one_person_was_given_reaches_the_others_at_the_end():
    charter, [late] = table(2), club(1)
    kari, ola = Laptop(charter, 0), Laptop(charter, 1)
    ola.fetch(kari)
    kari.games[late[0].name] = late
    ola.fetcher.ask_again()
    assert ola.fetch(kari, since=1) and ola.games.keys() == names(late)


def test_a_game_is_served_only_for_the_reason_that_is_given():
    seats = table(3).roster
    keys = ((seats[0].player,), (seats[1].player,))
    tonight, private, listed = game("tonight"), game("private", keys=keys), game("listed", club=CLUB)
    charter = table(3, [tonight])
    kari = Laptop(charter, 0, [tonight, private, listed])
    ola, per, left = seats[1].key, seats[2].key, Get("left", private[0].name.table, 0)
    assert kari.answer(per, Get("list", bytes(32), 0)).data == join_games([listed[0].name])
    for key, asked, file in [
        (per, get("tonight", tonight), tonight[1]),
        (per, get("club", listed), listed[1]),
        (ola, left, private[1]),
        (per, left, b""),
        (ola, get("tonight", private), b""),
        (ola, get("club", private), b""),
        (ola, get("club", tonight), b""),
        *((bytes(32), each, b"") for each in (get("tonight", tonight), get("club", listed), left)),
        (bytes(32), Get("list", bytes(32), 0), b""),
    ]:
        assert kari.answer(key, asked) == Piece(asked, len(file), file)


def test_a_club_that_our_person_has_not_accepted_is_neither_served_nor_asked_for():
    charter, games = table(2), club(2)
    kari, host = Laptop(charter, 0, games[:1], accepts=False), Laptop(charter, 1, games[1:])
    host.fetch(kari)
    kari.fetch(host)
    assert kari.answer(host.key, get("club", games[0])).size == 0
    assert (host.games.keys(), kari.games.keys(), host.asked) == (names(games[1]), names(games[0]), [])


def test_practice_is_neither_served_nor_kept():
    practice = game("practice", practice=True, keys=((table(2).roster[1].player,), ()))
    charter = table(2, [practice], None)
    kari, ola = Laptop(charter, 0, [practice]), Laptop(charter, 1)
    assert kari.answer(ola.key, get("tonight", practice)).size == 0
    assert kari.answer(ola.key, Get("left", practice[0].name.table, 0)).size == 0
    kari.answer = lambda key, get: piece(get, practice[1])
    ola.fetch(kari)
    assert ola.checks and not ola.games


CHEATS = {
    "junk": lambda get: piece(get, b"junk"),
    "another game": lambda get: piece(get, game("invented")[1]),
    "another ending": lambda get: piece(get, game("tonight", ending=1)[1]),
    "too large": lambda get: Piece(get, 16 * MIB + 1, bytes(60_000)),
    "a byte at a time": lambda get: Piece(get, 1000, b"x"),
    "more than it said": lambda get: Piece(get, 1, b"xx"),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_one_who_sends_a_false_file_is_asked_for_nothing_more(cheat):
    charter = table(3, games := [game("tonight"), game("second"), game("third")], None)
    liar, ola, per = Laptop(charter, 0), Laptop(charter, 1, games), Laptop(charter, 2)
    liar.answer = lambda key, get: CHEATS[cheat](get)
    assert per.fetch(liar, ola) < 0.1
    per.fetcher.ask_again()
    assert per.games == ola.games and len(liar.asked) == 1 and not per.fetcher.needs(liar.key)


@pytest.mark.parametrize("kind", ["tonight", "club"])
@pytest.mark.parametrize("is_silent", [True, False])
def test_a_slow_sender_keeps_a_game_from_us_for_three_seconds(kind, is_silent):
    wanted = game("wanted", club=CLUB)
    charter = table(3, [wanted], None) if kind == "tonight" else table(3)
    slow, ola, per = Laptop(charter, 0, [wanted]), Laptop(charter, 1, [wanted]), Laptop(charter, 2)
    honest = slow.answer

    def answer(key, get):
        if get.kind == "list":
            return honest(key, get)
        return None if is_silent or len(slow.asked) > 9 else Piece(get, 16 * MIB, bytes(60_000))

    slow.answer = answer
    assert 3 <= per.fetch(slow, ola) < 3.1 and per.games == ola.games


def test_a_sender_cannot_renew_its_time_by_answering_or_by_linking_anew():
    charter = table(2, [game("nowhere")], None)
    fetcher, slow = Laptop(charter, 1).fetcher, charter.roster[0].key
    for now in range(0, 120, 5):
        assert not fetcher.requests([], now)
        ((_, asked),) = fetcher.requests([slow], now)
        assert fetcher.receive(slow, Piece(asked, 16 * MIB, bytes(60_000)), now)
    assert not fetcher.requests([slow], 120) and not fetcher.is_busy([slow])


@pytest.mark.parametrize(
    ("fields", "is_kept"),
    [
        ({"club": CLUB}, True),
        ({"protocol": 2}, True),
        ({}, False),
        ({"club": Club(bytes(16), CLUB.name)}, False),
    ],
)
def test_a_listed_game_must_name_the_club_unless_an_older_release_held_it_back(fields, is_kept):
    charter, listed = table(2), game("listed", **fields)
    kari, ola = Laptop(charter, 0, [listed]), Laptop(charter, 1)
    kari.club_games = lambda: [listed[0].name]
    ola.fetch(kari)
    assert ola.checks and bool(ola.games) == is_kept


def test_a_disputed_end_of_a_game_that_we_left_does_not_stop_us_from_asking_the_others():
    charter = table(3, club=None)
    keys = ((charter.roster[2].player,), ())
    made_up, true = game("left", ending=1, keys=keys, disputed=("Ola",)), game("left", keys=keys)
    per = Laptop(charter, 2, left=[true[0].name.table, charter.id])
    per.fetch(cheat := Laptop(charter, 0, [made_up]), Laptop(charter, 1, [made_up, true]))
    assert per.games.keys() == names(made_up, true) and len(cheat.asked) == 1


@pytest.mark.parametrize(("size", "most_asked"), [(20_000 * 64, 22 + 100), (20_001 * 64, 1), (65, 1)])
def test_a_list_of_games_that_do_not_exist_soon_ends(size, most_asked):
    charter, games, listed = table(3), club(3), os.urandom(size)
    liar, ola, per = Laptop(charter, 0), Laptop(charter, 1, games), Laptop(charter, 2)
    liar.answer = lambda key, get: piece(get, listed if get.kind == "list" else b"")
    assert per.fetch(liar, ola) < 2
    assert per.games == ola.games and len(liar.asked) == most_asked


@pytest.mark.parametrize(("limit", "most"), [("MAX_CHECKS", 5), ("MAX_FETCHED_BYTES", 20 * 64 + 500)])
def test_invented_games_end_at_the_senders_limit_and_keep_no_true_one_out(monkeypatch, limit, most):
    monkeypatch.setattr(asking, limit, most)
    charter, games = table(3), club(4)
    cheat, ola, per = Laptop(charter, 0, club(20, 100)), Laptop(charter, 1, games), Laptop(charter, 2)
    assert per.fetch(cheat, ola)
    assert names(*games) < per.games.keys() and 3 <= per.checks[cheat.key] <= 5


def test_a_full_club_takes_no_more_games(monkeypatch):
    monkeypatch.setattr(asking, "MAX_CLUB_GAMES", 6)
    charter = table(2)
    ola = Laptop(charter, 1, club(4))
    assert ola.fetch(Laptop(charter, 0, club(5, 100)))
    assert len(ola.games) == 6


def test_unverified_records_do_not_pile_up_and_tonights_is_verified_first():
    charter = table(3, [tonight := game("tonight")])
    kari, ola, per = Laptop(charter, 0, club(30)), Laptop(charter, 1, [tonight]), Laptop(charter, 2)
    for now, sender in enumerate([kari] * 40 + [ola]):
        for key, asked in per.fetcher.requests([sender.key], now):
            per.fetcher.receive(key, sender.answer(per.key, asked), now)
    assert [each.wanted.kind for each in iter(per.fetcher.next_check, None)] == ["tonight"] + ["club"] * 8


@pytest.mark.parametrize(("limit", "most"), [("MAX_SEARCHES", 3), ("MAX_SERVED_BYTES", 300)])
def test_one_who_asks_without_end_is_refused_and_the_others_are_not(monkeypatch, limit, most):
    monkeypatch.setattr(serving, limit, most)
    charter = table(3, [tonight := game("tonight")])
    kari, asked = Laptop(charter, 0, [tonight]), get("tonight", tonight)
    assert [kari.answer(charter.roster[1].key, asked).size for _ in range(5)] == [100, 100, 100, 0, 0]
    assert kari.answer(charter.roster[2].key, asked).size == 100


@pytest.mark.parametrize(
    ("frame", "most"), [(Get("list", b"", 0), 400), (Piece(Get("list", b"", 0), 0, b""), 100)]
)
def test_a_flood_of_frames_closes_the_link(frame, most):
    link = FetchLink(SimpleNamespace(key=bytes(32), person=1))
    for _ in range(most):
        link.receive(fetch.encode(frame), None, 0)
    with pytest.raises(Garbled):
        link.receive(fetch.encode(frame), None, 0)
