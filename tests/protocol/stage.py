"""One log and every member's secrets, so that a test can make anyone say anything."""

from msgspec.structs import replace

from p2p_selbu.protocol.intake import Intake
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.record import write_record
from p2p_selbu.protocol.seat_signer import SeatSigner
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.messages import Ballot, Ground, Leave, Vote
from tests.protocol.playing import extended, make_charter, seed_of


def plain_move(view):
    """A rule and not a random draw, so that a game is the same on every Python."""
    legal = view.ask.legal
    return legal[view.seat % len(legal)]


def club_record(club, seed, *, people=2, **rules):
    """The record of a club's game among people."""
    return Stage(people, seed=seed, club=club, **rules).record()


class Stage:
    def __init__(self, people=2, *, seed=0, is_extended=False, club=None, **options):
        self.charter = make_charter(people, seed=seed, **options)
        if is_extended:
            self.charter = extended(self.charter, [seed_of(member, seed) for member in range(people)])
        if club:
            made = self.charter
            self.charter = Charter.of(made.version, made.rules, made.roster, made.started + seed, club=club)
        self.seats = [SeatSigner(seed_of(member, seed), member) for member in range(people)]
        self.log = Log(self.charter)
        self.intake = Intake(self.log)
        self.base = self.log.tree.root
        self.choose = plain_move

    @property
    def tip(self):
        node = self.base
        while node.next:
            node = node.next
        return node

    @property
    def position(self):
        return self.tip.position

    @property
    def speaker(self):
        return min(self.log.owing(self.tip))

    def honest(self, member, position=None):
        """The body that the member owes."""
        seat, position = self.seats[member], position or self.position
        return seat.routine(position) or seat.chosen(position, self.choose(seat.view(position)))

    def signed(self, member, body=None, position=None, **changes):
        position = position or self.position
        body = replace(body or self.honest(member, position), **changes)
        return self.seats[member].sign_step(position, body)

    def send(self, entry):
        self.intake.receive(entry.blob)
        return entry

    def say(self, member, body=None, **changes):
        return self.send(self.signed(member, body, **changes))

    def aside(self, member, body):
        return self.send(self.seats[member].sign_aside(self.log.table_id, body))

    def play_until(self, is_there):
        while not is_there(self.position):
            self.say(self.speaker)
        return self

    def play_to(self, phase, *, sealed=0):
        return self.play_until(lambda position: position.phase == phase and position.sealed >= sealed)

    def at(self, phase, *, sealed=0):
        """The first such position on the line that was played."""
        line = (node.position for node in reversed(list(self.tip.lineage())))
        return next(position for position in line if position.phase == phase and position.sealed >= sealed)

    def cheated(self, *evidence):
        return Ground(evidence[0].member, "cheated", tuple(entry.id for entry in evidence))

    def left(self, member):
        return Ground(member, "left", (self.aside(member, Leave()).id,))

    def voted(self, *without):
        """Grounds against each of them, on the votes of all the rest."""
        vote = Vote(self._latest_base.hash, self.tip.hash, tuple(sorted(self.tip.gone)), without)
        ids = tuple(self.aside(voter, vote).id for voter in sorted(self.tip.members.difference(without)))
        return [Ground(member, "voted", ids) for member in without]

    def put_out(self, *grounds):
        base = self._latest_base
        out = base.gone.union(ground.member for ground in grounds)
        for member in sorted(base.members - out):
            self.aside(member, Ballot(base.hash, tuple(sorted(out)), grounds, ()))
        self.base = self.log.epochs[out]
        return self

    def record(self):
        self.play_to("over")
        return write_record(self.log.tree, self.tip)

    @property
    def _latest_base(self):
        return next(node for node in self.tip.lineage() if node.is_base)
