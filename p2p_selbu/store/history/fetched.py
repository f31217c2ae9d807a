"""Finds the games that the home lacks or can serve, and saves those that were fetched."""

import shutil
from contextlib import suppress
from pathlib import Path

from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.game.evening import GameName
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.fetch import MAX_FILE_BYTES
from p2p_selbu.store import clubs, tonight
from p2p_selbu.store.history import lookup
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.stats import one_for_each_table
from p2p_selbu.store.home import read_limited, writing

FREE_BYTES = 64 * 1024**2  # that fetching leaves on the disk, for the journal and the game's own record
FREE_BYTES_FOR_CLUB = 1024**3
_BATCH = 100  # games that are added to the club's file together


def read_record(path: Path) -> bytes:
    """Give a file's bytes, or nothing if it cannot be read or is too large to serve."""
    with suppress(OSError, Problem):
        return read_limited(path, MAX_FILE_BYTES)
    return b""


class HomeGames:
    """The games in a home, as seen from one game. Every call blocks, and one is made at a time."""

    def __init__(self, home: Path, first: Charter) -> None:
        self._home = home
        self._first = first
        self._paths: dict[GameName, Path] = {}
        self._missing: list[GameName] = []
        self._unlisted: list[PastGame] = []

    def missing_tonight(self) -> list[GameName]:
        """List those of tonight's games that have no file here, or a damaged one."""
        found = lookup.find(self._home, [name.table for name in self._first.tonight])
        self._missing = [name for name in self._first.tonight if name not in found]
        return self._missing

    def unverified(self) -> list[Path]:
        """List the files that were copied here, if there is a club and they were too many for the lobby."""
        return lookup.pile(self._home) if self._first.club else []

    def note_verified(self, path: Path, data: bytes, past: PastGame) -> None:
        if read_record(path) == data:  # or else it is still being copied
            lookup.note_verified(self._home, path, past)

    def endings(self, table: bytes) -> list[PastGame]:
        found = lookup.find(self._home, [table])
        self._paths |= {name: saved.path for name, saved in found.items()}
        endings = [saved.past for saved in found.values()]
        counted = one_for_each_table(endings)
        return sorted(endings, key=lambda past: past not in counted)

    def club_games(self) -> list[GameName] | None:
        is_accepted = self._first.club and clubs.of_table(self._home, self._first.id)
        return self.saved_of_club() if is_accepted else None

    def saved_of_club(self) -> list[GameName]:
        self._paths |= (games := clubs.games(self._home, self._first.club.id) if self._first.club else {})
        return [name for name in games if name.table != self._first.id]

    def read(self, name: GameName) -> bytes:
        return read_record(self._paths[name]) if name in self._paths else b""

    def keep(self, data: bytes, past: PastGame, is_for_club: bool) -> bool:
        """Save a verified record, and return whether it is here. Raises `StorageError` if there is no room.

        A table that is not accepted may be a stranger's, so it adds only the games that a member played.
        """
        club = self._first.club
        if is_for_club and club and not clubs.trusts(self._home, self._first.id, club.id, past):
            # It is not asked for again, so one that we need for another reason must stay.
            if past.name not in self._first.tonight and past.name.table not in tonight.left(self._home):
                return False
            is_for_club = False
        if past.name not in self._paths or past.name in self._missing:
            spare = FREE_BYTES_FOR_CLUB if is_for_club else FREE_BYTES
            with writing(self._home):
                if shutil.disk_usage(self._home).free < spare + len(data):
                    raise StorageError("fetch.no-room", folder=self._home, megabytes=spare // 2**20)
            self._paths[past.name] = lookup.keep(self._home, data, past)
        if is_for_club or (club and past.club == club):
            self._unlisted.append(past)
        if len(self._unlisted) >= _BATCH:
            self.update_club()
        return True

    def update_club(self) -> None:
        """Note the club's newly kept games, and their people, in the club's file."""
        games, self._unlisted = self._unlisted, []
        if games and self._first.club:
            with suppress(Problem):  # they are on the disk, and a game that is not listed is asked for again
                clubs.add(self._home, self._first.club.id, games)
