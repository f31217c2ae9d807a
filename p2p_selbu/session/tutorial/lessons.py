"""The tutorial's set deals. Their texts are `learn.<topic>.*` in `ui/texts/learn.toml`."""

from dataclasses import dataclass

from p2p_selbu.game.cards import BY_CODE, Card
from p2p_selbu.game.events import Seat
from p2p_selbu.game.rules import HouseRules

RULES = HouseRules(max_cards=3, hints=True).for_seats(3)
OPPONENTS = ("Huldra", "Draugen")
FIRST_DEALER = 2  # so that the learner, in seat 0, leads the first trick


@dataclass(frozen=True, slots=True)
class SetRound:
    """One round, with every bid and card settled. Each of the learner's moves has a text before it."""

    topic: str
    trump: str
    bids: tuple[int, int, int]
    hands: tuple[str, str, str]  # by seat, each in the order in which it is played
    intros: int = 0  # how many texts come before the bid
    explained_tricks: tuple[int, ...] = ()  # counted from 1
    explains_score: bool = True

    def hand(self, seat: Seat) -> tuple[Card, ...]:
        return tuple(BY_CODE[code] for code in self.hands[seat].split())


ROUNDS = (
    SetRound("trick", "C6", (1, 0, 1), ("HA", "H9", "HK"), intros=4, explained_tricks=(1,)),
    SetRound(
        "suit", "C9", (1, 1, 1), ("S4 DA", "SQ DJ", "S5 HA"), explained_tricks=(1, 2), explains_score=False
    ),
    SetRound("trump", "S7", (1, 1, 2), ("S2 D3 DQ", "H7 D9 C8", "HA D6 CJ"), intros=1, explained_tricks=(1,)),
    SetRound("vri", "C4", (0, 0, 2), ("D5 H6 SQ", "D3 HJ S4", "D4 HT CA"), explained_tricks=(1, 2)),
    SetRound("duck", "H5", (0, 1, 0), ("CT C2", "CJ C7", "C4 D8"), explains_score=False),
    SetRound("last", "D7", (1, 0, 1), ("DQ", "S3", "SA")),
)
