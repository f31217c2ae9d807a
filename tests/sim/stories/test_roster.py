"""The corners of coming and going, each told as a story."""

import pytest

from p2p_selbu.client.commands import Admit, Drop, HandOver, LeaveTable, Retire, TakeSeat, WantHint
from p2p_selbu.client.notices import Knocks, SeatHeld, Status
from p2p_selbu.game import engine
from p2p_selbu.game.events import Deal, Out, Seated
from p2p_selbu.peer.mesh import MAX_LINKS_PER_KEY, Mesh
from p2p_selbu.peer.presence import SILENCE_SECONDS
from p2p_selbu.peer.roster.knocks import FORGET_SECONDS, MAX_KNOCKS
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.wire import messages
from p2p_selbu.protocol.wire.messages import Ballot, Ground, Muster
from p2p_selbu.protocol.wire.request import Request
from tests.sim.cheating import cheats
from tests.sim.shortcuts import one_card_rounds, shortcuts
from tests.sim.story import pause_at, reach, said
from tests.sim.world import Call, World


@pytest.fixture(autouse=True)
def short_game():
    with shortcuts(6), one_card_rounds(4):
        yield


def paused(people, round_=1, **options):
    """A table at which people play, and wait for the first one's bid."""
    world = World(people, **options)
    for machine in world.machines:
        machine.is_auto = False
    wait_in(world, round_, world.machines[0])
    return world


def wait_in(world, round_, machine):
    """Play on to that round, where this person does not bid yet."""
    for each in world.machines:
        each.waits_in = round_ if each is machine else None
    reach(world, round_, "commit", machine)
    world.run(0.5)


def knock(world, name, *, yes=()):
    newcomer = world.arrive(name)
    newcomer.is_auto = False
    world.run(2)
    for machine in yes:
        assert machine.command(Admit(name, True)) is None
    world.run(1)
    return newcomer


def finish(world, *machines):
    """Gives each change as they all have it: the name, how, and from which round."""
    world.release()
    for machine in world.machines:
        machine.waits_in = None
    world.finish(machines)
    assert len({machine.final.hash for machine in machines}) == 1
    assert machines[0].view.game.result.complete
    return [(each.name, each.how, each.round) for each in machines[0].view.game.seated]


def test_a_table_of_version_1_refuses_every_change_and_names_who_has_the_old_release():
    world = paused(3, version=1)
    kari, _, lost = world.machines
    kari.peer.roster.old_release = ("Ola",)
    lost.stop()
    world.run(10)
    for command in (
        Admit("Per", True),
        Retire(),
        HandOver(),
        HandOver("Per"),
        TakeSeat(),
        Drop(lost.seat, True),
    ):
        refusal = kari.command(command)
        assert (refusal.key, refusal.facts) == ("roster.old-release", {"names": ["Ola"]})
    assert not said(world, "vote") and not said(world, "reply")


def test_several_changes_take_one_muster_and_no_round_is_dealt_twice():
    world = paused(3, bots=1)
    kari, ola, bjorn = world.machines
    per, liv = (knock(world, name, yes=[kari, ola, bjorn]) for name in ("Per", "Liv"))
    assert not (ola.command(Retire()) or kari.command(HandOver("Liv")))
    changes = finish(world, bjorn, per, liv)
    assert sorted(changes) == [("Liv", "friend", 2), ("Per", "late", 2), ("Åse", "moved", 2)]
    assert len(bjorn.replica.chain.followed) == 2 and len(said(world, "shares", bjorn)) == 4
    for leaver in kari, ola:
        assert leaver.is_gone and leaver.is_deleted and leaver.last(Deal).round == 1


def test_one_who_has_not_answered_keeps_a_latecomer_out_and_is_named():
    world = paused(2)
    kari, ola = world.machines
    per = knock(world, "Per", yes=[kari])
    shown = [each.open[0] for each in kari.notices if isinstance(each, Knocks)]
    assert {each.waiting_for for each in shown if each.answer} == {("Ola",)}
    assert per.last(Knocks).open[0].waiting_for == ("Ola",)
    assert finish(world, kari, ola, per) == []


def test_a_newcomer_who_vanishes_at_once_costs_one_vote():
    world = paused(2)
    kari, ola = world.machines
    per = knock(world, "Per", yes=[kari, ola])
    per.vanish()
    kari.waits_in = None
    world.run(until=lambda: kari.waiting == ola.waiting == (2,))
    assert not (kari.command(Drop(2)) or ola.command(Drop(2)))
    assert finish(world, kari, ola) == [("Per", "late", 2)]
    assert len(said(world, "vote")) == 2 and len(said(world, "shares", kari)) == 4


