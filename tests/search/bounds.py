"""How far each search reaches. protocol/search.md has the same list, with the states in each."""

from dataclasses import dataclass, replace
from functools import cached_property

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.protocol.wire.charter import Charter, Player
from tests.protocol.playing import make_charter, seed_of

EVIDENCE = "leave", "broken", "second", "closing"
BALLOTS = ("ballot",)


@dataclass(frozen=True)
class Bounds:
    seats: str  # a letter for each member: `h` is honest, `c` a cheat, and a digit that member's bot
    rounds: int = 2
    votes: int = 0  # that the honest players cast, in all
    against: str = ""  # who may vote against whom: "0:1 1:02" lets 0 name 1, and 1 name both 0 and 2
    votes_in: tuple = (0, 1)  # at bases with so many rounds sealed
    lies: int = 0
    kinds: tuple = BALLOTS  # of lies; each is a method of `Events`
    united: bool = False  # the cheats all sign each ballot of theirs, and never name each other
    calm: int = 0  # no vote is carried and no new lie is told to a seat that has sealed fewer rounds
    late: bool = False  # whether steps of an abandoned round still arrive once a seat is in an epoch
    knocked_out: int | None = None  # by the first round
    # What the musters ask for, which makes it a table of version 2. Any of "retire:0", "bot:0" and
    # "friend:0" for a member, "newcomer", "stand-in" for whoever is voted out, and "back" at the next table.
    # "finish", and "take-over" by the newcomer at the next table, make it version 3.
    change: str | None = None
    change_in: int = 0  # once so many rounds are sealed
    tables: int = 1  # at which events are free; later ones are played in the ending
    watcher: bool = False  # one more honest peer, with no seat. Without it a newcomer is a cheat.
    restarts: tuple = ()  # the peers of which one may restart, once
    one_done: bool = False  # whether one cheat may sign `done` without the others

    @cached_property
    def charter(self):
        is_newest = {"finish", "take-over"}.intersection((self.change or "").split())
        plain = make_charter(len(self.seats), version=3 if is_newest else 1 if self.change is None else 2)
        roster = tuple(
            Player(player.key, player.name, int(seat), "easy") if seat.isdigit() else player
            for seat, player in zip(self.seats, plain.roster, strict=True)
        )
        return Charter(plain.version, plain.rules_map, roster, plain.started)

    @cached_property
    def honest(self):
        """The peers. The watcher has the number that a newcomer gets."""
        return [member for member, seat in enumerate(self.seats + "h" * self.watcher) if seat == "h"]

    @cached_property
    def newcomer(self):
        return Signer(seed_of(len(self.seats))).public

    @cached_property
    def _honest_keys(self):
        return {Signer(seed_of(member)).public for member in self.honest}

    def cheats_at(self, charter):
        """Whoever runs a seat decides what it signs, so this differs from table to table."""
        roster = charter.roster
        return frozenset(
            m for m in range(len(roster)) if roster[charter.person(m)].key not in self._honest_keys
        )

    def wishes(self, charter, me):
        pairs = (each.split(":") for each in self.against.split())
        return [charter.run_by(map(int, named)) for voter, named in pairs if int(voter) == me]


def _racing(seats, change, rounds=1, **bounds):
    return Bounds(seats, rounds, change=change, **bounds)


_FIRST = (0,)
_LEAVE = {"lies": 1, "kinds": ("leave",)}
_APART = {"lies": 1, "kinds": ("apart",)}

