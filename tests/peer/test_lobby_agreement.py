"""What a host and its guests show and sign, joined in memory: games, the club, names and the start."""

import math

import pytest

from p2p_selbu.client.clubs import KnownClub
from p2p_selbu.client.commands import (
    Begin,
    HoldStart,
    InputEnded,
    NewEvening,
    Rename,
    Say,
    SetClub,
    SetRules,
    TickGame,
)  # fmt: skip
from p2p_selbu.client.notices import Chat, Lobby, Status
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.evening import Club
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.lobby.guest import GuestLobby, OpenLobby
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.peer.lobby.rematch import RematchPlan
from p2p_selbu.peer.lobby.tonight import Remembered
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import AtClub, Brought, GameSummary, Hello, NewName, Started
from p2p_selbu.store.journal.format import Owner
from p2p_selbu.ui import lobby_text
from p2p_selbu.ui.texts import Texts
from tests.peer.test_tonight import game

EN = Texts("en")
TUESDAY = Club(b"t" * 16, "Tirsdag")
STAKED = HouseRules(max_cards=3, stake=50)
KNOWS_TUESDAY = Remembered(clubs=(KnownClub(TUESDAY, "Tirsdag", STAKED, ("Kari", "Ola")),))


def having(*numbers, players=("Kari", "Ola"), stake=50):
    games = tuple(map(game, numbers))
    return Remembered(games, dict.fromkeys(games, GameSummary(players, stake)))


class Pipe:
    def __init__(self):
        self.waiting, self.carried, self.is_open = [], [], True

    def send(self, frame):
        self.waiting.append(frame)
        self.carried.append(frames.decode(frame))

    end = send

    def close(self):
        self.is_open = False


class Person:
    def __init__(self, name, number, via=None):
        self.owner = Owner(bytes([number]) * 32, name, None, 0, bytes([number + 100]) * 32, via)
        self.key, self.notices = Signer(self.owner.seed).public, []

    @property
    def shown(self):
        return [each for each in self.notices if isinstance(each, Lobby)][-1]


class Table:
    def __init__(self, remembered=Remembered(), *, is_attended=True, rematch=None, first=1, **settings):  # noqa: B008
        self.host, self.guests, self._first = Person("Kari", first), [], first
        settings = TableSettings(**{"rules": HouseRules()} | settings)
        emit = self.host.notices.append
        self.lobby = HostLobby(
            self.host.owner, settings, "here", emit, lambda: 0, rematch, remembered, is_attended=is_attended
        )
        self.lobby.refresh()

    @property
    def everyone(self):
        return [self.host, *self.guests]

    def join(self, name, remembered=Remembered(), *, version=3, watch=False, via=None):  # noqa: B008
        guest = Person(name, self._first + 1 + len(self.guests), via)
        guest.lobby = GuestLobby(
            guest.owner, OpenLobby("Kari", self.host.key), guest.notices.append, lambda _: None,
            watch=watch, patience=math.inf, now=0, remembered=remembered,
        )  # fmt: skip
        self.guests.append(guest)
        return self.dial(guest, version)

    def dial(self, guest, version=3):
        hello, guest.up, guest.down = guest.lobby.offer_key(), Pipe(), Pipe()
        hello = frames.decode(frames.encode(hello if version == 3 else hello.shortened()))
        guest.place = self.lobby.attach(guest.down, guest.key, hello, version)
        guest.lobby.attach(guest.up, frames.decode(guest.down.waiting.pop(0)), version, 0)
        self.settle()
        return guest

    def hang_up(self, guest):
        self.lobby.detach(guest.place)
        guest.down.waiting.clear()
        guest.lobby.detach(0)
        self.settle()

    def tell(self, command, guest=None):
        refusal = (guest or self).lobby.obey(command, 0)
        self.settle()
        return refusal and refusal.key

    def settle(self):
        for guest in self.guests:
            while guest.up.waiting:
                self.lobby.receive(guest.place, guest.up.waiting.pop(0), 0)
        for guest in self.guests:
            while guest.down.waiting:
                guest.lobby.receive(guest.down.waiting.pop(0), 0)


