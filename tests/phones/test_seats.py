"""A phone's seat from the invitation to the rematch, and what the laptop's owner can do with it."""

import json
from collections import Counter
from unittest.mock import Mock
from urllib.parse import urljoin, urlsplit

import pytest

from p2p_selbu.client import choices, commands
from p2p_selbu.client.commands import Auto, LeaveTable, ManagePhones
from p2p_selbu.client.notices import Chat, Status
from p2p_selbu.game.events import Committed
from p2p_selbu.game.view import Ask
from p2p_selbu.peer import presence
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.protocol import referee
from p2p_selbu.session import journal_lease
from p2p_selbu.store import records
from p2p_selbu.store.history import games
from p2p_selbu.store.journal import lookup
from p2p_selbu.ui.web import seat
from tests.phones.phone import request, until

THREE_CARDS = {"max_cards": 3, "rounds": "down-up"}


def seated(owner, *names):
    """Phones that fill the owner's table, once each is asked for its bid."""
    phones = [owner.phone(name) for name in names]
    until(lambda: owner.state.ask and all(phone.moves for phone in phones), (owner, phones))
    return phones


def play_out(owner):
    owner.send(Auto(True), *(ManagePhones("auto", name) for name in owner.state.own_phones))
    return until(lambda: owner.state.end, owner)


def test_a_phone_passes_the_password_and_everyone_sees_whose_laptop_runs_it(laptops):
    kari = laptops.host(password="blåbær", phones="off")
    per = laptops.join("Per", kari.address, phones="off", password="blåbær")
    until(lambda: per.state.lobby)
    assert per.refusal(ManagePhones("renew")) == "phones.off"
    per.manage("open")
    per.phone("Ola").sees("lobby")
    until(lambda: kari.state.lobby.players == ("Kari", "Per", "Ola"), kari)
    assert kari.state.lobby.via == (None, None, "Per")
    assert kari.state.phones is None


def test_a_phone_is_sent_no_other_hand_and_the_laptops_screen_none_of_a_phones(laptops):
    kari = laptops.host(players=3, rules=THREE_CARDS)
    ola, per = seated(kari, "Ola", "Per")
    own = [card.code for card in kari.state.view.hand]
    assert len({*own, *ola.hand, *per.hand}) == 9
    for phone, others in (ola, own + per.hand), (per, own + ola.hand):
        assert all(f'"{card}"'.encode() in phone.received for card in phone.hand)
        # The table code's five cards are public, and may happen to be in a hand.
        views = [line for line in phone.received.splitlines() if b'"sheet":{"kind":"code"' not in line]
        assert [card for card in others if any(f'"{card}"'.encode() in view for view in views)] == []
    assert urlsplit(ola.url).path.strip("/") not in f"{kari.notices} {per.received}"
    assert len(kari.heard(Ask)) == 1


def test_without_its_secret_no_request_reads_or_moves_a_seat(laptops):
    kari = laptops.host(players=2, rules=THREE_CARDS)
    [ola] = seated(kari, "Ola")
    bid, cookie = {"choice": "move:0", "question": ola.view["question"]}, ola.cookie.partition(";")[0]
    for url in kari.url, urljoin(kari.url, "/Ola/"), ola.url[:-2] + "/", ola.url[:-1] + "0/":
        assert "table" not in json.loads(request(url + "events", Cookie=cookie).body)
        assert request(url + "act", bid, Cookie=cookie).status == 404
    assert ola.moves and not kari.state.view.game.round.bids


def test_scanning_again_gives_the_same_seat_by_a_cookie_that_goes_only_with_the_invitation(laptops):
    kari = laptops.host()
    ola = kari.phone("Ola")
    cookie, *attributes = ola.cookie.split("; ")
    assert urljoin(kari.url, request(kari.url, Cookie=cookie).headers["Location"]) == ola.url
    assert {"HttpOnly", f"Path={urlsplit(kari.url).path}"} <= set(attributes)
    assert request(kari.url, Cookie="seat=0").status == 200


def test_a_renewed_invitation_lets_nobody_in_by_the_old_one_and_keeps_those_who_came(laptops):
    kari = laptops.host()
    old, ola = kari.url, kari.phone("Ola").sees("lobby")
    kari.send(ManagePhones("renew"))
    until(lambda: kari.url != old)
    assert request(old + "act", {"choice": "join", "text": "Per"}).status == 404
    kari.phone("Gro")
    until(lambda: ola.shows("Gro"), ola)
    assert kari.refusal(ManagePhones("address", "10.0.0.9")) == "phones.no-such-address"


