"""The promises of coming and going: who gets a seat, who can read a hand, and what a redeal costs.

What people want is taken from their commands, and what was agreed from the signed musters, never from
`protocol/roster`.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import combinations

from p2p_selbu.client.commands import Admit, Drop, HandOver, Retire
from p2p_selbu.client.notices import Going, Knocks, SeatHeld
from p2p_selbu.crypto.keys import DeckKey
from p2p_selbu.game.events import Deal
from p2p_selbu.protocol.seat_signer import bot_seed
from p2p_selbu.protocol.wire.request import read_request

SETTLE_SECONDS = 10  # after any trouble, until every link is up and every knock is heard again
KNOCK_SECONDS = 3


class RosterChecks:
    def __init__(self, checks):
        self._checks, self._world = checks, checks.world
        self._answers = defaultdict(set)  # by machine and subject
        self._went_along = set()  # machine, subject and yes, of each reply that a locked phone's seat signed
        self._wants_to_go = defaultdict(set)
        self._going = {}  # what each screen says, in this run
        self._promised = {}  # since when each screen has said that its person is dealt in next
        self._deals = defaultdict(set)  # by machine and round
        self._ends = defaultdict(dict)  # by table, the end that each machine went on from

    def on_boot(self, machine):
        self._going.pop(machine, None)
        self._promised.pop(machine, None)

    def before_command(self, machine, command):
        replica, knocks = machine.replica, machine.peer.roster.knocks.newcomers
        subjects = {knock.name: knock.request.subject for knock in knocks}
        match command:
            case Admit():
                self._answers[machine, subjects.get(command.name)].add(command.yes)
            case HandOver(to=str(name)):
                self._answers[machine, subjects.get(name)].add(True)
                self._wants_to_go[machine].add("friend")
            case HandOver() | Retire():
                self._wants_to_go[machine].add("retire" if command == Retire() else "bot")
            case Drop() if command.seat < len(seating := replica.viewpoint.tip.position.seating):
                person = replica.charter.person(seating[command.seat])
                self._answers[machine, replica.charter.roster[person].key].add(command.stand_in)

    def on_notice(self, machine, notice):
        match notice:
            case Going():
                self._going[machine] = None if notice.is_put_off else notice.how
            case SeatHeld() | Knocks():
                held, knocks = machine.last(SeatHeld), machine.last(Knocks)
                is_admitted = knocks and any(each.is_ours and not each.waiting_for for each in knocks.open)
                if is_admitted or (held and held.is_asked_for):
                    self._promised.setdefault(machine, self._world.now)
                else:
                    self._promised.pop(machine, None)
            case Deal():
                _check_told_cards(machine, notice)

    def after_turn(self, machine):
        for intake in machine.replica.chain.followed[1:]:
            root = intake.log.tree.root
            ends = self._ends[root.founded_by.position.table_id]
            if machine not in ends:
                ends[machine] = root.founded_by
                self._world.note_trouble()
                self._check_change(root.founded_by, root)
                _check_one_chain(ends)

    def on_exit(self, machine):
        position = machine.replica.viewpoint.base.position
        if machine.is_deleted and not (machine.final or machine.replica.has_left or machine.called_off):
            assert not machine.replica.viewpoint.active, "a seat's journal was deleted"
            held = (key for member, key in position.held.items() if member in position.members)
            assert machine.key not in held, "the journal of a seat that a bot holds was deleted"

    def on_reply(self, machine, reply):
        is_yes = reply.answer in ("admit", "stand-in", "finish")
        if is_yes and machine.autoplay.is_away and True not in self._answers[machine, reply.subject]:
            self._went_along.add((machine, reply.subject, reply.answer))
            assert self.said_by_people(reply.subject, reply.answer), f"{machine} goes along with nobody"
            assert False not in self._answers[machine, reply.subject], "a no was overruled"

    def said_by_people(self, subject, yes):
        """The members who have signed this yes, less the seats that only went along with others."""
        return {
            each.member
            for each in self._checks.signed
            if each.kind == "reply"
            and (each.body.subject, each.body.answer) == (subject, yes)
            and (each.author, subject, yes) not in self._went_along
        }

    def was_away(self, machine, subject, yes):
        return machine.autoplay.is_away or (machine, subject, yes) in self._went_along

    def on_muster(self, machine, muster, position):
        """An honest seat says what its person wants, and no more."""
        assert muster.going in {"stay", *self._wants_to_go[machine]}, "a seat goes against its person's will"
        assert muster.going == (self._going.get(machine) or "stay"), "the muster is not what the screen says"
        requests = [read_request(frame) for frame in muster.requests]
        for request in requests:
            if request.key not in position.held.values():
                self._check_yes(machine, request.subject, "admit")
                if request.seat is not None and True not in self._answers[machine, request.subject]:
                    self._checks.finish.check_goes_along(machine, position, request.subject, "admit")
        for person in muster.stand_ins:
            self._check_yes(machine, position.charter.roster[person].key, "stand-in")
            assert not machine.replica.log.has_cheated(person), "a cheat is stood in for"
        world = self._world
        if world.is_calm(SETTLE_SECONDS) and world.honest == world.machines:
            knocked_out = {key for member, key in position.held.items() if member not in position.members}
            for other, since in self._promised.items():
                is_here = (
                    other.peer and other.replica.log.table_id == position.table_id and not other.is_playing
                )
                if is_here and world.now - since > KNOCK_SECONDS and other.key not in knocked_out:
                    assert other.key in {each.key for each in requests}, f"{other} is kept from its seat"

    def on_shares(self, machine, node):
        self._check_deck_keys(node.position)
        earlier = self._deals[machine, node.position.sealed]
        for other in earlier - {node}:
            if other.hash != node.hash:
                _check_redeal(other, node)
        earlier.add(node)

    def forget_deals(self, machine):
        self._deals = defaultdict(set, {key: at for key, at in self._deals.items() if key[0] is not machine})

    def _check_yes(self, machine, subject, yes):
        """The person's own, or someone else's where a bot plays for the person or the person is out."""
        if True in self._answers[machine, subject]:
            return
        goes_along = (
            self.was_away(machine, subject, yes)
            or machine.autoplay.is_auto
            or machine.member not in machine.replica.viewpoint.remaining
        )
        assert goes_along and self.said_by_people(subject, yes), (
            f"{machine} says {yes} without its person's yes"
        )
        own = (each for each in self._checks.signed if each.kind == "reply" and each.author is machine)
        if yes == "admit" and machine.member in machine.replica.viewpoint.remaining:
            answers = {each.body.answer for each in own if each.body.subject == subject}
            assert all((machine, subject, each) in self._went_along for each in answers), "a no was overruled"

    def _check_change(self, end, root):
        mustered = next(node for node in end.lineage() if node.parent.position.phase == "muster")
        assert mustered.parent.is_base, "the roster changed in the middle of a round"
        musters = {entry.member: self._checks.read(entry.blob).body for entry in mustered.closing}
        requests = [[*map(read_request, each.requests)] for each in musters.values()]
        asking = [{request.key for request in each} for each in requests]
        for_any_seat = [{request.key for request in each if request.seat is None} for each in requests]
        old, new = _holders(end), _holders(root)
        assert len(set(new.values())) == len(new) and bytes(32) not in new.values(), "a seat has no holder"
        for member, key in new.items():
            if key == old.get(member):
                continue
            if member not in old and member < len(end.position.seating) and key != _last_holder(end, member):
                self._checks.finish.check_take_over(end, member, key, musters)
                continue
            if member not in old and key == _last_holder(end, member):
                assert any(key in each for each in asking), "a seat went back to one who never asked"
                continue
            assert all(key in each for each in for_any_seat), "a seat was given without everyone's yes"
            if member < len(end.position.seating):
                assert member in old and musters[member].friend == key, "a seat was taken from its holder"
        for member in old:
            if new.get(member) != old[member]:
                assert musters[member].going != "stay", "a seat was taken from its holder"
        charter, game = end.position.charter, end.position.game
        for member in (root.members - end.members).intersection(range(len(charter.roster))):
            why = game.why_out(end.position.seat(member)).why
            assert why != "knockout", "a seat came back from a knockout"
            if member not in end.position.held:
                assert why == "voted", "a seat that was not voted out came back"
                assert all(charter.person(member) in each.stand_ins for each in musters.values()), (
                    "a bot stands in without everyone's yes"
                )
        totals, seats = root.position.game.totals, root.position.game.seats
        lowest = min((totals[seat] for seat in seats if seat < len(game.totals)), default=0)
        assert totals == (*game.totals, *[lowest] * (len(totals) - len(game.totals))), "a total changed"

    def _check_deck_keys(self, position):
        """Only the program that runs a seat now can open its cards, and a person has their lasting key."""
        for member in position.members:
            runner = self._checks.machine_of(member, position.charter)
            if runner and runner.cheat is None:
                is_bot, shown = (
                    position.charter.person(member) != member,
                    position.charter.roster[member].player,
                )
                if position.charter.abilities.shares_evening and not is_bot:
                    assert shown == runner.owner.player, "a person sits under another's lasting key"
                expected = _deck_key(bot_seed(runner.seed, member) if is_bot else runner.seed)
                assert position.deck_keys[member].encoded == expected, "an earlier holder can read a hand"


@lru_cache(64)
def _deck_key(seed):
    return DeckKey(seed).public.encoded


def _holders(node):
    """The key of each person who is in."""
    charter = node.position.charter
    return {member: charter.roster[member].key for member in node.members & charter.everyone}


def _last_holder(end, member):
    rosters = (node.position.charter.roster for node in reversed(end.history()))
    return next((each[member].key for each in rosters if each[member:] and each[member].owner is None), None)


def _check_one_chain(ends):
    for (one, ours), (other, theirs) in combinations(ends.items(), 2):
        if _runs_a_seat(one, theirs) and _runs_a_seat(other, ours):
            assert ours.hash == theirs.hash, f"{one} and {other} stayed together and went to two tables"


def _runs_a_seat(machine, node):
    return machine.member_at(node) in node.position.charter.people(node.members)


def _check_told_cards(machine, deal):
    """A screen is told the cards that its person was dealt or shown, and none of another holder's."""
    line = (machine.replica.final or machine.replica.viewpoint.tip).history()
    node = next(node for node in line if node.position.hands and node.position.sealed + 1 == deal.round)
    seat = node.position.seat(machine.member_at(node)) if machine.is_in(node) else None
    seen = [each for each, card in enumerate(deal.foreheads) if card]
    if node.position.is_forehead:
        others = sorted(set(deal.seats) - {seat}) if seat is not None else []
        assert not deal.hand and seen == others, "a screen is not told just the others' foreheads"
    else:
        assert not seen and len(deal.hand or ()) == deal.cards * (seat is not None), (
            "a screen is not told just its own hand"
        )


def _check_redeal(earlier, node):
    """Some seat has gone for good since the earlier deal, and whoever stays in without its bot pays.

    A person who is knocked out has nothing left to lose, and can so give an accomplice one redeal.
    """
    known, position = {each.hash for each in earlier.history()}, node.position
    epochs = [each for each in node.history() if each.is_epoch and each.hash not in known]
    assert epochs, "a round was dealt again for nothing"
    for epoch in (each for each in epochs if each.position.sealed == position.sealed):
        owners = epoch.position.charter.people(epoch.gone - epoch.parent.gone) & epoch.members
        assert position.charter.version == 1 or {*map(position.seat, owners)} <= {*position.game.charged}, (
            "a bot's owner bought a redeal for nothing"
        )
