"""What past games add up to: the league table, and the all-time-highs and -lows.

Only finished games count, and in them only the ranked: those who stayed in or were knocked out.
A seat counts for its last holder, and for its person while a bot holds it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from p2p_selbu.game.events import Result, Seat, Term
from p2p_selbu.game.rules import USUAL_CARDS, HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.game.state import Game
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.people import Place, Spellings, name_key, who_is_who


class Contest(NamedTuple):
    """A set of house rules and a number of players. Totals are compared only within one contest."""

    rules: HouseRules
    players: int


Bounds = Mapping[Contest, tuple[int, int]]  # the highest total and the lowest
Preference = tuple[bool, bool, int, int, str]


@dataclass(slots=True)
class LeagueRow:
    """One row of the league table."""

    name: str  # as last spelled
    games: int = 0
    wins: int = 0
    points: int = 0
    bids: int = 0
    bids_made: int = 0
    titles: Counter[Term] = field(default_factory=Counter)
    balance: Fraction = Fraction(0)  # won by the differences; owed when negative

    @property
    def mean_total(self) -> float:
        return self.points / self.games

    @property
    def share_made(self) -> float:
        return self.bids_made / self.bids


@dataclass(frozen=True, slots=True)
class Mark:
    """A total, and who first reached it."""

    total: int
    seats: tuple[Seat, ...]
    past: PastGame


@dataclass(frozen=True, slots=True)
class Extremes:
    """The all-time-high and the all-time-low of one contest."""

    high: Mark
    low: Mark


def result(game: Game) -> Result:
    assert game.result is not None
    return game.result


def contest(game: Game) -> Contest:
    """The game's rules, less those that have no say in its totals."""
    return _contest(game.rules, game.starters)


@cache
def _contest(rules: HouseRules, players: int) -> Contest:
    rules = replace(rules.for_seats(players), hints=False, turn_seconds=None, stake=None)
    if rules.vri_off and not rules.missed:
        rules = replace(rules, vri_points=0)
    if rules.made and (rules.scoring != "tricks" or rules.missed):
        rules = replace(rules, scoring="standard")
    if not rules.opp_ned:
        rules = replace(rules, mover="highest")
    trumps = rules.trump.split(",")
    period = next(n for n in range(1, len(trumps) + 1) if trumps[:n] * (len(trumps) // n) == trumps)
    rules = replace(rules, trump=",".join(trumps[:period]))
    hands = rules.hand_sizes(players)
    fitting = min(rules.max_cards, max(USUAL_CARDS, *hands))
    changes: list[dict[str, Any]] = [{"knockout": True}, {"middle": "twice"}, {"max_cards": fitting}]
    for change in changes:
        if replace(rules, **change).hand_sizes(players) == hands:
            rules = replace(rules, **change)
    return Contest(rules, players)


def is_settled(game: Game) -> bool:
    """Whether the game counts when an evening is settled."""
    return result(game).complete and not game.is_solo


def preference(past: PastGame) -> Preference:
    """Rank one of a table's endings. The highest counts.

    A split network can leave one table several sound records, and any member can make more afterwards. So
    new keys give an ending no edge. From version 3 the hash breaks a tie, so that every laptop picks alike.
    """
    game = past.game
    newcomers = {each.seat for each in game.seated if each.is_newcomer}
    from_the_start = sum(game.owners[seat] is None and seat not in newcomers for seat in game.seats)
    return (
        not past.disputed,
        result(game).complete,
        from_the_start,
        len(game.sheet),
        past.hash * past.has_evening,
    )


def one_for_each_table(games: Iterable[PastGame]) -> list[PastGame]:
    """The ending that counts for each table. Of endings that are equally good, it is the first."""
    chosen: dict[str, PastGame] = {}
    for past in games:
        chosen[past.table] = max(chosen[past.table], past, key=preference) if past.table in chosen else past
    return list(chosen.values())


def league(games: Sequence[PastGame], same: Spellings | None = None, *, bots: bool = True) -> list[LeagueRow]:
    """Make the league table, with most wins first and then the best balance."""
    players: dict[str, LeagueRow] = {}
    labels = who_is_who(games, same, bots=bots).labels
    for number, past in enumerate(games):
        seats: dict[str, list[Seat]] = {}  # one who came back on another laptop has had two
        for seat in _ranked(past.game):
            if label := labels.get(Place(number, seat)):
                seats.setdefault(name_key(label), []).append(seat)
                player = players.setdefault(name_key(label), LeagueRow(label))
                player.name = label
        for person, own in seats.items():
            _enter(players[person], past.game, own)
    return sorted(players.values(), key=lambda player: (-player.wins, -player.balance, player.name))


def extremes(games: Iterable[PastGame]) -> dict[Contest, Extremes]:
    found: dict[Contest, Extremes] = {}
    for past in games:
        if new := own_extremes(past):
            old = found.setdefault(key := contest(past.game), new)
            found[key] = Extremes(
                new.high if new.high.total > old.high.total else old.high,
                new.low if new.low.total < old.low.total else old.low,
            )
    return found


def all_time(past: PastGame, others: Bounds) -> tuple[AllTime, ...]:
    """The all-time marks that the game beats. The first of its contest beats none, and neither does a tie."""
    new = own_extremes(past)
    if new is None or contest(past.game) not in others:
        return ()
    high, low = others[contest(past.game)]
    news = []
    if new.high.total > high:
        news.append(AllTime("high", new.high.total, new.high.seats, high))
    if new.low.total < low:
        news.append(AllTime("low", new.low.total, new.low.seats, low))
    return tuple(news)


def may_beat(past: PastGame, others: Bounds) -> bool:
    """Whether the game may set an all-time mark.

    If these marks rule that out, no other game can change it.
    """
    is_first = contest(past.game) not in others
    return own_extremes(past) is not None and (is_first or bool(all_time(past, others)))


def _ranked(game: Game) -> list[Seat]:
    return [seat for seat, difference in enumerate(result(game).differences) if difference is not None]


def _enter(player: LeagueRow, game: Game, seats: Sequence[Seat]) -> None:
    end = result(game)
    player.games += 1
    player.wins += any(seat in end.winners for seat in seats)
    player.points += max(end.totals[seat] for seat in seats)
    for seat in seats:
        player.bids += game.rounds_scored(seat)
        player.bids_made += game.bids_made(seat)
        player.titles.update(title.term for title in game.titles if title.seat == seat)
        if seat in end.winners:
            player.balance += Fraction(end.margin, len(end.winners))
        else:
            player.balance -= end.differences[seat] or 0


def own_extremes(past: PastGame) -> Extremes | None:
    if past.game.roster_changed or past.game.ends_early:
        return None
    totals = {seat: past.game.totals[seat] for seat in _ranked(past.game)}

    def mark(total: int) -> Mark:
        return Mark(total, tuple(seat for seat in totals if totals[seat] == total), past)

    return Extremes(mark(max(totals.values())), mark(min(totals.values()))) if totals else None