def test_the_owner_removes_a_phone_in_the_lobby_but_not_from_a_game(laptops):
    kari = laptops.host(phones="off")
    per = laptops.join("Per", kari.address)
    ola, _ = per.phone("Ola").sees("lobby"), per.phone("Gro").sees("lobby")
    per.send(ManagePhones("remove", "ola"))
    until(
        lambda: kari.state.lobby.players == ("Kari", "Per", "Gro") and per.state.own_phones == ("Gro",), per
    )
    assert ola.sees("message").shows("You have left")
    until(lambda: len(list(laptops.home("Per").glob("phones/*"))) == 1)
    assert per.refusal(ManagePhones("remove", "Ola")) == "phones.no-such-phone"
    kari.send(commands.Begin())
    until(lambda: per.state.phones.seats[0].is_playing, per)
    assert per.refusal(ManagePhones("remove", "Gro")) == "phones.is-playing"
    assert ManagePhones("remove", "Gro") not in choices.for_phones(per.state)


def test_a_code_for_one_seat_locks_the_old_phone_out_works_once_and_the_table_is_told(laptops):
    kari = laptops.host(players=2, rules=THREE_CARDS)
    [old] = seated(kari, "Ola")
    hand = old.hand
    kari.send(ManagePhones("code", "Ola"))
    url = until(lambda: kari.state.phones.seats[0].transfer_url, kari)
    assert old.sees("message").post("move:0") == 404
    assert "Play as Ola" in request(url + "events").body.decode()  # looking does not use it up
    new = kari.phone("", url)
    assert until(lambda: new.hand, new) == hand
    assert request(url + "act", {"choice": "join"}).status == 404
    assert until(lambda: kari.heard(Chat)) == [Chat("Ola", "Kari is moving my seat to another phone.")]


def test_a_locked_phone_goes_along_at_a_knock_and_comes_back_to_the_same_hand(laptops, monkeypatch):
    monkeypatch.setattr(seat, "AWAY_SECONDS", 0.3)
    monkeypatch.setattr(seat, "STREAM_SECONDS", 0.1)
    kari = laptops.host(players=2, rules=THREE_CARDS)
    [ola] = seated(kari, "Ola")
    hand = ola.hand
    ola.lock()
    until(lambda: not kari.state.phones.seats[0].is_connected, kari)
    kari.phone("Per")  # who needs no further tap to ask for a seat
    until(lambda: kari.state.knocking == ["Per"], kari)
    kari.send(commands.Admit("Per"))
    until(lambda: not kari.state.knocks[0].waiting_for, kari)
    ola.view = {}
    ola.unlock()
    assert until(lambda: ola.moves and ola.hand, ola) == hand


@pytest.mark.parametrize("bot", ["easy", None])
def test_only_a_laptop_under_a_bot_puts_slow_phones_on_auto_and_it_votes_none_out(laptops, monkeypatch, bot):
    monkeypatch.setattr(presence, "SILENCE_SECONDS", 2)
    monkeypatch.setattr(seat, "LEAST_PATIENCE_SECONDS", 0.2)
    kari = laptops.host(players=2, bot=bot, patience=0.1)
    kari.phone("Ola").lock()
    until(lambda: kari.state.end or (not bot and kari.state.missing), kari)
    assert kari.state.view.game.out == ()
    assert kari.state.phones.seats[0].is_auto == bool(bot)


def test_seats_in_one_program_check_each_message_once_and_keep_one_record(laptops, monkeypatch):
    judged = Counter()

    def judge(position, step, real=referee.judge):
        judged[step] += 1
        return real(position, step)

    monkeypatch.setattr(referee, "judge", judge)
    monkeypatch.setattr(records, "save", save := Mock(wraps=records.save))
    monkeypatch.setattr(games, "remember", remember := Mock(wraps=games.remember))
    kari = laptops.host(players=3)
    phones = seated(kari, "Ola", "Per")
    play_out(kari)
    for phone in phones:
        phone.sees("end")
    assert len(judged) > 30 and set(judged.values()) == {1}
    assert len(list(laptops.home("Kari").rglob("*.selbu"))) == save.call_count == remember.call_count == 1


def test_resume_brings_back_every_seat_on_the_same_port_with_its_hand_and_bid(laptops):
    kari = laptops.host(players=3, rules=THREE_CARDS)
    ola, per = seated(kari, "Ola", "Per")
    url, hands, bid = kari.url, (ola.hand, per.hand), int(ola.move())
    until(lambda: kari.heard(Committed))
    kari.stop()
    ola.view = per.view = {}
    assert [game.yours for game in lookup.unfinished(laptops.home("Kari"), None)[0]] == [("Kari",)]
    kari = laptops.resume("Kari")
    assert kari.url == url
    until(lambda: (ola.hand, per.hand) == hands and per.moves and kari.state.ask, (ola, per))
    assert not ola.moves
    per.move()
    kari.send(commands.Answer(0))
    game = until(lambda: kari.state.view.game.round.bids and kari.state.view.game)
    assert game.round.bids[game.players.index("Ola")] == bid


