"""Agreeing that this round is the last, and taking over a held seat, each told as a story."""

import pytest

from p2p_selbu.client.commands import Admit, Auto, Finish, HandOver, LeaveTable, Retire, TakeOver, TakeSeat
from p2p_selbu.client.notices import Finishing, Knocks, SeatOffer, SeatRefused, Status
from p2p_selbu.protocol.wire.messages import Muster, Reply
from tests.sim.cheating import cheats
from tests.sim.shortcuts import one_card_rounds, shortcuts
from tests.sim.stories.test_roster import finish, paused, wait_in
from tests.sim.story import pause_at, said
from tests.sim.world import World


@pytest.fixture(autouse=True)
def short_game():
    with shortcuts(6), one_card_rounds(5):
        yield


def table(people, **options):
    return paused(people, version=3, **options)


def answer(world, *machines, yes=True):
    for machine in machines:
        assert machine.command(Finish(yes)) is None
        world.run(2)


def rounds(world, *machines):
    """How many are played, and whether the game ends early."""
    finish(world, *(machines or world.machines))
    game = (machines or world.machines)[0].view.game
    return len(game.sheet), game.result.early


def told(machine, key):
    return [each.facts for each in machine.notices if isinstance(each, Status) and each.key == key]


def test_the_game_ends_after_the_round_in_which_the_last_person_says_yes():
    world = table(3, bots=1, spectators=1)
    kari, ola, bjorn, watcher = world.machines
    answer(world, kari, ola)
    assert watcher.last(Finishing) == Finishing(("Kari", "Ola"), ("Bjørn",))
    assert watcher.command(Finish(True)).key == "table.spectator"
    wait_in(world, 2, kari)
    answer(world, bjorn)
    assert rounds(world) == (2, True)
    assert not told(kari, "finish.passed-over")


def test_a_no_ends_the_proposal_and_the_next_one_asks_everybody_again():
    world = table(3)
    kari, ola, bjorn = world.machines
    answer(world, kari, bjorn)
    answer(world, ola, yes=False)
    assert {each.last(Finishing) for each in world.machines} == {Finishing((), ())}
    assert told(kari, "finish.refused") == [{"names": ("Ola",)}]
    answer(world, ola, bjorn)
    assert kari.last(Finishing) == Finishing(("Ola", "Bjørn"), ("Kari",))
    assert rounds(world) == (5, False)


def test_a_yes_can_be_taken_back_after_all_have_agreed():
    world = table(2)
    answer(world, *world.machines)
    answer(world, world.machines[1], yes=False)
    assert rounds(world) == (5, False)


def test_a_proposal_stays_dead_when_the_one_who_said_no_has_gone():
    world = table(3)
    kari, ola, bjorn = world.machines
    answer(world, kari, ola)
    answer(world, bjorn, yes=False)
    bjorn.command(Retire())
    assert rounds(world, kari, ola) == (5, False)


@pytest.mark.parametrize(
    ("people", "saying", "ends"), [(2, 1, False), (3, 1, False), (3, 2, True), (4, 2, False)]
)
@pytest.mark.parametrize("absence", ["auto", "away"])
def test_a_seat_on_auto_goes_along_only_once_most_of_the_people_have_said_yes(people, saying, ends, absence):
    world = table(people)
    for machine in world.machines[saying:]:
        machine.command(Auto(True)) if absence == "auto" else machine.autoplay.set_away(True)
    answer(world, *world.machines[:saying])
    assert len(world.machines[0].last(Finishing).waiting_for) == (0 if ends else people - saying)
    assert rounds(world) == ((1, True) if ends else (5, False))


def test_answers_outlast_a_restart_and_a_change_of_roster():
    world = table(4)
    kari, ola, bjorn, ase = world.machines
    answer(world, kari, ola)
    ase.command(HandOver())
    wait_in(world, 2, kari)
    ola.stop(down_for=1)
    world.run(8)
    assert ola.last(Finishing) == Finishing(("Kari", "Ola"), ("Bjørn",))
    answer(world, bjorn)
    assert rounds(world, kari, ola, bjorn) == (2, True)
    assert None not in kari.view.game.result.differences


