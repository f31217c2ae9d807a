"""What the strong bot plays for: its own points less its rivals', and near the end also the match."""

from functools import cache

import numpy as np

from p2p_selbu.bots.blunders import pays_to_make
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.strong.worlds import Floats
from p2p_selbu.game.rules import MAX_CARDS, HouseRules

_MATCH_ROUNDS = 2  # with no more rounds than this to come, the standings count
_MATCH_STAKES = 4.0  # what winning the match, or surviving a knockout, is worth
_LEADER_SHARE = 0.25
_LEADER_SHARE_ON_THE_VRI = 0.8


@cache
def points_table(rules: HouseRules) -> Floats:
    """The points that these rules give, by bid and by tricks taken."""
    counts = range(MAX_CARDS + 1)
    return np.array([[rules.points(bid, tricks) for tricks in counts] for bid in counts], dtype=np.float32)


def stake(position: CompactView) -> float:
    """How many points hang on an ordinary bid: about 11 in the classic scoring. Tolerances scale by it."""
    usual = points_table(position.rules)[: -(-position.cards // position.seats) + 1, : position.cards + 1]
    return float(np.ptp(usual, axis=1).mean()) or 1.0


def is_graded(position: CompactView) -> bool:
    """Whether a near miss scores better than a wide one."""
    return position.rules.points(0, 1) > position.rules.points(0, 2)


def are_usual(position: CompactView) -> bool:
    """Whether we aim for what the player network has learned to. It knows of no leader and no vri."""
    if position.is_bidding:
        return False
    if position.is_bust:
        rules, has_no_leader = position.rules, len({position.totals[place] for place in position.others}) == 1
        return has_no_leader and not rules.vri_points and rules.scoring != "tricks"
    return pays_to_make(position, position.bids[position.me])


def rivalry(position: CompactView) -> Floats:
    """What a point for each place costs us. The weights add up to 1, and the leader's is the largest."""
    others = list(position.others)
    share = _LEADER_SHARE_ON_THE_VRI if position.is_bust else _LEADER_SHARE
    top = max(position.totals[place] for place in others)
    leaders = [place for place in others if position.totals[place] == top]
    weights = np.zeros(position.seats, dtype=np.float32)
    weights[others] = (1 - share) / len(others)
    weights[leaders] += share / len(leaders)
    return weights


def match_stake(position: CompactView) -> float:
    """The points that `match_chance` is worth. Early in a game, points alone are the better guide."""
    is_near = position.knockouts or 0 <= position.rounds_left <= _MATCH_ROUNDS
    return _MATCH_STAKES * stake(position) if is_near else 0.0


def match_chance(position: CompactView, points: Floats) -> Floats:
    """Our chance in each world of surviving this round's knockouts, or else of winning the game.

    `points` go by place first.
    """
    totals = points + np.array(position.totals, dtype=np.float32)[:, None]
    rivals = np.sort(totals[list(position.others)], axis=0)
    lead = totals[position.me] - rivals[position.knockouts - 1]  # with no knockouts, over the best
    rounds = 0 if position.knockouts else max(0, position.rounds_left)
    sureness = np.tanh(lead / (stake(position) * rounds**0.5)) if rounds else np.sign(lead)
    return np.asarray((1 + sureness) / 2, dtype=np.float32)