def test_a_damaged_or_later_seat_file_is_named_and_left_alone_and_stops_no_other_seat(laptops):
    kari = laptops.host(players=4)
    seated(kari, "Ola", "Per", "Gro")
    kari.stop()
    files = {
        json.loads(path.read_bytes())["name"]: path
        for path in laptops.home("Kari").glob("phones/*/seat.json")
    }
    spoiled = {files["Ola"]: b"\xff{", files["Per"]: b'{"version": 2}'}
    for path, data in spoiled.items():
        path.write_bytes(data)
    kari = laptops.resume("Kari")
    assert until(lambda: kari.state.own_phones, kari) == ("Gro",)
    assert {path: path.read_bytes() for path in spoiled} == spoiled
    told = {each.facts["path"] for each in kari.heard(Status) if each.key == "phones.damaged"}
    assert (
        told
        == {each.facts["path"] for each in lookup.unfinished(laptops.home("Kari"), None)[1]}
        == {*spoiled}
    )


@pytest.mark.slow
@pytest.mark.parametrize("then", ["resume", "forget"])
def test_a_game_with_only_phones_left_is_listed_and_no_practice_game_hides_it(laptops, then):
    practice = laptops.host(players=2, phones="off")
    practice.send(commands.AddBot())
    until(lambda: practice.state.ask, practice)
    practice.stop()
    kari, home = laptops.host(players=3, interactive=False), laptops.home("Kari")
    ola, _ = seated(kari, "Ola", "Per")
    kari.send(LeaveTable())
    until(lambda: kari.state.is_staying_for_phones, kari)
    kari.stop()
    games = lookup.unfinished(home, "Kari")[0]
    assert [(game.yours, "Ola" in game.players) for game in games] == [(("Kari",), False), (("Kari",), True)]
    if then == "resume":
        ola.view = {}
        kari = laptops.resume("Kari", interactive=False)
        until(lambda: ola.hand and sorted(kari.state.own_phones) == ["Ola", "Per"], (kari, ola))
    else:
        journal_lease.forget_game(home, games[1].table, "Kari")
        assert lookup.unfinished(home, None)[0] == games[:1] and not any(home.glob("phones/*"))


def test_forgetting_a_game_deletes_the_phones_seats_in_it_too(laptops):
    kari = laptops.host(players=2)
    seated(kari, "Ola")
    kari.stop()
    home = laptops.home("Kari")
    assert len(list(home.rglob("*.journal"))) == 2
    journal_lease.forget_game(home, kari.state.events[0].table, None)
    assert [*home.rglob("*.journal"), *home.glob("phones/*")] == []


def test_a_page_from_before_a_restart_gets_a_place_in_the_new_lobby_only_with_phones_on(laptops):
    kari = laptops.host()
    old, ola = kari.url, kari.phone("Ola").sees("lobby")
    kari.phone("Per").sees("lobby").lock()
    kari.stop()
    kari = laptops.host(phones="off")
    until(lambda: kari.state.lobby)
    kari.stop()
    assert kari.state.phones is None
    kari = laptops.host()
    until(lambda: kari.state.lobby and kari.state.lobby.players == ("Kari", "Ola"), (kari, ola))
    assert kari.url != old and kari.state.own_phones == ("Ola",)


def test_a_host_who_leaves_the_lobby_is_told_first_which_phones_go_too(laptops):
    kari = laptops.host()
    ola = kari.phone("Ola").sees("lobby")
    assert [each.names for each in choices.warnings(kari.state, "at-once")] == [("Ola",)]
    kari.send(LeaveTable())
    assert until(lambda: kari.outcomes, kari) == [None]
    assert ola.sheet == "message"


@pytest.mark.slow
def test_the_program_stays_for_the_phones_when_its_owner_has_left_and_resume_brings_them_back(laptops):
    kari = laptops.host(players=3, interactive=False)
    phones = seated(kari, "Ola", "Per")
    assert [each.names for each in choices.warnings(kari.state, "pause")] == [("Ola", "Per")]
    kari.send(LeaveTable())
    until(lambda: kari.state.is_staying_for_phones, kari)
    assert kari.refusal(Auto(True)) == "phones.only-phones"
    assert kari.outcomes == []
    kari.stop()
    kari = laptops.resume("Kari", interactive=False)
    until(lambda: kari.state.is_staying_for_phones, kari)
    kari.send(ManagePhones("auto", "Ola"), ManagePhones("auto", "Per"))
    for phone in phones:
        phone.sees("end")
    assert until(lambda: kari.outcomes, kari) == [None]