def test_one_who_retires_as_the_table_finishes_is_ranked_and_sees_the_end():
    world = table(3)
    kari, ola, bjorn = world.machines
    bjorn.command(Retire())
    answer(world, kari, ola)
    assert rounds(world) == (1, True) and not bjorn.view.game.out


def test_a_round_that_somebody_leaves_is_dealt_again_and_is_still_the_last():
    world = table(3)
    kari, ola, bjorn = world.machines
    wait_in(world, 2, kari)
    answer(world, kari, ola, bjorn)
    bjorn.command(LeaveTable())
    world.run(3)
    assert rounds(world, kari, ola) == (2, True)


@pytest.mark.parametrize("kind", ["muster", "seal"])
def test_a_vote_at_the_muster_that_would_end_the_game_costs_one_more_round(kind):
    world = table(3)
    kari, ola, bjorn = world.machines
    answer(world, kari, ola, bjorn)
    kari.waits_in = None
    pause_at(world, 2, kind, bjorn)
    bjorn.vanish()
    kari.drop(bjorn)
    ola.drop(bjorn)
    world.run(until=lambda: kari.outs and ola.outs)
    assert rounds(world, kari, ola) == (2, True)


class FinishesForSome(cheats.TwoMusters):
    def alter(self, position, seat, body):
        return cheats.TwoFaced.alter(self, position, seat, Muster(finish=True))

    def variant(self, position, seat, body):
        return Muster()


class BreaksItsWord(cheats.Cheat):
    def alter(self, position, seat, body):
        return Muster() if position.phase == "muster" else None


def with_a_cheat(cheat):
    world = World(3, version=3)
    world.machines[2].cheat = cheat
    for machine in world.machines:
        machine.is_auto = False
    wait_in(world, 1, world.machines[0])
    return world


def test_a_cheat_who_says_finish_to_only_some_is_put_out_and_the_rest_end_together():
    world = with_a_cheat(FinishesForSome(2))
    kari, ola, cheat = world.machines
    answer(world, kari, ola, cheat)
    assert rounds(world, kari, ola) == (2, True)
    assert kari.outs == {2: "two-messages"}


def test_one_whose_muster_lacks_the_yes_of_their_reply_is_named():
    world = with_a_cheat(BreaksItsWord(2))
    kari, ola, cheat = world.machines
    answer(world, kari, ola, cheat)
    wait_in(world, 2, kari)
    world.run(2)
    assert told(ola, "finish.passed-over") == [{"names": ["Bjørn"]}]
    answer(world, ola, yes=False)
    assert rounds(world, kari, ola) == (5, False)


@pytest.mark.parametrize("number", [2**61 - 1, 2**62 - 1])
def test_no_number_of_a_cheats_keeps_a_person_from_saying_no(number):
    world = with_a_cheat(cheats.Cheat(9))
    kari, ola, cheat = world.machines
    reply = cheat.replica.aside(2, Reply(number, world.charter.id, "finish"))
    cheat.act(lambda peer: peer._writer.send(reply))
    world.run(2)
    for machine in kari, ola:
        machine.command(Finish(True))
    answer(world, ola, yes=False)
    assert kari.last(Finishing) == Finishing((), ())
    assert rounds(world, kari, ola) == (5, False)


@pytest.mark.parametrize("version", [1, 2])
def test_a_table_of_an_older_version_refuses_to_finish_and_says_why(version):
    world = paused(2, version=version)
    assert world.machines[0].command(Finish(True)).key == "finish.older-release"
    assert not said(world, "reply")


def holding_the_last_seat(people=3):
    world = table(people)
    world.machines[-1].command(HandOver())
    wait_in(world, 2, world.machines[0])
    world.run(until=lambda: world.machines[-1].is_gone)
    return world


def arrive(world, name, *, take_over=None, may_offer=False):
    machine = world.arrive(name)
    machine.is_auto, machine.take_over, machine.may_offer = False, take_over, may_offer
    world.run(4)
    return machine


def admit(world, name, *machines):
    for machine in machines:
        assert machine.command(Admit(name)) is None
    world.run(2)


