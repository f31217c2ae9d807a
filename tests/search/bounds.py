"""How far each search reaches. protocol/search.md has the same list, with the states in each."""

from dataclasses import dataclass
from functools import cached_property

from p2p_selbu.protocol.charter import Charter, Player
from tests.protocol.playing import make_charter
from tests.search.events import subsets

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

    @cached_property
    def charter(self):
        plain = make_charter(len(self.seats))
        roster = tuple(
            Player(player.key, player.name, int(seat), "easy") if seat.isdigit() else player
            for seat, player in zip(self.seats, plain.roster, strict=True)
        )
        return Charter(plain.version, plain.rules, roster, plain.started)

    @cached_property
    def honest(self):
        return [member for member, seat in enumerate(self.seats) if seat == "h"]

    @cached_property
    def cheats(self):
        return frozenset(range(len(self.seats))) - self.charter.run_by(self.honest)

    @cached_property
    def wishes(self):
        return {
            me: [
                self.charter.run_by(people)
                for people in subsets(self.charter.everyone - {me})
                if f"{me}:{''.join(map(str, people))}" in self.against.split()
            ]
            for me in self.honest
        }


_FIRST = (0,)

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
}