def test_everyone_sees_each_game_with_its_players_its_stake_and_who_brought_it():
    table = Table()
    table.join("Ola", having(1, 2))
    table.join("Per", having(2))
    table.join("Åse", having(3, players=("Åse", "Liv"), stake=None))
    table.join("Tor", having(4), watch=True)
    for person in table.everyone:
        assert [(each.is_in, each.players, each.stake, each.brought_by) for each in person.shown.games] == [
            (False, ("Kari", "Ola"), 50, ("Ola",)),
            (True, ("Kari", "Ola"), 50, ("Ola", "Per")),
            (False, ("Åse", "Liv"), None, ("Åse",)),
        ]
    table.tell(Begin())
    assert table.lobby.charter.tonight == (game(2),)


def test_every_screen_names_the_guest_who_alone_brings_a_game_into_the_bill():
    table = Table(having(1))
    newcomer = table.join("Per")
    table.join("Mons", Remembered((game(9),)))
    for person in table.host, newcomer:
        assert "Only Mons brings 1." in lobby_text.headline(person.shown, EN)
        assert (
            lobby_text.game_lines(person.shown, EN)[1]
            == "Game 2, in: nobody has said who played it. Brought by Mons."
        )


def test_a_claim_about_a_game_is_marked_and_never_beats_our_own_file():
    table = Table(having(1, players=("\x1b[31mMons", "Kari"), stake=1000))
    ola, per = table.join("Ola", having(1)), table.join("Per")
    assert lobby_text.game_lines(ola.shown, EN) == [
        "Game 1, in: Kari and Ola, 0.50 kr a point. Brought by Kari and Ola."
    ]
    assert per.shown.games[0].players == ("[31mMons", "Kari")
    assert lobby_text.game_lines(per.shown, EN)[0].endswith("This laptop has not checked it yet.")


def test_a_guest_sees_a_game_that_the_host_has_hidden_or_slipped_in():
    table = Table(new_evening=True, ticks={game(9): True})
    table.lobby._pass_on_games = lambda place: None
    ola = table.join("Ola", having(1))
    assert (
        lobby_text.headline(ola.shown, EN) == "Settled with 1 earlier game. Nobody here brings 1. 1 left out."
    )


def test_the_vote_is_taken_again_when_a_guest_leaves():
    table = Table(having(1))
    ola, per = table.join("Ola", having(2)), table.join("Per", having(2))
    assert table.lobby.draft.charter.tonight == (game(2),)
    table.hang_up(per)
    assert [(each.is_in, each.brought_by) for each in ola.shown.games] == [
        (True, ("Kari",)),
        (True, ("Ola",)),
    ]


def test_a_laptop_has_one_vote_however_many_phones_it_runs():
    table = Table(having(1))
    ola = table.join("Ola", having(2))
    table.join("Telefon", having(2), via=ola.owner.player)
    assert table.lobby.draft.charter.tonight == (game(1), game(2))


def test_only_the_host_ticks_games_and_a_new_evening_can_be_taken_back():
    table = Table(having(1, 2))
    ola, first = table.join("Ola", having(1, 2)), game(1).hash.hex()
    assert table.tell(TickGame(first, False), ola) == "lobby.host-only"
    assert table.tell(TickGame("ab" * 32, True)) == "lobby.game.no-such"
    steps = [
        (TickGame(first, False), [False, True]),
        (NewEvening(True), [False, False]),
        (TickGame(first, True), [True, False]),
        (NewEvening(False), [True, True]),
    ]
    for command, are_in in steps:
        assert table.tell(command) is None
        assert [each.is_in for each in ola.shown.games] == are_in