@pytest.mark.slow
@pytest.mark.parametrize("does_owner_play", [True, False])
def test_a_rematch_needs_no_new_scan_and_a_phone_hosts_it_if_the_owner_goes(laptops, does_owner_play):
    kari = laptops.host(players=3)
    phones = seated(kari, "Ola", "Per")
    url, first = kari.url, play_out(kari)
    if does_owner_play:
        kari.rematch()
    else:
        kari.send(*kari.visit.answer_rematch(False))
    for phone in phones:
        phone.sees("end").tap("Play again")
    until(lambda: all(phone.moves for phone in phones), phones)
    assert [len(phone.view["table"]["seats"]) for phone in phones] == [2 + does_owner_play] * 2
    assert kari.url == url
    if does_owner_play:
        assert until(lambda: kari.state.ask) and kari.state.view.game.via.count("Kari") == 2
        assert play_out(kari).hash != first.hash


@pytest.mark.slow
def test_a_phone_that_scans_between_two_games_is_in_the_next_with_no_further_tap(laptops):
    kari = laptops.host(players=2)
    [ola] = seated(kari, "Ola")
    play_out(kari)
    per = kari.phone("Per")
    until(lambda: per.shows("Waiting for Kari to open the rematch"), per)
    kari.rematch()
    per.sees("lobby")
    ola.sees("end").tap("Play again")
    assert sorted(until(lambda: kari.state.view, kari).game.players) == ["Kari", "Ola", "Per"]


def test_the_page_names_the_laptops_owner_as_the_table_does_after_a_change_of_name(laptops):
    kari = laptops.host("root")
    ola = kari.phone("Ola").sees("lobby")
    kari.send(commands.Rename("Kari"))
    until(lambda: ola.shows("on Kari's laptop"), ola)
    ola.tap("How to play")
    assert ola.shows("runs on Kari's laptop") and b"runs on Kari's" in request(kari.url + "events").body
    kari.send(commands.Begin())
    hand = until(lambda: ola.hand, ola)
    kari.stop()
    ola.view = {}
    kari = laptops.resume("root")
    assert until(lambda: ola.hand, (kari, ola)) == hand
    assert b"runs on Kari's" in request(kari.url + "events").body


def test_a_phone_says_in_the_chat_whose_laptop_runs_it_if_that_person_has_no_seat(laptops):
    kari = laptops.host(players=2, phones="off")
    laptops.join("Per", kari.address, watch=True).phone("Ola")
    line = Chat("Ola", "I play on a phone. Per's laptop runs my seat.")
    assert until(lambda: kari.heard(Chat), kari) == [line]


def test_at_a_table_too_old_to_name_a_seats_laptop_the_phone_says_it_in_the_chat(laptops, monkeypatch):
    def at_version_2(lobby, rules, at_most=None, real=HostLobby._charter_with):
        return real(lobby, rules, 2)

    monkeypatch.setattr(HostLobby, "_charter_with", at_version_2)
    kari = laptops.host()
    kari.phone("Ola")
    line = Chat("Ola", "I play on a phone. Kari's laptop runs my seat.")
    assert until(lambda: kari.heard(Chat), kari) == [line]
    kari.send(commands.Begin())
    until(lambda: kari.heard(Chat) == [line, line], kari)
    assert kari.state.lobby.protocol == 2


@pytest.mark.slow
def test_a_phone_that_handed_its_seat_to_a_bot_asks_for_it_back_by_scanning_again(laptops):
    kari = laptops.host(players=3, rules={"max_cards": 2})
    ola, _ = seated(kari, "Ola", "Per")
    ola.tap("Menu", "Finish early, leave or hand over…", *["Hand over to a bot"] * 2)
    kari.send(ManagePhones("auto", "Per"))
    while (
        state := until(lambda: (kari.state.ask or kari.state.view.game.sheet) and kari.state, kari)
    ).view.game.sheet == ():
        kari.send(commands.Answer(state.ask.legal[0]))
    until(lambda: kari.state.own_phones == ("Per",), (kari, ola))
    again = request(kari.url, Cookie=ola.cookie.partition(";")[0])
    assert urljoin(kari.url, again.headers["Location"]) == ola.url
    until(lambda: "Ola" in kari.state.own_phones and ola.view.get("table"), (kari, ola))
    kari.send(Auto(True))
    until(lambda: ola.moves, (kari, ola))
    assert [(each.name, each.how) for each in kari.state.view.game.seated][-1] == ("Ola", "back")
