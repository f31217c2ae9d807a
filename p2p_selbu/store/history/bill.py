"""Adds up what each person has won or owes in an evening's games, with notes for the reader. No I/O."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from p2p_selbu.client.notices import Status
from p2p_selbu.game import settlement
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.people import People, Place, Spellings, name_key, who_is_who


@dataclass(frozen=True, slots=True)
class Bill:
    """The sums of some games. While a game is missing, nobody has won or owes anything."""

    games: tuple[PastGame, ...]  # oldest first, also those that were not finished
    won: tuple[tuple[PastGame, str, Fraction], ...] = ()  # the points of each seat that pays or wins
    missing: tuple[str, ...] = ()  # hashes; the table's id for a game whose end we have not seen
    notes: tuple[Status, ...] = ()
    is_agreed: bool = False  # it follows from the last game's record and those that it names, and no more

    @property
    def settled(self) -> list[PastGame]:
        return [past for past in self.games if stats.is_settled(past.game)]

    @property
    def has_stake(self) -> bool:
        return any(past.game.rules.stake for past in self.settled)

    @property
    def points(self) -> dict[str, Fraction]:
        """What each person has won, or owes if it is negative, best first."""
        return settlement.best_first(self._sums(Fraction(1)))

    def balances(self, rate: Fraction | None = None) -> dict[str, int]:
        """The same in øre: at `rate` kroner a point, or else at each game's stake, or else at one krone."""
        sums = self._sums(rate or (None if self.has_stake else Fraction(1)))
        return settlement.best_first(settlement.in_ore(sums))

    @property
    def stake_notes(self) -> list[Status]:
        """Name the games that count for nothing at the games' own stakes."""
        return [
            Status("settle.no-stake", number=number)
            for number, past in enumerate(self.games if self.won and self.has_stake else (), 1)
            if stats.is_settled(past.game) and not past.game.rules.stake
        ]

    def _sums(self, rate: Fraction | None) -> dict[str, Fraction]:
        sums: dict[str, tuple[str, Fraction]] = {}
        for past, label, points in self.won:
            _, before = sums.get(name_key(label), ("", 0))
            sums[name_key(label)] = (
                label,
                before + points * (rate or Fraction(past.game.rules.stake or 0, 100)),
            )
        return dict(sums.values())


def named_by(last: PastGame) -> tuple[tuple[str, str], ...]:
    """The table and the hash of each earlier game that is settled with this one."""
    named = () if last.paused else ((game.table.hex(), game.hash.hex()) for game in last.tonight)
    return tuple(name for name in named if name[0] != last.table)


def agreed(last: PastGame, have: Iterable[PastGame]) -> Bill:
    """Make the bill of a version 3 game. Of the endings in `have`, only those that it names are looked at."""
    by_name, named = {(past.table, past.hash): past for past in have}, named_by(last)
    games = (*stats.one_for_each_table(by_name[name] for name in named if name in by_name), last)
    if missing := tuple(name[1] for name in named if name not in by_name):
        return Bill(games, missing=missing, is_agreed=True)
    people = who_is_who(games)
    won, notes = _won(games, people), list(_who_is_who_notes(games, people))
    game = last.game
    gone = {out.seat for out in game.out if out.why != "knockout"}
    present = {
        name_key(people.labels[Place(len(games) - 1, s)])
        for s in game.people
        if game.owners[s] is None and s not in gone
    }
    if absent := sorted({name_key(n): n for _, n, _ in won if name_key(n) not in present}.values()):
        notes.append(Status("settle.absent", names=absent, count=len(absent)))
    if last.paused and last.tonight:
        notes.append(Status("settle.paused"))
    return Bill(games, won, notes=tuple(notes), is_agreed=True)


def own(games: Sequence[PastGame], same: Spellings, missing: Sequence[str] = ()) -> Bill:
    """Add up games that this laptop has picked, with its own merged names."""
    games = tuple(past for past in games if stats.is_settled(past.game))
    if missing:
        return Bill(games, missing=tuple(missing))
    people = who_is_who(games, same)
    return Bill(games, _won(games, people), notes=tuple(_who_is_who_notes(games, people)))


def _won(games: Sequence[PastGame], people: People) -> tuple[tuple[PastGame, str, Fraction], ...]:
    return tuple(
        (past, people.labels[Place(number, seat)], points)
        for number, past in enumerate(games)
        if stats.is_settled(past.game)
        for seat, points in settlement.points_won(past.game).items()
    )


def _who_is_who_notes(games: Sequence[PastGame], people: People) -> Iterator[Status]:
    """Say where only a name tells who played, and where a label could be taken for another's seat."""
    if not any(past.has_evening for past in games):
        return
    for label, game in dict.fromkeys((people.labels[place], place.game) for place in people.by_name_alone):
        yield Status("settle.other-laptop", name=label, number=game + 1)
    seats = Counter(map(name_key, people.labels.values()))
    joined = [place for place in people.without_key if seats[name_key(people.labels[place])] > 1]
    for game in dict.fromkeys(place.game for place in joined):
        names = [people.labels[place] for place in joined if place.game == game]
        yield Status("settle.no-keys", number=game + 1, names=names, count=len(names))
    for place, label in sorted(people.labels.items()):
        players = games[place.game].game.players
        if (shown := name_key(players[place.seat])) != name_key(label) and shown in seats:
            yield Status("settle.sat-as", label=label, name=players[place.seat], number=place.game + 1)
