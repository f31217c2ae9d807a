"""Decides which earlier games are settled with a table's own, from the lists that its people bring. No I/O.

A game is in if at least half of those who bring any game bring it, unless the host has ticked it in or out.
Lists come in roster order, and each has its oldest game first. Whoever left a game before its end, and lacks
its record, names it with a hash of zeros. That counts for whichever endings of its table the others bring.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType

from p2p_selbu.client.clubs import KnownClub
from p2p_selbu.client.notices import LobbyGame
from p2p_selbu.game.evening import MAX_TONIGHT, GameName, join_games
from p2p_selbu.protocol.wire.charter import Charter, free_name, read_games
from p2p_selbu.protocol.wire.codec import MAX_ITEMS, pack
from p2p_selbu.protocol.wire.frames import Brought, GameSummary

_NO_HASH = bytes(32)
_SUMMARY_BYTES = 3500  # what a hello has room for, beside the longest list of games


@dataclass(frozen=True, slots=True)
class Remembered:
    """What a laptop knows from earlier tables when it comes to a lobby."""

    games: tuple[GameName, ...] = ()  # of its evening so far, oldest first
    summaries: Mapping[GameName, GameSummary] = field(default_factory=dict)  # from its own verified files
    clubs: tuple[KnownClub, ...] = ()

    def to_bring(self) -> tuple[bytes, tuple[GameSummary, ...]]:
        """Give the games as a hello carries them, and the summaries of as many of the last ones as fit."""
        summaries = tuple(self.summaries.get(game, GameSummary()) for game in self.games[-MAX_ITEMS:])
        while len(pack(summaries)) > _SUMMARY_BYTES:
            summaries = summaries[1:]
        return join_games(self.games), summaries


NOTHING_REMEMBERED = Remembered()


def choose(
    lists: Sequence[Sequence[GameName]],
    ticks: Mapping[GameName, bool] = MappingProxyType({}),
    *,
    new_evening: bool = False,
) -> tuple[GameName, ...]:
    """Choose the games that are settled with this one, oldest first. In a new evening only ticks count.

    Of more than a charter can hold, those that are ticked stay, then those that most bring, then the host's.
    """
    lists = [games for games in _with_endings(lists) if games]
    votes = Counter(game for games in lists for game in games)
    ticked = [game for game, is_in in ticks.items() if is_in]
    voted = [game for game, count in votes.most_common() if 2 * count >= len(lists) and game not in ticks]
    chosen = set((ticked if new_evening else ticked + voted)[:MAX_TONIGHT])
    return tuple(game for game in _merged([*lists, ticked]) if game in chosen)


def lobby_games(
    charter: Charter, brought: Iterable[Brought], checked: Mapping[GameName, GameSummary]
) -> tuple[LobbyGame, ...]:
    """List every game that the charter has or that one of its people brings, as a screen shows it.

    Only the charter says what is in. `checked` are the summaries from our own files, which beat any claim.
    """
    if not charter.abilities.shares_evening:
        return ()
    by_key = {each.key: each for each in brought}
    frames = {m: by_key[each.key] for m, each in enumerate(charter.roster) if each.key in by_key}
    lists = [read_games(frame.games) for frame in frames.values()]
    claimed: dict[GameName, GameSummary] = {}
    for games, frame in zip(lists, frames.values(), strict=True):
        told = zip(reversed(games), reversed(frame.summaries), strict=False)
        claimed = {game: summary for game, summary in told if summary.players} | claimed
    bringers: dict[GameName, list[str]] = {}
    lists = _with_endings(lists)
    for member, games in zip(frames, lists, strict=True):
        for game in games:
            bringers.setdefault(game, []).append(charter.names[member])

    def shown(game: GameName) -> LobbyGame:
        summary = checked.get(game) or claimed.get(game) or GameSummary()
        players = tuple(free_name(name, ()) for name in summary.players)
        is_in, brought_by = game in tonight, tuple(bringers.get(game, ()))
        return LobbyGame(game, is_in, brought_by, players, summary.stake, is_checked=game in checked)

    tonight = set(charter.tonight)
    return tuple(map(shown, _merged([charter.tonight, *lists])))


def _with_endings(lists: Sequence[Sequence[GameName]]) -> list[tuple[GameName, ...]]:
    """Replace each game that lacks a hash with all the endings of its table that anyone brings."""
    endings: dict[bytes, list[GameName]] = {}
    for game in dict.fromkeys(game for games in lists for game in games if game.hash != _NO_HASH):
        endings.setdefault(game.table, []).append(game)

    def meant(game: GameName) -> list[GameName]:
        return endings.get(game.table, []) if game.hash == _NO_HASH else [game]

    return [tuple(dict.fromkeys(each for game in games for each in meant(game))) for games in lists]


def _merged(lists: Iterable[Sequence[GameName]]) -> list[GameName]:
    """Merge the lists into one that keeps their order as far as it can. No laptop's clock is used.

    A game that is new to the result goes just before the next game of its list that is there already.
    """
    merged: list[GameName] = []
    for games in lists:
        placed, waiting = set(merged), list[GameName]()
        for game in games:
            if game not in placed:
                waiting.append(game)
            elif waiting:
                at = merged.index(game)
                merged[at:at], waiting = waiting, []
        merged += waiting
    return merged
