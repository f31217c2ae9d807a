"""What a season must give, by the manual's rules and the script's own facts.

It imports nothing of the product. The rules are in docs/reference/results.md and protocol/bill.md.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

EIGHT_HOURS = 8 * 3600


class Seat(NamedTuple):
    name: str  # as the person typed it
    label: str  # as the table showed it
    key: object  # differs with the laptop and with the name. None for a bot
    totals: dict  # by round, for those that the person played


class Game(NamedTuple):
    name: tuple  # its table and its hash
    seats: tuple
    stake: int | None  # øre a point


class Person(NamedTuple):
    name: str
    keys: frozenset
    first_label: str


class Evening(NamedTuple):
    """What one laptop is to remember."""

    games: tuple = ()
    time: int = 0  # by its own clock
    left: tuple | None = None  # the game that it went from before the end

    def brought(self, now, held):
        """A game that it left and lacks has no hash."""
        games = self.games if abs(now - self.time) < EIGHT_HOURS else ()
        return [(game[0], None) if game == self.left and game not in held else game for game in games]


def vote(lists, ticks, is_new_evening):
    """A game is in if at least half of those who bring any bring it, unless the host says otherwise."""
    named = {game for games in lists for game in games if game[1]}
    voters = [{game for game in named if game in games or (game[0], None) in games} for games in lists]
    voters = [games for games in voters if games]
    most = {game for game in named if 2 * sum(game in games for games in voters) >= len(voters)}
    return {game for game in named | set(ticks) if ticks.get(game, game in most and not is_new_evening)}


def people(games):
    """Tell who is who. One key is one person, and so is one name, unless two of that name have met."""
    seats = [seat for game in games for seat in game.seats if seat.key]
    twice = {
        one.name
        for game in games
        for one, other in combinations(game.seats, 2)
        if one.name == other.name and one.totals.keys() & other.totals.keys()
    }
    found = {}
    for seat in seats:
        same = [s for s in seats if (s.key == seat.key if seat.name in twice else s.name == seat.name)]
        found[seat.key] = Person(seat.name, frozenset(s.key for s in same), same[0].label)
    return found


def winnings(game):
    """Give each person's seat with its points. The best share what the others owe."""
    seats, owed = [seat for seat in game.seats if seat.key], []
    last = max(number for seat in seats for number in seat.totals)
    for seat in seats:
        then = max(seat.totals)
        owed.append(max(other.totals[then] for other in seats if then in other.totals) - seat.totals[then])
    wins = [last in seat.totals and not owes for seat, owes in zip(seats, owed, strict=True)]
    share = Fraction(sum(owed), sum(wins))
    return [(seat, share if won else -owes) for seat, won, owes in zip(seats, wins, owed, strict=True)]


def bill(games):
    """Give each person's points, and their exact øre. With no stake in the evening, a point is a krone."""
    who, has_stake, points, ore = people(games), any(game.stake for game in games), Counter(), Counter()
    for game in games:
        for seat, won in winnings(game):
            points[who[seat.key]] += won
            ore[who[seat.key]] += won * ((game.stake or 0) if has_stake else 100)
    return points, ore


def league(games):
    """Give each person's name, games, wins and balance. Bots are ranked too, and whoever went is not."""
    who, rows = people(games), {}
    for game in games:
        last = max(number for seat in game.seats for number in seat.totals)
        ranked = [(seat, seat.totals[last]) for seat in game.seats if last in seat.totals]
        totals = [total for _, total in ranked]
        best = max(totals)
        share = Fraction(sum(best - total for total in totals), totals.count(best))
        for seat, total in ranked:
            if seat.key:
                row = rows.setdefault(who[seat.key], Counter())
                row.update(games=1, wins=total == best, balance=share if total == best else total - best)
    return sorted((each.name, row["games"], row["wins"], float(row["balance"])) for each, row in rows.items())
