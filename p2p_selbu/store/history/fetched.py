"""The home's side of fetching games: what we lack, what we can serve, and saving what has come."""

import shutil
from contextlib import suppress
from pathlib import Path

from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.game.evening import GameName
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.fetch import MAX_FILE_BYTES
from p2p_selbu.store import clubs
from p2p_selbu.store.history import lookup
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.stats import one_for_each_table
from p2p_selbu.store.home import read_limited, writing

FREE_BYTES = 64 * 1024**2  # that fetching leaves on the disk, for the journal and the game's own record
FREE_BYTES_FOR_CLUB = 1024**3
_BATCH = 100  # games that are added to the club's file together


class HomeGames:
    """The games in a home, as seen from one game. Every call blocks, and one is made at a time."""

    def __init__(self, home: Path, first: Charter) -> None:
        self._home = home
        self._first = first
        self._paths: dict[GameName, Path] = {}
        self._unlisted: list[PastGame] = []

    def missing_tonight(self) -> list[GameName]:
        self._paths |= lookup.held(self._home) if self._first.tonight else {}
        return [name for name in self._first.tonight if name not in self._paths]

    def endings(self, table: bytes) -> list[PastGame]:
        found = lookup.find(self._home, [table])
        self._paths |= {name: saved.path for name, saved in found.items()}
        endings = [saved.past for saved in found.values()]
        counted = one_for_each_table(endings)
        return sorted(endings, key=lambda past: past not in counted)

    def club_games(self) -> list[GameName] | None:
        club = self._first.club
        if club is None or clubs.of_table(self._home, self._first.id) is None:
            return None
        self._paths |= (games := clubs.games(self._home, club.id))
        return [name for name in games if name.table != self._first.id]

    def read(self, name: GameName) -> bytes:
        with suppress(KeyError, OSError, Problem):
            return read_limited(self._paths[name], MAX_FILE_BYTES)
        return b""

    def keep(self, data: bytes, past: PastGame, is_for_club: bool) -> None:
        """Save a verified record, unless we have that game. Raises `StorageError` if there is no room."""
        if past.name not in self._paths:
            spare = FREE_BYTES_FOR_CLUB if is_for_club else FREE_BYTES
            with writing(self._home):
                if shutil.disk_usage(self._home).free < spare + len(data):
                    raise StorageError("fetch.no-room", folder=self._home, megabytes=spare // 2**20)
            self._paths[past.name] = lookup.keep(self._home, data, past)
        if is_for_club or (past.club and past.club == self._first.club):
            self._unlisted.append(past)
        if len(self._unlisted) >= _BATCH:
            self.update_club()

    def update_club(self) -> None:
        """Note the club's newly kept games, and their people, in the club's file."""
        games, self._unlisted = self._unlisted, []
        if games and self._first.club:
            with suppress(Problem):  # they are on the disk, and a game that is not listed is asked for again
                clubs.add(self._home, self._first.club.id, games)
