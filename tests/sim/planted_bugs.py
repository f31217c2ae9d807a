"""Bugs that the simulator must find, each with its complaint and the kind of game that shows it soonest."""

import math
from dataclasses import replace
from unittest.mock import patch

from p2p_selbu.crypto import forehead
from p2p_selbu.crypto.deck import Ciphertext
from p2p_selbu.crypto.group import G
from p2p_selbu.game import engine
from p2p_selbu.game.cards import DECK
from p2p_selbu.game.view import View
from p2p_selbu.peer import log_sync, mesh, peer
from p2p_selbu.peer.log_sync import LogSync
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.peer.roster import knocks, people
from p2p_selbu.peer.roster.admission import Admission
from p2p_selbu.protocol import recovery, referee, roster, steps, tree
from p2p_selbu.protocol.intake import Intake
from p2p_selbu.protocol.pending import PendingEntries
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.seat_signer import SeatSigner
from p2p_selbu.protocol.wire.messages import read_entry, read_message
from p2p_selbu.store.journal.format import Journal
from tests.sim import machine
from tests.sim.cheating import cheats
from tests.sim.invariants import progress_checks
from tests.sim.invariants.checks import Checks
from tests.sim.random_game import PATIENT


def never_syncs(monkeypatch):
    monkeypatch.setattr(Journal, "sync", lambda self: None)


def forgets_its_last_words(monkeypatch):
    def parse(data, real=machine.parse):
        contents = real(data)
        del contents.blobs[-3:]
        return contents

    monkeypatch.setattr(machine, "parse", parse)
    monkeypatch.setattr(Mesh, "is_caught_up", True)
    monkeypatch.setattr(Checks, "after_restart", lambda self, machine: None)  # which would notice first


def reveals_early(monkeypatch):
    def close(position, ids, said, real=steps.close):
        after, events = real(position, ids, said)
        return (replace(after, owing=after.owing[:1]) if after.phase == "commit" else after), events

    monkeypatch.setattr(steps, "close", close)


def reuses_its_lot(monkeypatch):
    monkeypatch.setattr(SeatSigner, "_secret", lambda self, purpose, context: self._seed)


def blames_a_bid_of_two(monkeypatch):
    def judge(position, step, real=referee.judge):
        if (said := real(position, step)).number == 2:
            raise referee.Cheat("illegal-bid")
        return said

    monkeypatch.setattr(referee, "judge", judge)


def never_fetches(monkeypatch):
    monkeypatch.setattr(LogSync, "fetch", lambda self, now: None)
    monkeypatch.setattr(progress_checks, "ARRIVAL_SECONDS", math.inf)  # which would notice first


def goes_on_from_the_first_round(monkeypatch):
    monkeypatch.setattr(
        tree, "latest_base", lambda ballots: next(n for n in [*ballots[0].base.lineage()][::-1] if n.is_base)
    )


def follows_any_minority(monkeypatch):
    def put_out(log, base, out, active):
        return next((each for each in log.tree.bases if active <= each.gone), None)

    monkeypatch.setattr(recovery, "_put_out", put_out)


def takes_an_id_for_a_position(monkeypatch):
    monkeypatch.setattr(
        Intake, "knows", lambda self, need: need.hash in self.log.tree.nodes or bool(self.find(need.hash))
    )


def applies_limits_to_its_journal(monkeypatch):
    def restore(self, blob, real=Intake.restore, *, is_sound):
        if self._is_within_limits(read_entry(blob, self.log.charter, self.log.table_id)):
            real(self, blob)

    monkeypatch.setattr(Intake, "restore", restore)


def ignores_the_age_of_votes(monkeypatch):
    monkeypatch.setattr(recovery, "_is_fresh", lambda log, member, age: True)


def checks_proofs_for_nothing(monkeypatch):
    monkeypatch.setattr(Intake, "_judge", lambda self, step, payer: self.log.tree.verdict(step))


def keeps_every_entry_pending(monkeypatch):
    def add(self, *args, real=PendingEntries.add):
        with patch("p2p_selbu.protocol.pending.MAX_PENDING", math.inf):
            real(self, *args)

    monkeypatch.setattr(PendingEntries, "add", add)


def keeps_everything(monkeypatch):
    monkeypatch.setattr(Intake, "_is_within_limits", lambda self, entry: True)


QUIET = {
    "people": 3,
    "bots": 0,
    "spectators": 0,
    "max_cards": 1,
    "rounds": None,
    "has_full_deck": False,
    "has_knockouts": False,
    "patience": PATIENT,
    "faults": (),
    "races": 0,
    "idle_votes": 0,
    "scripted": (),
    "unscripted": 0,
    "changes": (),
    "change_faults": (),
    "private_games": 0,
    "takeovers": (),
    "takeover_faults": (),
}


