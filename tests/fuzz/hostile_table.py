"""One honest peer against three members who sign whatever the fuzzer likes.

Random bytes never get past a signature, so here they choose among well-formed messages that cite real
hashes and ids in senseless ways. The moves that hold water are among the choices, to get deep.
"""

import random
from contextlib import suppress

from msgspec.structs import astuple

from p2p_selbu.client.commands import Answer
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.turns import Autoplay
from p2p_selbu.protocol.record import check_record, story, write_record
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.seat_signer import SeatSigner, bot_seed
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import vouch
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.frames import Have, Heartbeat, Want
from p2p_selbu.protocol.wire.messages import (
    ASIDE,
    STEP,
    Ballot,
    Closing,
    Done,
    Ground,
    Leave,
    Muster,
    Naming,
    Reply,
    Seal,
    Step,
    Vote,
    Whereabouts,
    read_entry,
    sign,
    table_named,
)
from p2p_selbu.protocol.wire.request import Request, read_request, sign_request
from p2p_selbu.store.journal.format import Journal, Owner, first_bytes, parse
from tests.fuzz.dice import Dice
from tests.logged_errors import raising_logged_errors
from tests.protocol.playing import extended, make_charter, seed_of
from tests.protocol.stage import plain_move

CHARTERS = (
    make_charter(4, version=1, max_cards=1),
    make_charter(4, version=2, max_cards=1, bidding="hook", forehead=True),
    extended(make_charter(4, version=3, max_cards=1, stake=50), list(map(seed_of, range(4)))),
)
HONEST, CHEATS = 0, (1, 2, 3)
SEATS = {member: SeatSigner(seed_of(member), member) for member in CHEATS}
CARDS = 4  # a deck of one card each keeps the shuffles cheap
_KINDS = ("cheated", "left", "voted", "walked", "bot")
_MOVES = 40


class _Wire:
    """Whatever the honest peer sends must be readable."""

    def __init__(self, charter):
        self._charter = charter

    def send(self, frame):
        if frame.startswith((STEP, ASIDE)):
            if (table := table_named(frame)) == self._charter.id:
                read_entry(frame, self._charter, table)
        elif frame.startswith(frames.KNOCK):
            read_request(frame)
        else:
            frames.decode(frame)

    def close(self):
        pass


def _peer(charter, disk):
    contents = parse(b"".join(disk))
    table = Replica(charter, contents.owner.seed, HONEST)
    peer = Peer(
        table, Journal(disk, contents), Autoplay(), lambda _: None, patience=1, votes_alone=True, now=0
    )
    list(peer.restore())
    return peer


