"""Decides whom to ask for each saved game that we lack, which record to verify next, and which to keep.

Every person is asked for every game that we lack until one gives it, one file at a time from each. A game
that is on its way is reserved for its sender, but only for a time, so that nobody can hold it back.
Whoever sends a false file, or is too slow, is asked for nothing more.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import get_args

from p2p_selbu.game.evening import GAME_BYTES, GameName, join_games, split_games
from p2p_selbu.peer.fetch.serving import VerifiedGame, club_list, describe, list_digest
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.fetch import MAX_CLUB_GAMES, MAX_FILE_BYTES, PIECE_BYTES, Get, Kind, Piece
from p2p_selbu.ratelimit import TokenBucket

MAX_FETCHED_BYTES = 2 * 1024**3  # from one key
MAX_CHECKS = 5000  # of one key's records
MAX_NOT_GIVEN = 100  # of the games that one key lists
MAX_UNCHECKED = 8  # of one key's records, in memory
RESERVED_SECONDS = 3
REPEAT_SECONDS = 6  # a `Get` is lost with its link
FILE_SECONDS = 120  # for a file to come, and as long again to be verified

_ORDER: tuple[Kind, ...] = get_args(Kind)
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Download:
    """One file from one person: on its way, or whole and not yet verified."""

    key: bytes
    wanted: Get  # its first piece
    deadline: float
    reserved_until: float
    data: bytearray = field(default_factory=bytearray)
    ask_at: float = -math.inf
    is_taken: bool = False  # by a worker

    @property
    def next_get(self) -> Get:
        return Get(self.wanted.kind, self.wanted.subject, len(self.data))


@dataclass(eq=False)
class _Sender:
    """What we have yet to ask one person for, in order, and what they have cost us."""

    unasked: dict[Get, None]
    download: Download | None = None
    bytes_sent: int = 0
    checks: int = 0
    not_given: int = 0
    pace: TokenBucket = field(default_factory=lambda: TokenBucket(burst=100, per_second=100))


class Fetcher:
    """Fetches what one laptop lacks from the people of one game. People are known by their links' keys."""

    def __init__(self, charter: Charter, missing: Iterable[GameName], left: Iterable[bytes]) -> None:
        """Begin by wanting tonight's `missing` games, and the records of the tables that we `left` early.

        `charter` is that of this game's first table.
        """
        self._table, self._club = charter.id, charter.club and charter.club.id
        self._club_games = set[GameName]()
        self._wanted = dict.fromkeys(_game("tonight", name) for name in missing)
        self._wanted |= dict.fromkeys(Get("left", table, 0) for table in left if table != charter.id)
        self._senders = defaultdict[bytes, _Sender](lambda: _Sender(dict(self._wanted)))
        self._dropped: set[bytes] = set()
        self._unchecked: list[Download] = []
        self._has_club = self._has_given_up = False

    def want_club(self, games: Sequence[GameName]) -> None:
        """Also fetch the club's games, except the `games` that we have. Call it once the club is accepted."""
        self._club_games.update(games)
        self._has_club = True
        self._ask_for_lists()

    def needs(self, key: bytes) -> bool:
        """Whether we may yet ask this person for something."""
        return bool(self._senders[key].unasked)

    def is_busy(self, linked: Collection[bytes]) -> bool:
        """Whether a record has yet to be verified, or we may yet ask one of these people for something."""
        return bool(self._unchecked) or any(map(self.needs, linked))

    def awaits_tonight(self, linked: Collection[bytes]) -> bool:
        """Whether one of tonight's games may yet come."""
        firsts = [next(iter(self._senders[key].unasked)) for key in linked if self.needs(key)]
        return any(get.kind == "tonight" for get in (*firsts, *(each.wanted for each in self._unchecked)))

    def awaits_club(self, linked: Collection[bytes]) -> bool:
        """Whether somebody has listed a game of the club that has yet to come."""
        unasked = (get for key in linked for get in self._senders[key].unasked)
        return any(get.kind == "club" for get in chain(unasked, (each.wanted for each in self._unchecked)))

    def ask_again(self) -> None:
        """Ask everyone once more for tonight's games and the club's list, which may have grown."""
        missing = {get: None for get in self._wanted if get.kind == "tonight"}
        for key, sender in self._senders.items():
            sender.unasked = {} if key in self._dropped else missing | sender.unasked
        if self._has_club and not self._has_given_up:
            self._ask_for_lists()

    def requests(self, linked: Collection[bytes], now: float) -> list[tuple[bytes, Get]]:
        """Give the requests that are due, each with the key to send it to."""
        due = []
        for key, sender in self._senders.items():
            if key not in linked and sender.download and now >= sender.download.deadline:
                sender.download = None
        for key in filter(self.needs, linked):
            sender = self._senders[key]
            download = sender.download = sender.download or self._begin(key, now)
            if sender.bytes_sent >= MAX_FETCHED_BYTES or sender.checks >= MAX_CHECKS:
                self._drop(key, "we have taken all that one person may send in one game")
            elif sender.not_given >= MAX_NOT_GIVEN:
                self._drop(key, "it lists games that it does not give")
            elif download and now >= download.deadline:
                self._drop(key, f"{describe(download.wanted)} has not come in {FILE_SECONDS} s")
            elif download and now >= download.ask_at and sender.pace.spend(now):
                download.ask_at = now + REPEAT_SECONDS
                due.append((key, download.next_get))
        return due

    def receive(self, key: bytes, piece: Piece, now: float) -> bool:
        """Take a piece, and return whether we were waiting for it."""
        sender = self._senders.get(key)
        if not (sender and (download := sender.download)) or piece.get != download.next_get:
            return False
        if download.ask_at == -math.inf:
            return False
        wanted, rest = download.wanted, piece.size - len(download.data)
        most = MAX_CLUB_GAMES * GAME_BYTES if wanted.kind == "list" else MAX_FILE_BYTES
        if piece.size and (piece.size > most or len(piece.data) != min(rest, PIECE_BYTES)):
            self._drop(key, f"{len(piece.data)} bytes of {piece.size} are no piece of {describe(wanted)}")
            return True
        download.data += piece.data
        download.ask_at = -math.inf
        sender.bytes_sent += len(piece.data)
        if rest <= PIECE_BYTES:
            sender.download = None
            del sender.unasked[wanted]
            sender.not_given += wanted.kind == "club" and not piece.size
            if piece.size and wanted.kind == "list":
                self._take_list(key, bytes(download.data))
            elif piece.size:
                download.reserved_until = now + (FILE_SECONDS if wanted.kind == "club" else RESERVED_SECONDS)
                self._unchecked.append(download)
        return True

    def next_check(self) -> Download | None:
        """Give the most urgent record to verify. Senders take turns. Call `checked` with what is found."""
        waiting = [each for each in self._unchecked if not each.is_taken]
        if not waiting:
            return None
        download = min(waiting, key=lambda d: (_ORDER.index(d.wanted.kind), self._senders[d.key].checks))
        sender = self._senders[download.key]
        download.is_taken = True
        sender.checks += 1
        return download

    def accepts(self, download: Download, past: VerifiedGame) -> bool:
        """Whether a sound record is the game that was asked for, and so is to be saved."""
        if past.game.is_solo:
            return False
        if download.wanted.kind == "left":
            return past.name.table == download.wanted.subject
        # An older release's record cannot name a club, so there the list's word is all that we have.
        belongs = self._is_of_club(past) or not VERSIONS[past.protocol].shares_evening
        return join_games([past.name]) == download.wanted.subject and (
            belongs or download.wanted.kind != "club"
        )

    def checked(self, download: Download, past: VerifiedGame | None) -> None:
        """Take the outcome of a check: None unless the record is sound. Save one that we accept first."""
        self._unchecked.remove(download)
        wanted = download.wanted
        if past is None or not self.accepts(download, past):
            fault = "no sound record" if past is None else "another game, practice, or not the club's"
            self._drop(download.key, f"what came as {describe(wanted)} is {fault}")
            return
        _log.info("link %s: we have fetched %s", download.key.hex()[:8], describe(wanted))
        done = {_game("tonight", past.name)}
        if not past.disputed:  # or else a minority may have made it, and another may have the true end
            done.add(Get("left", past.name.table, 0))
        if wanted.kind == "club" or self._is_of_club(past):
            self._club_games.add(past.name)
            done.add(_game("club", past.name))
        self._forget(done)
        if len(self._club_games) >= MAX_CLUB_GAMES:
            self.give_up("list")

    def give_up(self, kind: Kind) -> bool:
        """Fetch no more of this kind, nor of any less urgent. Returns whether we had not given up before."""
        is_first, self._has_given_up = not self._has_given_up, True
        known = {
            *(get for queue in self._queues for get in queue),
            *(each.wanted for each in self._unchecked),
        }
        self._forget({get for get in known if _ORDER.index(get.kind) >= _ORDER.index(kind)})
        return is_first

    @property
    def _queues(self) -> list[dict[Get, None]]:
        """What is still to be asked of a newcomer, and of each person that we still fetch from."""
        return [
            self._wanted,
            *(each.unasked for key, each in self._senders.items() if key not in self._dropped),
        ]

    def _ask_for_lists(self) -> None:
        get = Get("list", list_digest(club_list(list(self._club_games))), 0)
        for queue in self._queues:
            queue[get] = None

    def _begin(self, key: bytes, now: float) -> Download | None:
        """Choose the next file to ask this person for, unless too much of theirs is still unverified."""
        theirs = [len(each.data) for each in self._unchecked if each.key == key]
        if len(theirs) >= MAX_UNCHECKED or sum(theirs) >= MAX_FILE_BYTES:
            return None
        coming = [*self._unchecked, *(each.download for each in self._senders.values() if each.download)]
        begun = {each.wanted for each in coming}
        reserved = {each.wanted for each in coming if now < each.reserved_until}
        free = (get for get in self._senders[key].unasked if get.kind == "list" or get not in reserved)
        wanted = next(free, None)
        if wanted and wanted.kind == "club" and wanted in begun:
            wanted = next((get for get in free if get not in begun), wanted)
        return Download(key, wanted, now + FILE_SECONDS, now + RESERVED_SECONDS) if wanted else None

    def _take_list(self, key: bytes, joined: bytes) -> None:
        if len(joined) % GAME_BYTES:
            self._drop(key, "its list of the club's games is cut short")
        elif len(self._club_games) < MAX_CLUB_GAMES and not self._has_given_up:
            names = (name for name in split_games(joined) if name.table != self._table)
            new = dict.fromkeys(_game("club", name) for name in names if name not in self._club_games)
            _log.info("link %s: it lists %d games of the club that we lack", key.hex()[:8], len(new))
            self._senders[key].unasked.update(new)

    def _is_of_club(self, past: VerifiedGame) -> bool:
        return past.club is not None and past.club.id == self._club

    def _forget(self, done: Collection[Get]) -> None:
        self._unchecked = [each for each in self._unchecked if each.is_taken or each.wanted not in done]
        for queue in self._queues:
            for get in done:
                queue.pop(get, None)
        for sender in self._senders.values():
            if sender.download and sender.download.wanted in done:
                sender.download = None

    def _drop(self, key: bytes, why: str) -> None:
        _log.info("link %s: we fetch no more games from it: %s", key.hex()[:8], why)
        self._dropped.add(key)
        sender = self._senders[key]
        sender.unasked, sender.download = {}, None
        self._unchecked = [each for each in self._unchecked if each.key != key or each.is_taken]


def _game(kind: Kind, name: GameName) -> Get:
    return Get(kind, join_games([name]), 0)
