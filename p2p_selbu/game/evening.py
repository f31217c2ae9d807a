"""Defines how a table names its club, and the earlier games that are settled with its own."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

from msgspec import Meta

MAX_TONIGHT = 64
GAME_BYTES = 64  # of a `GameName` in a joined list
CLUB_ID_BYTES = 16
MAX_CLUB_NAME = 40


class GameName(NamedTuple):
    """Names one ending of one game: the id of its first table, and its final hash."""

    table: bytes
    hash: bytes


class Club(NamedTuple):
    """A group that keeps one league. Its id is random, so two clubs may share a name."""

    id: Annotated[bytes, Meta(min_length=CLUB_ID_BYTES, max_length=CLUB_ID_BYTES)]
    name: Annotated[str, Meta(min_length=1, max_length=MAX_CLUB_NAME)]


def join_games(games: Iterable[GameName]) -> bytes:
    return b"".join(game.table + game.hash for game in games)


def split_games(joined: bytes) -> tuple[GameName, ...]:
    """Cut what `join_games` has made into its games. Raises `ValueError` if the last one is not whole."""
    if len(joined) % GAME_BYTES:
        raise ValueError(f"games are {GAME_BYTES} bytes each")
    halves = [joined[at : at + GAME_BYTES // 2] for at in range(0, len(joined), GAME_BYTES // 2)]
    return tuple(map(GameName, halves[::2], halves[1::2]))