def test_an_invented_game_with_a_real_ones_hash_can_be_ticked_out_alone():
    table, invented = Table(having(1)), game(9)._replace(hash=game(1).hash)
    table.join("Mons", Remembered((invented,)))
    table.tell(TickGame(invented, False))
    assert table.lobby.draft.charter.tonight == (game(1),)


def test_a_game_more_than_a_charter_holds_cannot_be_ticked_in():
    table = Table(having(*range(63)))
    table.join("Ola", having(100, 101))
    assert table.tell(TickGame(game(101).hash.hex(), True)) == "lobby.games.too-many"


def test_a_look_shows_no_game_and_no_club():
    table = Table(having(1), club=TUESDAY)
    seen = frames.encode(table.lobby.turn_away(bytes(32), Hello("look"), 3, 0))
    assert [secret for secret in (*game(1), TUESDAY.id, b"Tirsdag") if secret in seen] == []


def test_a_club_that_the_host_knows_brings_its_rules_and_any_other_name_makes_a_new_one():
    table = Table(KNOWS_TUESDAY)
    ola = table.join("Ola")
    table.tell(SetClub(" «tirsdag»"))
    assert (ola.lobby.club, ola.shown.rules, ola.shown.club) == (TUESDAY, STAKED, "Tirsdag")
    table.tell(SetClub("Onsdag"))
    assert (
        ola.lobby.club.id != TUESDAY.id and lobby_text.headline(table.host.shown, EN) == "New club: Onsdag."
    )
    assert [table.tell(SetClub(name)) for name in ("x" * 41, "\u200b", None)] == [
        "lobby.club.bad-name"
    ] * 2 + [None]
    assert ola.lobby.club is None


def test_a_guest_is_warned_of_another_club_with_the_name_of_their_own():
    table = Table(club=Club(b"x" * 16, "tirsdag"))
    ola, per = table.join("Ola", KNOWS_TUESDAY), table.join("Per")
    assert "not the club that your laptop knows" in lobby_text.other_club(ola.shown, EN)
    assert lobby_text.other_club(per.shown, EN) == ""
    assert lobby_text.other_club(Table(club=TUESDAY).join("Ola", KNOWS_TUESDAY).shown, EN) == ""


def test_beside_an_older_release_the_newer_guests_know_the_club_and_the_older_one_gets_no_new_frame():
    table = Table(Remembered((game(1),), {}, KNOWS_TUESDAY.clubs))
    ola, old = table.join("Ola", having(1)), table.join("Per", version=2)
    table.tell(SetClub("Tirsdag"))
    assert Status("lobby.club.rules-too-new") in table.host.notices
    assert (ola.lobby.club, ola.shown.games, ola.shown.rules) == (TUESDAY, (), HouseRules())
    assert not any(isinstance(each, AtClub | Brought) for each in old.down.carried)
    table.hang_up(old)
    assert [each.brought_by for each in ola.shown.games] == [("Kari", "Ola")]


def test_an_open_editor_holds_the_start_until_it_is_closed():
    table = Table(players=2)
    table.tell(HoldStart(True))
    ola = table.join("Ola")
    assert table.lobby.charter is None and ola.lobby.takes_commands
    table.tell(HoldStart(False))
    assert table.lobby.charter.names == ("Kari", "Ola")


@pytest.mark.parametrize(
    "change", [SetRules(STAKED), SetClub("Tirsdag"), NewEvening(True), TickGame(game(1).hash.hex(), False)]
)
def test_what_a_person_has_changed_waits_for_their_start(change):
    table = Table(having(1), players=2)
    for command in HoldStart(True), change, HoldStart(False):
        table.tell(command)
    table.join("Ola")
    assert table.lobby.charter is None and table.host.notices.count(Status("lobby.waits-for-host")) == 1
    table.tell(Begin())
    assert table.lobby.charter


@pytest.mark.parametrize("then", [SetRules(HouseRules()), InputEnded()])
def test_the_table_starts_by_itself_again_if_the_change_is_undone_or_nobody_is_left_to_start_it(then):
    table = Table(players=2)
    table.tell(SetRules(STAKED))
    table.join("Ola")
    table.tell(then)
    assert table.lobby.charter