def test_namesakes_who_knock_are_told_apart_alike_on_every_screen():
    world = paused(2)
    kari, ola = world.machines
    one, _ = world.arrive("Per"), world.arrive("Per")
    world.run(5)
    (names,) = {frozenset(knock.name for knock in each.last(Knocks).open) for each in world.machines}
    (name,) = (knock.name for knock in one.last(Knocks).open if knock.is_ours)
    assert len(names - {"Per"}) == 2 and kari.command(Admit("Per", True)).key == "roster.no-such-knock"
    assert not (kari.command(Admit(name, True)) or ola.command(Admit(name, True)))
    wait_in(world, 2, kari)
    world.run(5)
    assert one.member == 2
    assert [[knock.name for knock in each.last(Knocks).open] for each in world.machines] == [["Per 2"]] * 4


def test_a_no_is_not_undone_by_a_yes_that_follows_at_once():
    world = paused(2)
    kari, _ = world.machines
    knock(world, "Per")
    assert kari.peer.obey(Admit("Per", False), world.now) is None
    assert kari.peer.obey(Admit("Per", True), world.now).key == "roster.nobody-knocks"


def test_a_watcher_who_was_cut_off_with_a_minority_is_told_so_and_can_follow_the_rest():
    world = paused(3, spectators=1)
    kari, ola, lone, watcher = world.machines
    world.isolate(lone, watcher)
    lone.waits_in = 1
    lone.drop(kari, ola, stand_in=True)
    world.run(until=lambda: len(watcher.replica.chain.followed) == 2)
    for machine in kari, ola:
        machine.drop(lone)
    world.heal()
    world.run(until=lambda: watcher.is_gone)
    assert watcher.problem.key == "roster.other-table"
    watcher.resume()
    assert finish(world, kari, ola, watcher) == []


def test_a_knock_that_is_not_repeated_is_forgotten():
    world = paused(2)
    knock(world, "Per", yes=world.machines[:2]).vanish()
    world.run(FORGET_SECONDS + 2)
    assert finish(world, *world.machines[:2]) == []


@pytest.mark.parametrize("is_yes", [True, False])
def test_an_answer_outlasts_a_change_of_roster_and_a_restart(is_yes):
    world = paused(3)
    kari, ola, bjorn = world.machines
    per = knock(world, "Per")
    world.isolate(per)
    assert not (kari.command(Admit("Per", is_yes)) or bjorn.command(Retire()))
    wait_in(world, 2, ola)
    kari.stop(down_for=FORGET_SECONDS)
    world.later(FORGET_SECONDS, world.heal)
    world.run(FORGET_SECONDS + 8)
    assert [each.body.answer for each in said(world, "reply", kari)] == ["admit" if is_yes else "refuse"] * 2


def test_a_yes_is_good_for_one_seat():
    world = paused(2)
    kari, ola = world.machines
    per = knock(world, "Per", yes=[kari, ola])
    wait_in(world, 2, per)
    per.stop()
    for machine in kari, ola:
        machine.drop(per)
    kari.waits_in = 2
    per.boot()
    world.run(5)
    per.peer.roster.own.request_seat()
    world.run(5)
    assert [each.waiting_for for each in kari.last(Knocks).open] == [("Kari", "Ola")]


def test_a_lost_player_has_the_seat_back_from_a_stand_in_with_its_total():
    world = paused(3, 2)
    kari, ola, lost = world.machines
    lost.stop(silently=True)
    for machine in kari, ola:
        machine.drop(lost, stand_in=True)
    world.run(2)
    lost.boot()
    world.run(8)
    assert lost.last(SeatHeld).is_asked_for
    assert finish(world, kari, ola, lost) == [("Bjørn", "stand-in", 2), ("Bjørn", "back", 3)]
    assert lost.last(Seated).total == lost.view.game.sheet[1].totals[lost.seat]


@pytest.mark.parametrize(("stand_ins", "how"), [((), "late"), ((2,), "stand-in")])
def test_a_key_gets_one_seat_at_a_muster_whatever_it_asks_for(stand_ins, how):
    world = paused(3)
    kari, ola, lost = world.machines
    lost.vanish()
    for machine in kari, ola:
        machine.drop(lost)
    world.run(until=lambda: kari.replica.log.epochs)
    position = kari.replica.viewpoint.base.position
    requests = tuple(Request(position.table_id, lost.key, name, 1) for name in ("Per", "Liv"))
    muster = Said(muster=Muster(stand_ins=stand_ins), requests=requests)
    (event,) = roster.change(position, {0: muster, 1: muster}).events
    first = min(requests, key=lambda request: request.subject)
    assert (event.how, event.name) == (how, "Bjørn" if stand_ins else first.name)


def test_one_voter_who_wants_no_stand_in_has_their_way():
    world = paused(3)
    kari, ola, lost = world.machines
    lost.vanish()
    kari.drop(lost, stand_in=True)
    ola.drop(lost)
    assert finish(world, kari, ola) == []