def test_a_held_seat_is_taken_over_and_its_old_key_is_told_so_and_asks_for_nothing():
    world = holding_the_last_seat()
    kari, ola, old = world.machines
    new = arrive(world, "Bjørn", take_over="bjorn")
    (knock,) = kari.last(Knocks).open
    assert (knock.name, knock.take_over, knock.waiting_for) == ("Bjørn", "Bjørn", ("Kari", "Ola"))
    assert kari.command(HandOver("Bjørn")).key == "take-over.no-friend"
    admit(world, "Bjørn", kari)
    new.stop(down_for=1)
    world.run(6)
    admit(world, "Bjørn", ola)
    wait_in(world, 3, kari)
    old.resume()
    world.run(10)
    assert old.last(SeatRefused).key == "take-over.lost" and not kari.last(Knocks).open
    assert old.command(TakeSeat()).key == "roster.nothing-to-take"
    assert finish(world, kari, ola, new, old) == [("Bjørn", "bot", 2), ("Bjørn", "take-over", 3)]


@pytest.mark.parametrize(("saying", "is_seated"), [(1, False), (2, True)])
@pytest.mark.parametrize("absence", ["auto", "away"])
def test_a_seat_on_auto_gives_away_a_held_seat_only_once_most_have_said_yes(saying, is_seated, absence):
    world = holding_the_last_seat(4)
    staying = world.machines[:3]
    for machine in staying[saying:]:
        machine.command(Auto(True)) if absence == "auto" else machine.autoplay.set_away(True)
    new = arrive(world, "Per", take_over="Åse")
    admit(world, "Per", *staying[:saying])
    assert new.last(Knocks).open[0].waiting_for == (() if is_seated else ("Ola", "Bjørn"))
    assert (("Per", "take-over", 3) in finish(world, *staying)) == is_seated


def test_one_who_comes_back_in_time_keeps_the_seat_and_the_yes_to_the_other_is_spent():
    world = holding_the_last_seat()
    kari, ola, old = world.machines
    new = arrive(world, "Per", take_over="Bjørn")
    admit(world, "Per", kari, ola)
    old.resume()
    world.run(8)
    wait_in(world, 3, kari)
    old.command(HandOver())
    world.run(3)
    wait_in(world, 4, kari)
    world.run(5)
    assert new.is_gone or kari.last(Knocks).open[0].waiting_for == ("Kari", "Ola")
    assert [how for _, how, _ in finish(world, kari, ola)] == ["bot", "back", "bot"]


@pytest.mark.parametrize(("name", "why"), [("Kari", "take-over.playing"), ("Nils", "take-over.not-held")])
def test_one_who_names_a_seat_that_no_bot_holds_is_told_why_and_bothers_nobody(name, why):
    world = holding_the_last_seat()
    new = arrive(world, "Per", take_over=name)
    world.run(10)
    assert new.problem.key == why and new.is_deleted and not world.checks.requests


def test_one_whose_laptop_has_died_waits_for_the_stand_in_and_then_asks():
    world = table(3)
    kari, ola, old = world.machines
    old.vanish()
    new = arrive(world, "Bjørn", take_over="Bjørn")
    world.run(15)
    assert told(new, "take-over.not-held-yet") and not world.checks.requests
    kari.drop(old, stand_in=True)
    ola.drop(old, stand_in=True)
    world.run(8)
    admit(world, "Bjørn", kari, ola)
    assert finish(world, kari, ola, new) == [("Bjørn", "stand-in", 1), ("Bjørn", "take-over", 2)]


@pytest.mark.parametrize(("yes", "name", "how"), [(True, "Bjørn", "take-over"), (False, "Bjørn 2", "late")])
def test_a_latecomer_with_a_held_seats_name_is_offered_it_before_anyone_is_asked(yes, name, how):
    world = holding_the_last_seat()
    kari, ola, _ = world.machines
    new = arrive(world, "Bjørn", may_offer=True)
    assert new.last(SeatOffer) == SeatOffer("Bjørn") and not world.checks.requests
    assert new.command(TakeOver(yes)) is None
    world.run(2)
    admit(world, name, kari, ola)
    assert finish(world, kari, ola, new)[-1] == (name, how, 3)


def test_a_namesake_of_one_who_is_playing_is_offered_nothing():
    world = holding_the_last_seat()
    new = arrive(world, "Ola", may_offer=True)
    assert new.last(SeatOffer) is None and new.command(TakeOver(True)).key == "take-over.no-offer"
    assert world.machines[0].last(Knocks).open[0].name == "Ola 2"