def test_a_program_that_changes_the_rules_still_starts_by_the_count():
    table = Table(players=2, is_attended=False)
    table.tell(SetRules(STAKED))
    table.join("Ola")
    assert table.lobby.charter.rules.stake == 50


def after_a_game(version=3):
    first = Table()
    first.join("Ola", version=version)
    first.tell(Begin())
    charter = first.lobby.charter
    return Table(rematch=RematchPlan(charter, 0, (0, 1)), first=10), RematchPlan(charter, 1, (0, 1))


def test_a_rematch_does_not_start_with_a_half_made_change():
    table, _ = after_a_game()
    table.tell(HoldStart(True))
    table.tell(SetRules(STAKED))
    table.lobby._rematch.hear(1, frames.Refusal("not-yet"), 1)
    table.join("Ola")
    table.tell(HoldStart(False))
    table.lobby.refresh()
    assert table.lobby.charter is None and table.host.shown.players == ("Kari", "Ola")
    assert Status("rematch.nobody") not in table.host.notices


def test_a_new_name_holds_in_the_chat_and_the_charter_frees_the_old_one_and_keeps_the_lasting_key():
    table = Table()
    nina = table.join("Nina")
    table.tell(Rename("Gro"), nina)
    table.tell(Rename("Karianne"))
    table.join("Nina")
    table.tell(Say("hei"), nina)
    table.tell(Begin())
    assert (
        table.lobby.charter.names == ("Karianne", "Gro", "Nina") and Chat("Gro", "hei") in table.host.notices
    )
    assert table.lobby.charter.roster[1].player == nina.owner.player


@pytest.mark.parametrize(
    ("typed", "why"),
    [("per", "lobby.name.taken"), ("\u200b", "start.name.empty"), ("x" * 25, "start.name.too-long")],
)
def test_a_name_that_is_taken_empty_or_too_long_is_refused(typed, why):
    table = Table()
    ola, _ = table.join("Ola"), table.join("Per")
    assert (table.tell(Rename(typed)), table.tell(Rename(typed), ola)) == (why, why)
    assert table.host.shown.players == ("Kari", "Ola", "Per")


def test_a_guest_who_asks_for_anothers_name_all_the_same_gets_a_number():
    table = Table()
    ola, _ = table.join("Ola"), table.join("Per")
    table.lobby.receive(ola.place, frames.encode(NewName("Per")), 0)
    assert table.host.shown.players == ("Kari", "Per 2", "Per")


@pytest.mark.parametrize("version", [1, 2])
def test_at_an_older_releases_table_a_guest_sits_down_again_under_the_new_name(version):
    table = Table()
    nina = table.join("Nina", version=version)
    table.tell(Rename("Gro"), nina)
    assert not nina.down.is_open and nina.up.carried == [frames.Refusal("closed")]
    table.hang_up(nina)
    table.dial(nina, version)
    assert nina.shown.players == ("Kari", "Gro")
    assert not any(isinstance(each, Status) for each in nina.notices)


def test_a_rematch_is_still_found_when_its_host_has_changed_name():
    table, plan = after_a_game()
    assert table.tell(Rename("Ola")) == "lobby.name.taken"  # whose place is kept
    table.tell(Rename("Karianne"))
    plan.hear(0, table.lobby.turn_away(bytes(32), plan.poll, 3, 0), 1)
    table.join("Per")
    table.tell(Begin())
    plan.hear(0, Started(table.lobby.charter), 1)
    assert table.lobby.charter.names[0] == "Karianne" and plan._answers[0] == "hosting"


def test_after_an_older_versions_game_the_rematchs_host_keeps_its_name():
    table, _ = after_a_game(version=2)
    assert table.tell(Rename("Karianne")) == "lobby.name.kept"
