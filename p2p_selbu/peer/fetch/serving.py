"""Decides which of our saved games each person at the table is given."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.game.evening import GAME_BYTES, Club, GameName, join_games, split_games
from p2p_selbu.game.state import Game
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.fetch import MAX_CLUB_GAMES, MAX_FILE_BYTES, PIECE_BYTES, Get, Piece

MAX_SERVED_BYTES = 4 * 1024**3  # to one key
MAX_SEARCHES = 512  # of the disk, for one key. The games of a list that we gave need none.

_log = logging.getLogger(__name__)


class VerifiedGame(Protocol):
    """What verifying a record has shown. The history's `PastGame` is one."""

    @property
    def name(self) -> GameName: ...
    @property
    def game(self) -> Game: ...
    @property
    def protocol(self) -> int: ...
    @property
    def club(self) -> Club | None: ...
    @property
    def disputed(self) -> tuple[str, ...]: ...
    def has_seated(self, key: bytes, /) -> bool: ...


class SavedGames(Protocol):
    """What one laptop has saved, as seen from one game."""

    def endings(self, table: bytes) -> Sequence[VerifiedGame]:
        """Give the verified endings of the game that began at this table, the one that counts first."""

    def club_games(self) -> Sequence[GameName] | None:
        """List the other games of this game's club, or give None if our person does not accept it."""

    def read(self, name: GameName) -> bytes:
        """Give a game's record, or nothing."""


def club_list(games: Sequence[GameName]) -> bytes:
    """Join a club's games in the one order that every laptop has."""
    return join_games(sorted(games)[:MAX_CLUB_GAMES])


def list_digest(joined: bytes) -> bytes:
    return digest("club-games", joined)


class GameServer:
    """Answers each `Get` of one game's people, within the limits for each of them."""

    def __init__(self, saved: SavedGames) -> None:
        self._saved = saved
        self._listed: set[GameName] = set()
        self._open: dict[bytes, tuple[Get, bytes]] = {}  # by key: the first `Get` of a file, and the file
        self._bytes = Counter[bytes]()
        self._searches = Counter[bytes]()

    def answer(self, charter: Charter, key: bytes, get: Get) -> Piece:
        """Give the piece that the holder of this link key asks for. `charter` is the newest table's."""
        first = Get(get.kind, get.subject, 0)
        opened, file = self._open.pop(key, (None, b""))
        if opened != first:
            file = self._load(charter, key, get)
            told = f"{len(file)} bytes" if file else "nothing"
            _log.info("link %s: asked for %s, we give %s", key.hex()[:8], describe(get), told)
        if get.offset + PIECE_BYTES < len(file):
            self._open = {k: each for k, each in self._open.items() if charter.person_with(k) is not None}
            self._open[key] = first, file
        data = file[get.offset : get.offset + PIECE_BYTES]
        self._bytes[key] += len(data) if opened == first else len(file)
        return Piece(get, len(file), data)

    def _load(self, charter: Charter, key: bytes, get: Get) -> bytes:
        person = charter.person_with(key)
        if person is None or self._bytes[key] >= MAX_SERVED_BYTES or self._searches[key] >= MAX_SEARCHES:
            return b""
        file = self._find(charter, charter.roster[person].player, get)
        self._searches[key] += get.kind != "club" or not file
        return file if len(file) <= MAX_FILE_BYTES else b""

    def _find(self, charter: Charter, lasting_key: bytes | None, get: Get) -> bytes:
        name = split_games(get.subject)[0] if len(get.subject) == GAME_BYTES else None
        endings: list[VerifiedGame] = []
        if get.kind == "tonight" and name and name in charter.tonight:
            endings = [past for past in self._saved.endings(name.table) if past.name == name]
        elif get.kind == "left" and lasting_key:
            endings = [past for past in self._saved.endings(get.subject) if past.has_seated(lasting_key)]
        elif get.kind == "list":
            joined = club_list(self._saved.club_games() or ())
            if list_digest(joined) != get.subject:
                self._listed.update(split_games(joined))
                return joined
        elif get.kind == "club" and name and name in self._listed:
            return self._saved.read(name)
        served = [past for past in endings if not past.game.is_solo]
        return self._saved.read(served[0].name) if served else b""


def describe(get: Get) -> str:
    """Say what is asked for, in the log."""
    return "the club's list" if get.kind == "list" else f"game {get.subject.hex()[:8]} ({get.kind})"
