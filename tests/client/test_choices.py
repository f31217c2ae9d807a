from dataclasses import replace

import pytest
from msgspec import structs

from p2p_selbu.client import choices, commands, notices
from p2p_selbu.client.commands import (
    Admit,
    Auto,
    Drop,
    HandOver,
    NameSjobaep,
    Relay,
    Retire,
    TakeSeat,
    WantHint,
)
from p2p_selbu.client.notices import Caution, Cautions, Going, Knock, Knocks, SeatHeld, Waiting
from p2p_selbu.game.events import Out, Result
from tests.client.test_state import after
from tests.ui.tui.stories import lobby, start

PEOPLE, SOLO = (None, None, None), (None, 0, 0)
PER = Knocks((Knock("Per", ("Kari",)),))
END = notices.End(Result((0, 0, 0), (), (0, 0, 0), 0, False), "ab", "game")


def table(owners, *told, protocol=2, **options):
    return after(replace(start(len(owners), owners=owners, **options), protocol=protocol), *told)


def test_every_choice_of_a_seat_is_listed():
    assert choices.offered(table(PEOPLE, PER, Waiting((2,)), hints=True)) == [
        Auto(True), WantHint(), Admit("Per"), Admit("Per", False), NameSjobaep(1), NameSjobaep(2),
        Drop(2, stand_in=True), Drop(2), HandOver("Per"), HandOver(), Retire(),
    ]  # fmt: skip


def test_a_host_is_offered_the_start_only_with_company_and_can_remove_all_but_themselves():
    alone, three = (choices.offered(after(lobby(names))) for names in (["Kari"], ["Kari", "Ola", "Per"]))
    assert commands.AddBot() in alone and commands.Begin() not in alone and commands.Begin() in three
    assert [each.place for each in three if isinstance(each, commands.Remove)] == [1, 2]


def test_a_guest_in_the_lobby_can_only_change_name():
    assert choices.offered(after(lobby(you=1))) == [commands.Rename("Ola")]


def test_nothing_is_offered_to_a_spectator_or_after_the_end():
    for state in table(PEOPLE, PER, Waiting((2,)), seat=None), after(lobby(you=None)), table(PEOPLE, END):
        assert choices.offered(state) == choices.votes(state) == choices.ways_to_go(state) == []


def test_the_tutorial_offers_only_hints():
    assert choices.offered(table(SOLO, notices.Lesson("learn.welcome"))) == [WantHint()]


@pytest.mark.parametrize(
    ("owners", "hints", "is_offered"), [(PEOPLE, False, False), (PEOPLE, True, True), (SOLO, False, True)]
)
def test_hints_are_for_practice_and_for_tables_that_allow_them(owners, hints, is_offered):
    assert (WantHint() in choices.offered(table(owners, hints=hints))) == is_offered


@pytest.mark.parametrize(
    ("told", "expected"),
    [
        ((Going("retire"),), {TakeSeat()}),
        ((Going("bot", relay_for=("Ola", "Per")),), {TakeSeat(), Relay(False)}),
        ((Going("retire", relay_for=("Ola", "Per")), Out(0, "left")), {Relay(False)}),
        ((Going("retire"), Going(None)), {Auto(True)}),
        ((Out(0, "voted"), SeatHeld(0)), {TakeSeat()}),
        ((Out(0, "voted"), SeatHeld(0, is_asked_for=True)), set()),
    ],
)
def test_going_can_be_taken_back_until_the_seat_is_out_and_a_held_seat_asked_for_once(told, expected):
    assert {TakeSeat(), Relay(False), Auto(True)} & set(choices.offered(table(PEOPLE, *told))) == expected


def test_with_no_other_person_only_one_who_knocks_can_take_the_seat():
    assert choices.ways_to_go(table(SOLO)) == []
    assert choices.ways_to_go(table(SOLO, PER)) == [HandOver("Per")]
    assert choices.ways_to_go(table((None, None, 0), Out(1, "left"))) == []


def test_a_version_1_table_has_no_stand_ins_and_no_ways_to_go():
    state = table(PEOPLE, Waiting((2,)), protocol=1)
    assert (choices.votes(state), choices.ways_to_go(state)) == ([Drop(2)], [])


def test_a_bot_gets_no_stand_in_and_a_vote_only_while_its_owner_is_here():
    assert choices.votes(table((None, None, 1), Waiting((1, 2)))) == [Drop(1, stand_in=True), Drop(1)]
    assert choices.votes(table((None, None, 1), Waiting((2,)))) == [Drop(2)]


@pytest.mark.parametrize(
    ("owners", "missing", "risk"),
    [
        ((None, None), (1,), "ends"),
        ((None, None, None), (1, 2), "ends"),
        ((None, None, None), (2,), None),
        ((None, None, None, None), (2, 3), "splits"),
        ((None, 0, None, None), (2, 3), "splits"),
        ((None, None, None, 2, 2), (2, 3, 4), None),
        ((None, None, 1), (2,), None),
    ],
)
def test_a_vote_is_risky_when_it_leaves_one_seat_or_no_majority_of_the_people(owners, missing, risk):
    state = table(owners, Waiting(missing))
    assert choices.vote_risk(state, stand_in=False) == risk
    assert choices.vote_risk(state, stand_in=True) == (risk and "splits")


@pytest.mark.parametrize(("owners", "ends"), [(PEOPLE, False), ((None, None), True), (SOLO, True)])
def test_retiring_ends_the_game_if_it_leaves_one_seat_or_no_person(owners, ends):
    assert choices.retiring_ends_game(table(owners)) == ends


@pytest.mark.parametrize(
    ("state", "losses", "can_pause"),
    [
        (after(lobby(you=0)), ["host"], False),
        (after(lobby(you=1)), [], False),
        (table(PEOPLE), ["seat"], True),
        (table(SOLO), ["seat", "bots"], True),
        (table(SOLO, Out(0, "knockout")), ["bots"], True),
        (table(PEOPLE, Out(0, "knockout")), [], False),
        (table(PEOPLE, seat=None), [], False),
        (table(PEOPLE, END), [], False),
    ],
)
def test_a_pause_keeps_what_leaving_a_game_would_lose(state, losses, can_pause):
    assert (choices.losses(state), choices.can_pause(state)) == (losses, can_pause)


def test_each_way_has_its_own_warnings_and_a_refused_way_has_none():
    relay = Caution("friend", "leaving.relay.seated", ("Ola", "Per"))
    refusal = Caution("bot", "leaving.others-go", ("Ola",), is_refusal=True)
    state = table(PEOPLE, PER, Cautions((relay, structs.replace(relay, way="bot"), refusal)))
    warnings = [choices.warnings(state, choices.way_of(way)) for way in choices.ways_to_go(state)]
    assert warnings == [[relay], [], []]