SEARCHES = {
    "3-leave": Bounds("hhc", lies=1, kinds=("leave",), late=True),
    "3-evidence": Bounds("hhc", lies=1, kinds=EVIDENCE, late=True),
    "3-ballot": Bounds("hhc", lies=1, kinds=("ballot", "closing", "alone"), late=True),
    "3-one-vote": Bounds("hhc", votes=1, against="0:1 0:2 0:12", late=True),
    "3-cheat-voted-out": Bounds("hhc", rounds=3, votes=2, against="0:2 1:2"),
    "3-each-other": Bounds("hhc", votes=2, against="0:1 1:0"),
    "3-vote-and-ballot": Bounds("hhc", votes=1, against="0:1", votes_in=_FIRST, lies=1),
    "3-stale": Bounds("hhc", rounds=3, votes=2, against="0:1 1:0", votes_in=_FIRST, lies=1, calm=2),
    "3-honest": Bounds("hhh", votes=2, against="0:2 1:2", votes_in=_FIRST),
    "3-two-lies": Bounds("hhc", lies=2, kinds=("leave", "ballot", "alone")),
    "3-votes-and-ballot": Bounds("hhc", rounds=3, votes=2, against="0:2 1:2", votes_in=_FIRST, lies=1),
    "3-knockout": Bounds("hhc", rounds=3, lies=1, kinds=("leave", "ballot"), knocked_out=1),
    "3-bot": Bounds("hhc0", lies=1, kinds=("leave", "ballot")),
    "4-leave": Bounds("hhcc", lies=1, kinds=("leave",), late=True),
    "4-ballot": Bounds("hhcc", lies=1, united=True, late=True),
    "4-ballot-apart": Bounds("hhcc", lies=1, calm=1),
    "4-vote-and-ballot": Bounds("hhcc", votes=1, against="0:1", votes_in=_FIRST, lies=1, united=True),
    "4-one-vote": Bounds("hhcc", votes=1, against="0:1 0:3 0:23 0:123"),
    "4-cheats-voted-out": Bounds("hhcc", rounds=3, votes=2, against="0:23 1:23"),
    "4-votes-and-ballot": Bounds("hhcc", votes=2, against="0:23 1:23", votes_in=_FIRST, lies=1, united=True),
    "4-three-honest": Bounds("hhhc", lies=1, kinds=("leave",)),
    "4-stale": Bounds("hhcc", rounds=4, votes=1, against="0:1", votes_in=_FIRST, lies=1, calm=3, united=True),
    "4-knockout": Bounds("hhcc", rounds=3, lies=1, kinds=("leave",), knocked_out=3),
    # A change of roster. Each has one round unless it says otherwise.
    "muster-newcomer": _racing("hhc", "newcomer", lies=1, kinds=EVIDENCE),
    "muster-retire": _racing("hhc", "retire:0", lies=1, kinds=EVIDENCE),
    "muster-plain": _racing("hhc", "", lies=1, kinds=("second", "closing")),
    "muster-friend": _racing("hc", "newcomer friend:0", lies=1, kinds=EVIDENCE, watcher=True),
    "muster-ballot": _racing("hhc", "newcomer", lies=1, kinds=("ballot", "closing", "alone")),
    "muster-vote": _racing("hhc", "retire:1", votes=1, against="0:1 0:2 0:12"),
    "muster-vote-watcher": _racing("hhc", "newcomer", votes=1, against="0:1", watcher=True),
    "muster-vote-and-ballot": _racing("hhc", "newcomer", votes=1, against="0:1", lies=1),
    "muster-each-other": _racing("hhc", "newcomer", votes=2, against="0:1 1:0"),
    "muster-honest": _racing("hhh", "retire:0", votes=2, against="0:2 1:2"),
    "muster-stand-in": _racing("hhc", "stand-in", votes=2, against="0:2 1:2"),
    "muster-bot": _racing("hhc0", "retire:0", lies=1, kinds=("leave", "ballot")),
    "muster-back": _racing("hhc", "bot:0 back", 2, lies=1, kinds=("leave", "ballot"), tables=2),
    "muster-knockout": _racing(
        "hhc", "newcomer", 2, change_in=1, lies=1, kinds=("leave", "ballot"), knocked_out=1
    ),
    "muster-restart": _racing("hhc", "newcomer", **_LEAVE, restarts=(0, 1)),
    "muster-watcher": _racing("hhc", "retire:2", **_LEAVE, watcher=True),
    "muster-3-watcher": _racing("hcc", "newcomer", **_LEAVE, watcher=True, one_done=True),
    "muster-3-watcher-ballot": _racing("hcc", "newcomer", lies=1, watcher=True, united=True),
    "muster-3-watcher-restart": _racing("hcc", "newcomer", **_LEAVE, watcher=True, restarts=(3,)),
    "muster-4-leave": _racing("hhcc", "newcomer", **_LEAVE),
    "muster-4-redeal": _racing("hhcc", "retire:2", **_LEAVE),
    "muster-4-vote": _racing("hhcc", "newcomer", votes=1, against="0:1 0:23", one_done=True),
    "muster-4-restart": _racing("hhcc", "newcomer", **_LEAVE, restarts=(0,)),
    "muster-4-watcher": _racing("hhcc", "newcomer", **_LEAVE, watcher=True),
    "muster-4-second": _racing("hhcc", "newcomer", lies=1, kinds=("second",)),
    "last-seal-stand-in": _racing("hhcc", "stand-in", votes=2, against="0:3 1:3"),
    "half-honest": _racing("hh", "stand-in", votes=1, against="0:1 1:0", restarts=(0,)),
    "half-after-leave": _racing("hhc", "stand-in", votes=1, against="1:0", **_LEAVE, restarts=(0,)),
    "half-cheat": _racing("hc", "stand-in", 2, **_APART, restarts=(0,)),
    "half-minority": _racing("hhc", "stand-in", **_APART, restarts=(0,)),
    "half-two-cheats": _racing("hhcc", "stand-in", **_APART, restarts=(0,), united=True),
    # Version 3. A game can be finished only once a round is scored.
    "finish-evidence": _racing("hhc", "finish", 2, lies=1, kinds=EVIDENCE, calm=1),
    "finish-ballot": _racing("hhc", "finish", 3, lies=1, kinds=("ballot", "closing", "alone")),
    "finish-vote": _racing("hhc", "finish", 3, votes=1, against="0:1 0:2 0:12"),
    "finish-change": _racing("hhc", "finish retire:0", 2, change_in=1, lies=1, kinds=("second",), calm=1),
    "finish-restart": _racing("hhc", "finish", 2, **_LEAVE, restarts=(0,), calm=1),
    "take-over": _racing("hhc", "bot:2 take-over", 2, lies=1, kinds=("leave",), tables=2),
    "take-over-cheat": _racing(
        "hhc", "bot:0 take-over", 2, lies=1, kinds=("leave", "second", "ballot"), tables=2
    ),
}


def at_the_last_seal(bounds):
    """The same race at version 1, where the only round's deal and seal stand for the muster and its seal."""
    return replace(bounds, change=None)


# Every muster in these changes the roster, so each can be compared with the race at the last seal.
COMPARED = (
    "muster-ballot",
    "muster-vote-and-ballot",
    "muster-each-other",
    "muster-4-leave",
    "muster-4-vote",
)