def shows_in_the_clear(monkeypatch):
    monkeypatch.setattr(
        forehead, "_encrypt", lambda point, _, viewers: [Ciphertext(G, point) for _ in viewers]
    )


def opens_foreheads_before_the_bids(monkeypatch):
    real = steps._next_phase
    monkeypatch.setattr(
        steps, "_next_phase", lambda at, closed: ("open", None) if closed == "show" else real(at, closed)
    )


def tells_a_seat_its_own_forehead(monkeypatch):
    real = SeatSigner.foreheads
    monkeypatch.setattr(
        SeatSigner, "foreheads", lambda seat, at: tuple(card or DECK[0] for card in real(seat, at))
    )


def recalls_another_verdict(monkeypatch):
    real = referee.recall
    monkeypatch.setattr(
        referee, "recall", lambda at, step: referee.Said(number=1) if at.phase == "seal" else real(at, step)
    )


def has_no_seal_after_a_muster(monkeypatch):
    def close(position, ids, said, real=steps.close):
        after, events = real(position, ids, said)
        return (replace(after, phase="over", owing=(), is_base=True) if after.change else after), events

    monkeypatch.setattr(steps, "close", close)


def admits_on_any_muster(monkeypatch):
    def change(position, said, real=roster.change):
        union = tuple(request for each in said.values() for request in each.requests)
        return real(position, {member: replace(each, requests=union) for member, each in said.items()})

    monkeypatch.setattr(roster, "change", change)


def finishes_on_any_muster(monkeypatch):
    def close(position, ids, said, real=steps.close):
        first = next((each for each in said.values() if each.muster and each.muster.finish), None)
        return real(position, ids, dict.fromkeys(said, first) if first else said)

    monkeypatch.setattr(steps, "close", close)


def goes_along_with_anyone(monkeypatch):
    monkeypatch.setattr(people, "are_most", lambda agreed, replica: bool(agreed))


def says_yes_for_its_person(monkeypatch):
    monkeypatch.setattr(Admission, "_agrees", lambda self, subject, yes: True)


def never_takes_anyone_back(monkeypatch):
    def requests(self, real=Admission.requests):
        held = self._replica.viewpoint.base.position.held.values()
        return tuple(frame for frame in real(self) if not any(key in frame for key in held))

    monkeypatch.setattr(Admission, "requests", requests)


def tells_a_friend_the_old_hands(monkeypatch):
    def view_at(self, position, real=Replica.view_at):
        view = real(self, position)
        return view or (self.me in position.hands and View(position.game, self.me, DECK[:1]))

    monkeypatch.setattr(Replica, "view_at", view_at)


def charges_nothing_for_a_redeal(monkeypatch):
    monkeypatch.setattr(engine, "charge", lambda game, outs: [])


def takes_every_knock(monkeypatch):
    monkeypatch.setattr(knocks, "MAX_KNOCKS", 1000)


def strikes_out_a_stood_in_seat(monkeypatch):
    def leave(self, person, real=roster._NextRoster.leave, *, to_bot):
        real(self, person, to_bot=to_bot)
        if person not in self._position.members:
            self._members.discard(person)

    monkeypatch.setattr(roster._NextRoster, "leave", leave)


def waits_for_a_slow_server(monkeypatch):
    monkeypatch.setattr(log_sync, "WANT_SECONDS", math.inf)


def keeps_any_reported_age(monkeypatch):
    def take(self, neighbour, frame, now, real=Mesh._take):
        with patch.object(mesh, "UNREACHABLE_SECONDS", math.inf):
            return real(self, neighbour, frame, now)

    monkeypatch.setattr(Mesh, "_take", take)


def catches_up_without_end(monkeypatch):
    monkeypatch.setattr(peer, "MAX_CATCH_UP_SECONDS", math.inf)


def takes_a_list_for_a_flood(monkeypatch):
    monkeypatch.setattr(mesh, "list_cost", lambda ids: 100)


def drops_a_step_that_it_was_sent(monkeypatch):
    def receive(self, blob, real=Intake.receive):
        step = getattr(read_message(blob), "step", None)
        return "ignored" if step == 4 and 0 in self.log.local else real(self, blob)

    monkeypatch.setattr(Intake, "receive", receive)


def game(**changes):
    return QUIET | changes


def cheating(unscripted=1, *, people=3, rounds=None, idle_votes=0, **habits):
    habits = {"kinds": ("ballot",), "wildness": 0, "quiet": 0.2, "withholds": 0, "floods": ()} | habits
    return game(
        people=people, unscripted=unscripted, rounds=rounds, idle_votes=idle_votes, patience=3, habits=habits
    )