class _HostileTable:
    def __init__(self, dice):
        self.dice = dice
        self.disk = [first_bytes(Owner(seed_of(HONEST), "Kari", None, 0))]
        self.charter = dice.pick(CHARTERS)
        self.peer = _peer(self.charter, self.disk)
        self.now = 0
        self.signed = []  # sent or not
        self._link = None

    @property
    def log(self):
        return self.peer.replica.log

    def seat(self, member):
        """A seat whose bot the honest peer runs is no longer ours, and what we sign for it is garbage."""
        roster = self.log.charter.roster
        if (owner := roster[member].owner) in CHEATS:
            return SeatSigner(bot_seed(seed_of(owner), member), member, SEATS[owner].signer)
        return SEATS[member]

    def run(self):
        dice = self.dice
        self.settle()
        self.play(6 if not dice.rarely() else dice.below(6))
        moves = (self.play, self.step, self.vote, self.ballot, self.back, self.aside, self.control, self.wait)
        moves += (self.muster,) * (self.charter.version > 1)
        for _ in range(_MOVES):
            if not dice.is_spent:
                dice.pick(moves)()

    def settle(self):
        for _ in range(200):
            if not self.peer.work(self.now):
                self.peer.rest(self.now)
                return
        raise AssertionError("the honest peer never rests")

    def deliver(self, frame):
        if self._link not in self.peer.mesh.neighbours:
            self._link = self.peer.mesh.attach(_Wire(self.charter), SEATS[1].signer.public, self.now)
        self.peer.receive(self._link, frame, self.now)
        self.settle()

    def send(self, entry):
        self.signed.append(entry)
        if not self.dice.rarely():
            self.deliver(entry.blob)

    def say(self, member, body):
        self.send(self.seat(member).sign_aside(self.log.table_id, body))

    def node(self):
        nodes = list(self.log.tree.nodes.values())
        return (
            self.dice.pick([self.peer.replica.viewpoint.tip, *nodes[::-1]])
            if self.dice.rarely()
            else nodes[-1]
        )

    def base(self):
        return (
            self.node() if self.dice.rarely() else self.dice.pick(self.log.tree.bases[::-1] or [self.node()])
        )

    def id(self):
        known = self.dice.pick([self.signed, self.log.entries]) or self.log.entries
        return bytes(32) if self.dice.rarely() else self.dice.pick(known[::-1]).id

    def members(self):
        if self.dice.rarely():
            return self.dice.some(lambda: self.dice.below(10), 4)
        mask = self.dice.below(16)
        return tuple(member for member in range(4) if mask >> member & 1)

    def play(self, count=None):
        """Honestly, and for the honest seat too."""
        table = self.peer.replica
        for _ in range(self.dice.below(32) if count is None else count):
            if request := self.peer.turns.request:
                self.peer.turns.decide(request, plain_move(request.view))
                self.settle()
            if view := table.questions().get(HONEST):
                self.peer.obey(Answer(plain_move(view)), self.now)
                self.settle()
            node = table.viewpoint.tip
            if owing := sorted(self.log.owing(node) - table.local):
                seat, position = self.seat(owing[0]), node.position
                with suppress(StopIteration):  # its commitment was junk, so it has no bid to reveal
                    body = seat.routine(position) or seat.chosen(position, plain_move(seat.view(position)))
                    self.deliver(seat.sign_step(position, body).blob)

    def step(self):
        dice, member, position = self.dice, self.dice.pick(CHEATS), self.node().position
        bodies = [each.message.body for each in self.log.entries if isinstance(each.message, Step)]
        body = dice.pick([pack(Seal()), *bodies[::-1]])
        body = dice.splice(body) if dice.rarely() else body
        self.send(
            sign(
                self.seat(member).signer, Step(position.table_id, position.step, position.hash, member, body)
            )
        )

    def request(self):
        signer = Signer(seed_of(self.dice.pick((*CHEATS, 4, 5))))
        request = Request(self.log.table_id, signer.public, "Kari", self.dice.below(3))
        if self.extends():
            via, seat = (self.dice.pick((None, 0, 1, 9)) for _ in range(2))
            request = Request(*astuple(request)[:4], *vouch(seed_of(5), signer.public), via, seat)
        return sign_request(signer, request)

    def extends(self):
        """Whether to use a field of version 3. At an older table that is an offence, and so is rare."""
        return bool(self.dice.below(2)) if self.charter.version >= 3 else self.dice.rarely()

    def muster(self):
        """Play on to the next one, wish for anything there, and see it through."""
        dice, table = self.dice, self.peer.replica
        for _ in range(32):
            if table.viewpoint.tip.position.phase != "muster":
                self.play(1)
        position = table.viewpoint.tip.position
        for member in sorted(set(position.owing) - table.local) if position.phase == "muster" else ():
            going = dice.pick(("stay", "stay", "retire", "bot", "friend"))
            body = Muster(
                going,
                SEATS[dice.pick(CHEATS)].signer.public,
                dice.some(self.request, 2),
                self.members(),
                self.extends(),
                self.extends(),
            )
            self.send(self.seat(member).sign_step(position, body))
        self.play(4)

    def vote(self):
        base = self.base()
        gone = self.members() if self.dice.rarely() else tuple(sorted(base.gone))
        vote = Vote(base.hash, self.node().hash, gone, self.members())
        if self.log.votes and self.dice.below(2):
            vote = self.dice.pick(list(self.log.votes)[::-1])
        for member in set(CHEATS).difference(vote.without, vote.gone):
            self.say(member, vote)

    def ground(self, member):
        dice, cast = self.dice, [cast for vote, cast in self.log.votes.items() if member in vote.without]
        if dice.rarely():
            return Ground(member, dice.pick(_KINDS), dice.some(self.id, 4))
        if member in self.log.proven:
            return self.log.proven[member].ground
        votes = tuple(entry.id for _, entry in sorted(dice.pick(cast).items())) if cast else ()
        return (
            Ground(member, "walked", (self.id(), *votes)) if dice.rarely() else Ground(member, "voted", votes)
        )

    def ballot(self):
        base, named = self.base(), {member for vote in self.log.votes for member in vote.without}
        out = self.members() if self.dice.below(2) else tuple(sorted(base.gone.union(named, self.log.proven)))
        grounds = tuple(self.ground(member) for member in out if member not in base.gone)
        backing = self.dice.some(self.id, 3) if self.dice.rarely() else ()
        for member in set(CHEATS).difference(out):
            self.say(member, Ballot(base.hash, out, grounds, backing))

    def back(self):
        """Sign somebody else's ballot."""
        if ballots := [entry.aside for entry in self.log.entries if isinstance(entry.aside, Ballot)]:
            self.say(self.dice.pick(CHEATS), self.dice.pick(ballots[::-1]))

    def aside(self):
        dice = self.dice
        makers = (
            Leave,
            lambda: Done(self.node().hash),
            lambda: Closing(dice.some(self.id, 4)),
            lambda: Closing(tuple(entry.id for entry in self.node().closing)),
            lambda: Reply(
                dice.below(3),
                SEATS[dice.pick(CHEATS)].signer.public,
                dice.pick(("stand-in", "admit", "finish", "play-on")),
            ),
            lambda: Naming(dice.below(3), dice.below(10)),
            lambda: Whereabouts(dice.below(3), dice.some(lambda: dice.take(4).decode("latin-1"), 2)),
        )
        self.say(dice.pick(CHEATS), dice.pick(makers)())

    def control(self):
        dice = self.dice
        makers = (
            lambda: frames.encode(Have(b"".join(dice.some(self.id, 4)))),
            lambda: frames.encode(Want(b"".join(dice.some(self.id, 4)))),
            lambda: frames.encode(
                Heartbeat(
                    self.members(), self.members(), ((dice.below(10), 2 ** dice.below(62)),), dice.below(9)
                )
            ),
            lambda: dice.pick(self.signed or self.log.entries).blob,
            lambda: dice.take(dice.below(8)),
            self.request,
        )
        self.deliver(dice.pick(makers)())

    def wait(self):
        """Long enough for the honest seat to miss people, and to vote."""
        for _ in range(self.dice.below(24)):
            self.now += 4
            self.settle()


@raising_logged_errors()
def play(data):
    """Run it inside `shortcuts(CARDS)`."""
    run = _HostileTable(Dice(data))
    run.run()
    table, log = run.peer.replica, run.log
    for each in (intake.log for intake in table.chain.followed):
        assert not any(map(each.has_cheated, each.local))
        assert not any(slot[0] in each.local for slot in each.contested)
    own = {entry.id for entry in table.chain.entries if entry.member == HONEST}
    assert own <= _peer(run.charter, run.disk).replica.chain.kept.keys()
    if final := table.final:
        assert story(check_record(write_record(log.tree, final))[1]) == story(final)
    return log


def samples():
    return [random.Random(seed).randbytes(200) for seed in range(20)]