def test_one_who_is_shown_to_have_cheated_after_the_vote_gets_no_stand_in():
    world = paused(3)
    kari, ola, cheat = world.machines
    cheat.cheat, position = cheats.Cheat(), kari.replica.viewpoint.tip.position
    cheat.vanish()
    world.hold(lambda message, to: message.kind == "ballot")
    for machine in kari, ola:
        machine.drop(cheat, stand_in=True)
    world.run(1)
    seat = cheat.replica.seats[2]
    for machine in kari, ola:
        world.call(
            cheat, machine, [seat.sign_step(position, seat.chosen(position, bid)).blob for bid in (0, 1)]
        )
    assert finish(world, kari, ola) == [] and kari.outs == {2: "voted"}


@pytest.mark.parametrize("is_back_in_time", [False, True])
def test_a_held_seat_outlives_the_program_that_runs_it(is_back_in_time):
    world = paused(4)
    runner, ola, bjorn, away = world.machines
    away.command(HandOver())
    wait_in(world, 2, ola)
    assert away.is_gone and runner.replica.local == {0, 3}
    if is_back_in_time:
        away.resume()
        world.run(8)
    runner.command(LeaveTable())
    assert finish(world, ola, bjorn) == [
        ("Åse", "bot", 2),
        ("Åse", "back" if is_back_in_time else "moved", 2),
    ]
    assert ola.outs == {0: "left"}


def test_two_runners_cannot_pass_a_held_seat_back_and_forth_for_redeals():
    world = World(4)
    kari, ola, bjorn, away = world.machines
    kari.cheat, ola.cheat = cheats.BotLeaves(from_round=3), cheats.BotLeaves(from_round=3)
    pause_at(world, 1, "commit", kari)
    away.command(HandOver())
    assert finish(world, bjorn) == [("Åse", "bot", 2), ("Åse", "moved", 3)]
    assert bjorn.outs == {3: "left"} and set(bjorn.view.game.sheet[2].charged) == {kari.seat, ola.seat}


def test_a_redeal_bought_with_a_knocked_out_bot_is_charged_and_takes_the_old_hand_off_the_screen(monkeypatch):
    def knock_the_bot_out(game, unlucky):
        return [Out(seat, "knockout") for seat in game.seats if game.owners[seat] is not None]

    monkeypatch.setattr(engine, "_knockouts", knock_the_bot_out)
    world = paused(2, 2, bots=1)
    cheat, ola = world.machines
    cheat.cheat, base = cheats.Cheat(), cheat.replica.viewpoint.base
    leave = cheat.replica.aside(2, messages.Leave())
    ballot = cheat.replica.aside(0, Ballot(base.hash, (2,), (Ground(2, "left", (leave.id,)),), ()))
    world.hold(lambda message, to: message.kind == "shuffle")
    for machine in world.machines:
        world.call(ola if machine is cheat else cheat, machine, [leave.blob, ballot.blob])
    world.run(1)
    assert ola.view.game.charged == (cheat.seat,) and ola.view.game.round is None and not ola.view.hand


def test_the_last_player_keeps_the_journal_until_the_friend_has_the_seat():
    world = paused(1, bots=1)
    (kari,) = world.machines
    per = knock(world, "Per")
    world.isolate(per)
    kari.command(HandOver("Per"))
    world.run(until=lambda: kari.is_gone)
    assert kari.replica.me is None and not kari.is_deleted


def test_hints_stay_off_when_bots_hold_all_the_other_seats():
    world = paused(2)
    kari, ola = world.machines
    assert ola.command(HandOver()) is None
    wait_in(world, 2, kari)
    assert kari.peer.replica.charter.everyone == {0}
    assert kari.command(WantHint()).key == "table.no-hints"


def test_leaving_while_a_bot_holds_the_seat_keeps_the_journal():
    world = paused(2)
    kari, ola = world.machines
    ola.command(HandOver())
    wait_in(world, 2, kari)
    ola.resume()
    world.run(2)
    assert ola.command(LeaveTable()) is None
    world.run(until=lambda: ola.is_gone)
    assert not ola.is_deleted


def test_changing_ones_mind_after_the_muster_asks_for_the_seat_back():
    world = paused(3)
    kari, ola, bjorn = world.machines
    world.run(SILENCE_SECONDS + 5)  # so that nobody counts as having been away
    ola.command(HandOver())
    kari.waits_in = 2
    pause_at(world, 2, "muster", kari)
    assert ola.command(TakeSeat()) is None
    world.release()
    world.run(4)
    assert finish(world, kari, ola, bjorn) == [("Ola", "bot", 2), ("Ola", "back", 3)]


