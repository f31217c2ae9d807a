"""Makes well-formed messages at random, from whatever the cheats know.

Bytes drawn blindly would fail the first check that they meet. So each message starts out as nearly sound as
the known entries allow, and may then have some of its fields replaced by any value of the same type.
Nothing here knows what a peer does with a message.
"""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.game.events import Out
from p2p_selbu.protocol import steps
from p2p_selbu.protocol.ballots import electorate
from p2p_selbu.protocol.node import Unfounded
from p2p_selbu.protocol.wire.codec import Garbled, pack, unpack
from p2p_selbu.protocol.wire.messages import (
    Aside,
    Ballot,
    Closing,
    Commit,
    Done,
    Ground,
    Leave,
    Naming,
    OpenBid,
    Seal,
    Shuffle,
    Step,
    StepBody,
    Vote,
    Whereabouts,
    read_entry,
    sign,
)

KINDS = ("step", "play", "vote", "second", "ballot", "join", "closing", "done", "leave", "note", "repeat")
ROSTER_KINDS = ("muster", "reply")
GROUNDS = ("voted", "outvoted", "cheated", "left", "walked")
DEEPEST = 3  # how far a new message may cite other new ones


class Generator:
    """For one table."""

    def __init__(self, known, keys, noise, *, wildness, grounds):
        """`wildness` is the chance that a message is altered."""
        self.known, self.keys, self.noise = known, keys, noise
        self.wildness, self.grounds = wildness, grounds
        self.charter = known.tree.root.position.charter
        self.table_id = known.tree.root.hash
        self.seats = keys.seats(self.charter)
        self._routines = {}

    def make(self, kind, rng):
        """Entries, each after those that it cites. Equal `rng`s give ones that differ only in noise."""
        self.rng, self._made, self._depth = rng, [], 0
        if self.seats:
            getattr(self, kind)()
        return self._made

    # Each kind of message.

    def step(self, member=None):
        """What a member owes at some position, or another thing that it could say there."""
        member = self._member() if member is None else member
        nodes = list(self.known.tree.nodes.values())
        owed = [node for node in nodes if member in node.position.owing]
        with_freedom = [node for node in owed if node.position.phase in ("shuffle", "commit", "bid")]
        node = self._recent(self.rng.choices([with_freedom, owed, nodes], [5, 4, 1])[0]) or nodes[0]
        body = self._step_body(node.position, self.seats[member])
        if isinstance(body, Shuffle | Commit) and self.rng.random() < 0.7:
            free = "lot_commitment" if isinstance(body, Shuffle) else "bid_commitment"
            body = replace(body, **{free: self.noise.randbytes(32)})
        elif self.rng.random() < 0.3:
            body = self._altered(body)
        step = Step(self.table_id, node.position.step, node.hash, member, pack(body))
        return self._sign(self._perhaps_altered(step, "step", "prev", "body"))

    def muster(self):
        """A muster at any base, and the seals, keys and `done`s that would follow from the newest ones."""
        tree = self.known.tree
        for phase in "muster", "seal", "key":
            nodes = [each for each in tree.nodes.values() if each.position.phase == phase]
            node = self._recent([each for each in nodes if phase != "seal" or each.position.change])
            for member in self._authors(node.position.owing) if node and self.rng.random() < 0.7 else ():
                body = self._perhaps_altered(self._step_body(node.position, self.seats[member]))
                self._sign(Step(self.table_id, node.position.step, node.hash, member, pack(body)))
        if tree.ends:
            self.done()

    def reply(self):
        self._aside(self._member(), self.keys.reply(self.rng, self._base().position))

    def play(self):
        """Go on with a game in which only cheats are left, and say `done` if it ends."""
        tree = self.known.tree
        node = self._recent([each for each in tree.nodes.values() if each.members <= self.seats.keys()])
        if node is None:
            self.ballot()
            return
        with suppress(Unfounded):
            for _ in range(self.rng.choice([5, 20, 60])):
                seats = [self.seats[member] for member in node.position.owing]
                said = [each.sign_step(node.position, self._step_body(node.position, each)) for each in seats]
                self._made += said
                for entry in said:
                    self.known.learn(entry)
                node = tree.close(said)
        if node.position.phase == "over":
            self.done()

    def vote(self):
        base = self._base()
        vote = self._new_vote(base, base.gone, self._some(base.members))
        return [self._aside(member, vote) for member in self._authors(base.members - set(vote.without))]

    def filler(self):
        """What is sound and changes nothing: a vote about a step that never was, or else a note."""
        member, tree = self._member(), self.known.tree
        base = next((each for each in reversed(tree.bases) if {member} < each.members), None)
        if base is None:
            return self.note()
        without = self._some(base.members - {member})
        vote = Vote(base.hash, self.noise.randbytes(32), tuple(sorted(base.gone)), tuple(without))
        return self._sign(Aside(self.table_id, member, vote))

    def second(self):
        """Cast a vote that somebody else has cast."""
        if vote := self._recent(list(self.known.votes)):
            for member in self._authors(self.seats.keys() - vote.without):
                self._aside(member, vote)

    def ballot(self):
        """On whatever grounds can be had, at any base."""
        base, author, grounds = self._base(), self._member(), {}
        for _ in range(self.rng.choice([1, 1, 2, 4])):
            out = base.gone.union(grounds)
            for ground in getattr(self, f"_{self.rng.choice(self.grounds)}")(base, out, author):
                if ground.member not in out | {author}:
                    grounds[ground.member] = ground
        if self.rng.random() < 0.7:
            for bot in sorted(self.charter.run_by(grounds) - base.gone):
                grounds.setdefault(bot, Ground(bot, "bot", ()))
        out = base.gone.union(grounds)
        listed = tuple(grounds[member] for member in sorted(grounds))
        body = Ballot(base.hash, tuple(sorted(out)), listed, self._backing())
        return self._sign_ballots(body, base.members - out)

    def join(self):
        """Sign a ballot like one that has been seen."""
        if seen := self._recent(self.known.by_kind[Ballot]):
            base = self.rng.choice([seen.aside.base, self._base().hash])
            body = replace(seen.aside, base=base, backing=self._backing())
            self._sign_ballots(body, self.seats.keys() - body.out)

    def closing(self):
        """Of a known position, perhaps with other entries in the cheats' places."""
        nodes = list(self.known.tree.nodes.values())
        epochs = [node for node in nodes if node.is_epoch]
        entries = list(self._recent(self.rng.choice([nodes, epochs or nodes])).closing)
        for at, entry in enumerate(entries):
            if entry.member in self.seats and self.rng.random() < 0.5:
                entries[at] = self._twin(entry)
        self._aside(self._member(), Closing(tuple(entry.id for entry in entries)))

    def done(self):
        ends = [node for node in self.known.tree.bases if node.position.phase == "over"]
        final = self._recent(ends).hash if ends else self._foreseen()
        for member in self._authors(self.seats):
            self._aside(member, Done(final))

    def leave(self):
        self._aside(self._member(), Leave())

    def note(self):
        number = self.noise.randrange(1000)
        body = self.rng.choice(
            [Whereabouts(number, ("127.0.0.1:1",)), Naming(number, self.rng.randrange(10))]
        )
        self._aside(self._member(), body)

    def repeat(self):
        """Anybody's old entry once more, or the same words from a cheat."""
        if not (entry := self.rng.choice(list(self.known.entries.values()) or [None])):
            return
        if self.rng.random() < 0.5:
            self._made.append(entry)
        else:
            self._sign(replace(entry.message, member=self._member()))

    # Each kind of ground, given the ballot's base, who is out so far, and its author.

    def _voted(self, base, out, author):
        """A vote that has been seen, and lacks only the cheats."""
        usable = [
            (vote, voters)
            for vote, cast in self.known.votes.items()
            if (voters := self._voters(vote))
            and voters <= cast.keys() | self.seats.keys()
            and not out.issuperset(vote.without)
        ]
        return self._carry(*self.rng.choice(usable)) if usable else []

    def _outvoted(self, base, out, author):
        """A vote that the cheats can carry alone."""
        at = self.rng.choice([base, self._base()])
        vote = self._new_vote(at, out | at.gone, at.members.difference(self.seats))
        return self._carry(vote, self._voters(vote))

    def _cheated(self, base, out, author):
        if self.rng.random() < 0.2:
            first = self._recent(self.known.by_kind[self.rng.choice([Step, Ballot])])
        else:
            first = self.step(self._accomplice(author))
        if first is None:
            return []
        pair = first.member in self.seats and self.rng.random() < 0.3
        return [Ground(first.member, "cheated", (first.id, self._twin(first).id) if pair else (first.id,))]

    def _left(self, base, out, author):
        leave = self._recent(self.known.by_kind[Leave]) or self._aside(self._accomplice(author), Leave())
        return [Ground(leave.member, "left", (leave.id,))]

    def _walked(self, base, out, author):
        walks = [
            Ground(entry.member, "walked", (entry.id, *ground.exhibits[:10]))
            for entry in self.known.by_kind[Ballot]
            for ground in entry.aside.grounds
            if ground.kind == "voted"
        ]
        return [self.rng.choice(walks)] if walks else []

    def _carry(self, vote, voters):
        cast = self.known.votes.get(vote, {})
        ids = tuple((cast.get(voter) or self._aside(voter, vote)).id for voter in sorted(voters))
        return [Ground(member, "voted", ids) for member in vote.without]

    def _voters(self, vote):
        with suppress(KeyError, Unfounded):
            return electorate(vote, self.known.tree.nodes[vote.base])
        return frozenset()

    # Parts of messages.

    def _new_vote(self, base, gone, without):
        stalled = self.rng.choice([None, self._any_hash(), self.noise.randbytes(32)])
        return Vote(base.hash, stalled, tuple(sorted(gone)), tuple(sorted(set(without) - gone)))

    def _backing(self):
        seen = self.known.by_kind[Ballot]
        cited = self.rng.sample(seen, min(len(seen), self.rng.choice([0, 0, 2, 6])))
        if self._depth < DEEPEST and self.rng.random() < 0.25:
            self._depth += 1
            cited += self.ballot()
        return tuple(sorted({entry.id for entry in cited}))

    def _step_body(self, position, seat):
        if position.phase == "bid" and seat.member in position.hands and self.rng.random() < 0.3:
            # Whoever's turn it is, and whatever the hook forbids.
            return OpenBid(
                self.rng.randint(0, len(position.hands[seat.member])), position.hand_digest(seat.member)
            )
        if seat.member not in position.owing:
            return Seal()
        if position.phase == "muster":
            return self.keys.muster(self.rng, position)
        return self.sound_body(position, seat, self.rng)

    def sound_body(self, position, seat, rng):
        """What the seat owes at this position."""
        if position.phase in ("commit", "bid", "adjust", "play"):
            return seat.chosen(position, rng.choice(seat.view(position).ask.legal))
        if (key := (seat.member, position.hash)) not in self._routines:
            said = self.known.sound[key]
            try:
                self._routines[key] = (
                    unpack(said[0].message.body, StepBody) if said else seat.routine(position)
                )
            except StopIteration:  # it has committed to noise, and has no bid to show
                self._routines[key] = Seal()
        return self._routines[key]

    def _twin(self, entry):
        """Another entry for the same slot."""
        if entry.aside:
            return self._aside(entry.member, replace(entry.aside, backing=self._backing()))
        try:
            body = pack(self._altered(unpack(entry.message.body, StepBody)))
        except Garbled:
            body = self.noise.randbytes(8)
        return self._sign(replace(entry.message, body=body))

    def _member(self):
        return self.rng.choice(sorted(self.seats))

    def _accomplice(self, author):
        return self.rng.choice(sorted(self.seats.keys() - {author}) or [author])

    def _authors(self, among):
        ours = sorted(self.seats.keys() & set(among))
        return (ours if self.rng.random() < 0.7 else self._some(ours)) or [self._member()]

    def _some(self, members):
        return sorted(self.rng.sample(sorted(members), self.rng.randint(min(1, len(members)), len(members))))

    def _recent(self, things):
        """The newest half of the time, and otherwise any."""
        return self.rng.choice([things[-1], self.rng.choice(things)]) if things else None

    def _base(self):
        return self._recent(self.known.tree.bases) or self.known.tree.root

    def _foreseen(self):
        """The hash of a position that may come to be: a seal, or an epoch."""
        base = self._base()
        if not base.is_base or not base.members or self.rng.random() < 0.3:
            return digest("sealed", next(reversed(self.known.tree.nodes)))
        member = self.rng.choice(sorted(base.members))
        out = Out(base.position.seat(member), self.rng.choice(["left", "voted"]), None)
        return steps.new_epoch(base.position, base.gone | {member}, [out], base.disputed)[0].hash

    def _any_hash(self):
        match self.rng.randrange(5):
            case 0:
                return self._recent(list(self.known.tree.nodes))
            case 1:
                return self._recent([*self.known.entries, *(entry.id for entry in self._made)])
            case 2:
                return self._base().hash
            case 3:
                return self._foreseen()
        return self.noise.randbytes(32)

    # Any value in any field.

    def _perhaps_altered(self, struct, *fields):
        while self.rng.random() < self.wildness:
            struct = self._altered(struct, *fields)
        return struct

    def _altered(self, struct, *fields):
        known = struct.__struct_fields__
        if not self.charter.abilities.shares_evening:
            known = known[: len(known) - struct.APPENDED]
        if not (fields := fields or known):
            return struct
        field = self.rng.choice(fields)
        return replace(struct, **{field: self._other(field, getattr(struct, field))})

    def _other(self, field, value):
        rng, members = self.rng, range(len(self.charter.roster))
        match field, value:
            case _, Struct():
                return self._altered(value)
            case "kind", _:
                return rng.choice(["cheated", "left", "voted", "walked", "bot"])
            case "going", _:
                return rng.choice(["stay", "retire", "bot", "friend"])
            case "out" | "gone" | "without" | "stand_ins", _:
                return tuple(rng.choice([self._some(members), rng.choices(range(10), k=rng.randrange(4))]))
            case "backing" | "exhibits" | "entries", _:
                at = rng.randint(0, len(value))
                return (*value[:at], *(self._any_hash() for _ in range(rng.randrange(3))), *value[at + 1 :])[
                    :11
                ]
            case _, tuple() if value:
                at = rng.randrange(len(value))
                return (*value[:at], *[self._other("", value[at])] * rng.randrange(2), *value[at + 1 :])
            case _, bool():
                return not value
            case _, int():
                return rng.randrange(10)
            case _, bytes() if len(value) != 32:
                return value[: rng.randint(0, len(value))] + self.noise.randbytes(rng.choice([0, 4, 4000]))
            case _, bytes() | None:
                return self._any_hash()
        return value

    def _sign_ballots(self, body, among):
        return [self._aside(member, body) for member in self._authors(among)]

    def _aside(self, member, body):
        return self._sign(Aside(self.table_id, member, self._perhaps_altered(body)))

    def _sign(self, message):
        entry = sign(self.seats[message.member].signer, message)
        with suppress(Garbled):  # too long to be a message
            self._made.append(read_entry(entry.blob, self.charter, self.table_id))
        return entry