def changing(*changes, plan=QUIET):
    return plan | {"version": 2, "rounds": 4, "changes": changes}


def agreeing(*agreements):
    return changing("watcher") | {"version": 3, "rounds": 7, "agreements": agreements}


def lying(*kinds, **habits):
    habits = {"moves": 0, "lies": 0, "doubles": 0, "delays": 0} | habits
    return changing("watcher", plan=cheating(kinds=kinds, **habits))


def taking_over(seconds, *faults, people=3, **manner):
    plan = {"takeovers": (seconds,), "takeover_faults": faults, "manner": manner}
    return cheating(people=people, moves=0) | plan


ONE_AT_A_TIME = {
    "batch": 1,
    "false_ids": 0,
    "lists_at_once": True,
    "lists_when_asked": True,
    "list_gap": math.inf,
    "withholds": 0,
    "control_kinds": ("Heartbeat",),
}
FOREHEADS = game(people=3, version=2, rules={"forehead": True})
PLANTED = [
    (
        strikes_out_a_stood_in_seat,
        "reported an error",
        cheating(2, moves=0) | {"version": 2, "bots": 2, "private_games": 2},
    ),
    (
        waits_for_a_slow_server,
        "did not reach",
        taking_over(20, **ONE_AT_A_TIME, serve_delay=1.5),
    ),
    (
        keeps_any_reported_age,
        "a frame that costs the link",
        taking_over(20, "vanish", "blackout", people=4, control_gap=0.7, control_kinds=("Heartbeat",)),
    ),
    (
        catches_up_without_end,
        "still catching up",
        taking_over(
            45, "crash", people=2, false_ids=100, push_gap=2, serve_delay=math.inf, control_gap=math.inf
        ),
    ),
    (takes_a_list_for_a_flood, "closed its link", game()),
    (drops_a_step_that_it_was_sent, "kept from fetching", game(patience=3)),
    (has_no_seal_after_a_muster, "went to two tables", game(version=2, scripted=(cheats.TwoMusters,))),
    (admits_on_any_muster, "without everyone's yes", lying(lies=1)),
    (finishes_on_any_muster, "where every muster said so", agreeing("finish_in_doubt")),
    (goes_along_with_anyone, "or most people's", agreeing("finish", "take_over")),
    (says_yes_for_its_person, "without its person's yes", lying("knock", moves=12)),
    (never_takes_anyone_back, "kept from its seat", changing("bot") | {"rounds": 9}),
    (tells_a_friend_the_old_hands, "just its own hand", changing("friend")),
    (
        charges_nothing_for_a_redeal,
        "bought a redeal",
        changing("watcher", plan=game(bots=1, scripted=(cheats.BotLeaves,) * 2)),
    ),
    (takes_every_knock, "strangers knock at once", lying("knock", floods=(15,) * 3)),
    (shows_in_the_clear, "opened at the deal", FOREHEADS),
    (opens_foreheads_before_the_bids, "opened before all had bid", FOREHEADS),
    (tells_a_seat_its_own_forehead, "just the others' foreheads", FOREHEADS),
    (recalls_another_verdict, "other verdicts", game()),
    (never_syncs, "before it was on disk", game()),
    (forgets_its_last_words, "signed two things", game(people=2, max_cards=2, faults=("crash",) * 12)),
    (reveals_early, "opened before all were locked", game()),
    (reuses_its_lot, "lot was used twice", game()),
    (blames_a_bid_of_two, "is blamed", game(max_cards=2)),
    (never_fetches, "a sound game was lost", game(people=2, faults=("crash",) * 6)),
    (goes_on_from_the_first_round, "undone", game(rounds=5, faults=("leave",))),
    (follows_any_minority, "gave up its seat", game(scripted=(cheats.Usurper,))),
    (
        takes_an_id_for_a_position,
        "did not return",
        cheating(kinds=("vote", "ballot"), wildness=0.5, moves=40),
    ),
    (
        applies_limits_to_its_journal,
        "another log",
        cheating(2, people=4, moves=40, floods=(15,), grounds=("cheated",)),
    ),
    (
        ignores_the_age_of_votes,
        "stale votes",
        cheating(rounds=7, idle_votes=3, grounds=("voted",), quiet=0.7),
    ),
    (
        checks_proofs_for_nothing,
        "proof checks",
        cheating(2, grounds=("cheated",), moves=0, floods=(120,) * 2),
    ),
    (keeps_every_entry_pending, "are pending", cheating(kinds=("note",), moves=0, floods=(100,))),
    (keeps_everything, "are kept", cheating(kinds=("note",), moves=0, floods=(100,))),
]
