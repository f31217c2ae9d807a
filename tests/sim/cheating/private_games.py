"""Cheats with no script play a game of their own, on a branch of the real one.

They vote out everyone whose key they lack, and can then sign all that the game needs: more votes and ballots
against any of their own seats, musters with any fields, and the tables that follow. Cards are seldom dealt,
since a ballot needs no deal, and so most of these games need no proof.
"""

from msgspec.structs import replace

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game import rules
from p2p_selbu.protocol.tree import Founding
from p2p_selbu.protocol.wire.messages import Ballot, Done, Ground, Muster, Vote
from p2p_selbu.protocol.wire.request import Request, sign_request

LONGEST = 200  # entries


class PrivateGame:
    """Plays at once. `entries` are then in the order that they were signed."""

    def __init__(self, team, table, rng):
        self.entries = []
        self._team, self._rng = team, rng
        self._generator = team.generator(table)
        self._says_done, self._deals = rng.random() < 0.5, rng.choice([0, 0, 0, 0.3])
        bases = [
            each for each in self._generator.known.tree.bases if self._ours(each) and each.position.owing
        ]
        node = rng.choice([bases[-1], rng.choice(bases)]) if bases else None
        for _ in range(rng.choice([4, 12, 24, 24])):
            if node and len(self.entries) < LONGEST:
                node = self._go_on(node)

    def _go_on(self, base):
        """The next base, or None if there is no way on."""
        position = base.position
        if position.phase == "over":
            return self._end(base)
        if others := base.members - self._ours(base):
            return self._vote_out(base, others)
        if position.phase == "muster" or self._rng.random() < self._deals:
            return self._play(base)
        return self._vote_out(base, self._some_of(base))

    def _ours(self, node):
        return node.members.intersection(self._generator.seats)

    def _some_of(self, base):
        """A person, with or without their bots, or any seats."""
        rng, charter, members = self._rng, base.position.charter, sorted(base.members)
        person = charter.person(rng.choice(members))
        some = rng.sample(members, rng.randint(1, max(1, len(members) - 1)))
        return base.members.intersection(rng.choice([[person], [person], charter.run_by([person]), some]))

    def _vote_out(self, base, without):
        rest, out = sorted(base.members - without - base.gone), base.gone | without
        without = tuple(sorted(without - base.gone))
        if not (rest and without):
            return base
        vote = Vote(base.hash, None, tuple(sorted(base.gone)), without)
        ids = tuple(self._aside(member, vote).id for member in rest)
        grounds = tuple(Ground(member, "voted", ids) for member in without)
        ballot = Ballot(base.hash, tuple(sorted(out)), grounds, ())
        return self._close([self._aside(member, ballot) for member in rest])

    def _play(self, node):
        """To the next base. Where they will not or cannot deal, a ballot takes them there."""
        base, usual = node, self._muster(node.position)
        while node and (node is base or not node.is_base):
            position, generator = node.position, self._generator
            if position.phase == "shuffle" and not (self._deals and _has_cards(node)):
                return self._vote_out(base, self._some_of(base))
            said = []
            for seat in (generator.seats[member] for member in position.owing):
                is_muster = position.phase == "muster"
                body = (
                    self._own_muster(usual, position)
                    if is_muster
                    else generator.sound_body(position, seat, self._rng)
                )
                said.append(self._note(seat.sign_step(position, body)))
            node = self._close(said)
        return node

    def _muster(self, position):
        """What they all say, but for the fields that each then changes."""
        rng, members = self._rng, range(len(position.charter.roster))
        signers = [Signer(seed) for seed in self._team.keys.seeds.values() if rng.random() < 0.5]
        can_finish = position.charter.abilities.can_finish_early
        seat = rng.choice([None, *position.held]) if can_finish else None
        requests = (
            sign_request(each, Request(position.table_id, each.public, "Snik", 1, seat=seat))
            for each in signers
        )
        return Muster(
            friend=rng.choice(signers).public if signers else None,
            requests=tuple(requests),
            stand_ins=tuple(member for member in members if rng.random() < 0.9),
            finish=can_finish and rng.random() < 0.3,
        )

    def _own_muster(self, usual, position):
        rng = self._rng
        if rng.random() < 0.03:
            return self._team.keys.muster(rng, position)
        return replace(usual, going=rng.choice(["stay"] * 4 + ["retire", "bot", "friend"]))

    def _end(self, end):
        for member in sorted(self._ours(end)) if self._says_done else ():
            self._aside(member, Done(end.hash))
        if not (table := end.position.successor):
            return None
        self._team.world.checks.origins.setdefault(table, Founding(self._generator.known.tree, end))
        self._generator = self._team.generator(table)
        return self._generator.known.tree.root

    def _aside(self, member, body):
        return self._note(self._generator.seats[member].sign_aside(self._generator.table_id, body))

    def _note(self, entry):
        self._generator.known.note(entry)
        self.entries.append(entry)
        return entry

    def _close(self, entries):
        try:
            return self._generator.known.tree.close(entries)
        except TimeoutError:
            raise
        except Exception:  # they reckon with the peers' own code, and what breaks it is worth sending
            return None


def _has_cards(node):
    """Whether the simulator's small deck is enough for so many seats."""
    return len(node.members) * node.position.hand_size <= len(rules.DECK)