def test_a_restart_is_no_excuse_for_a_stand_in_once_play_has_gone_on(monkeypatch):
    """A cheat decides whether we ever count as caught up, by listing an entry that it never sends."""
    world = paused(2)
    kari, ola = world.machines
    monkeypatch.setattr(Mesh, "is_caught_up", False)
    ola.stop(down_for=1)
    world.run(10)
    wait_in(world, 3, ola)
    world.hold(lambda message, to: message.kind == "shuffle")
    kari.drop(ola, stand_in=True)
    world.run(10)
    assert len(ola.replica.chain.followed) == 1 and ola.last(SeatHeld) == SeatHeld(ola.seat, False)
    assert "roster.kept-for-us" in [each.key for each in ola.notices if isinstance(each, Status)]


@pytest.mark.parametrize("seed", range(3))
def test_a_stranger_cannot_take_the_name_that_a_knock_is_shown_under(seed):
    world = paused(2, seed=seed)
    kari, shown = world.machines[0], []
    per = knock(world, "Per")
    for _ in range(MAX_KNOCKS - 1):
        shown.append(kari.peer.roster.knocks.open[per.key].name)
        knock(world, shown[-1])
    names = {each.name: each.request.key for each in kari.peer.roster.knocks.newcomers}
    assert len(names) == MAX_KNOCKS and {names.get(name, per.key) for name in shown} == {per.key}


def test_a_refusal_means_nothing_to_one_who_has_a_seat():
    """Ola has come back with `join --late`. Being refused would cost him his journal."""
    world = paused(2)
    cheat, ola = world.machines
    cheat.peer.roster.admission.reply(ola.peer.roster.knocks.own_request.subject, "refuse")
    world.run(2)
    ola.peer.roster.own.request_seat()
    world.run(2)
    assert said(world, "reply") and not ola.peer.roster.own.was_refused


def knock_out(monkeypatch, machine, round_):
    def knockouts(game, unlucky):
        return [Out(machine.seat, "knockout")] if len(game.sheet) == round_ else []

    monkeypatch.setattr(engine, "_knockouts", knockouts)


def test_one_who_is_knocked_out_keeps_nobody_out_though_their_bot_is_in(monkeypatch):
    world = paused(2, bots=1)
    kari, ola = world.machines
    knock_out(monkeypatch, kari, 1)
    wait_in(world, 2, ola)
    per = knock(world, "Per")
    assert kari.replica.viewpoint.active == {2} and kari.command(Admit("Per", False)).key == "vote.no-say"
    # As if she had answered just before she was knocked out.
    kari.peer.roster.admission._unsigned[per.peer.roster.knocks.own_request.subject] = "refuse"
    assert ola.command(Admit("Per", True)) is None
    world.run(2)
    assert finish(world, kari, ola, per) == [("Per", "late", 3)]


def test_one_who_is_knocked_out_watches_on_when_the_seat_that_they_held_is_taken_back(monkeypatch):
    world = paused(4)
    runner, ola, bjorn, away = world.machines
    knock_out(monkeypatch, runner, 2)
    away.command(HandOver())
    wait_in(world, 3, ola)
    assert runner.replica.viewpoint.active == {3}
    away.resume()
    world.run(8)
    assert finish(world, ola, bjorn, away, runner) == [("Åse", "bot", 2), ("Åse", "back", 4)]


def test_a_leave_that_comes_too_late_for_the_muster_does_not_keep_one_from_a_held_seat():
    world = paused(3)
    kari, ola, bjorn = world.machines
    ola.command(HandOver())
    kari.waits_in = 2
    pause_at(world, 2, "muster", kari)
    world.release()
    world.hold(lambda message, to: message.kind == "seal" and to is ola)
    reach(world, 2, "commit", kari)
    assert ola.command(LeaveTable()) is None
    world.release()
    world.run(until=lambda: ola.is_gone)
    ola.resume()
    world.run(8)
    assert finish(world, kari, ola, bjorn) == [("Ola", "bot", 2), ("Ola", "back", 3)]


def test_one_who_is_out_and_comes_again_late_says_where_they_are():
    world = paused(3)
    kari, ola, lost = world.machines
    lost.stop()
    for machine in kari, ola:
        machine.drop(lost)
    lost.boot()
    world.run(8)
    lost.peer.roster.own.request_seat()
    world.run(4)
    assert not (kari.command(Admit("sim", True)) or ola.command(Admit("sim", True)))
    wait_in(world, 2, ola)
    assert lost.member == 3 and kari.replica.whereabouts[3].addresses == lost.peer.claim.addresses


def test_one_whose_seat_is_held_gets_no_more_links_than_a_player():
    world = paused(3)
    kari, ola, _ = world.machines
    ola.command(HandOver())
    wait_in(world, 2, kari)
    for _ in range(5):
        kari.runner.attach(Call(world, kari, ola), ola.key, world.now)
    assert sum(each.key == ola.key for each in kari.peer.mesh.neighbours) == MAX_LINKS_PER_KEY
