"""Laptops that fetch games from each other in memory. Their files only stand for records."""

import dataclasses
from collections import Counter
from functools import cache

from msgspec.structs import replace

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.game.evening import Club
from p2p_selbu.peer.fetch.asking import Fetcher
from p2p_selbu.peer.fetch.serving import GameServer
from p2p_selbu.protocol.wire import fetch
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.records import Record
from tests.game.playing import play_game
from tests.protocol.playing import extended, make_charter, seed_of

CLUB = Club(b"c" * 16, "Torsdag")
_SOUND = {}  # what verifying each file gives


@cache
def _played():
    return summary(Record("00", 0, "00", play_game(0, ["Kari", "Ola"])))


def game(label, *, ending=0, size=100, practice=False, **fields):
    """A version 3 game and its file."""
    label = str(label).encode()
    table, end = digest("test-table", label).hex(), digest("test-end", label, ending).hex()
    past = replace(_played(), **{"table": table, "hash": end, "protocol": 3} | fields)
    if practice:
        past = replace(past, game=dataclasses.replace(past.game, owners=(None, 0)))
    file = digest("test-file", (end + repr(fields)).encode(), int(practice)).ljust(size, b".")
    _SOUND[file] = past
    return past, file


def table(people, tonight=(), club=CLUB):
    charter = extended(make_charter(people, version=3), [seed_of(member) for member in range(people)])
    names = [past.name for past, _ in tonight]
    return Charter.of(3, charter.rules, charter.roster, charter.started, names, club)


class Laptop:
    """One person's saved games, with the server and the fetcher over them."""

    def __init__(self, charter, member, games=(), *, left=(), accepts=True):
        self.charter, self.key = charter, charter.roster[member].key
        self.games = {past.name: (past, file) for past, file in games}
        self.asked = []  # of this laptop
        self.checks = Counter()
        self._accepts = accepts
        self.server = GameServer(self)
        self.fetcher = Fetcher(charter, [name for name in charter.tonight if name not in self.games], left)
        if (listed := self.club_games()) is not None:
            self.fetcher.want_club(listed)

    def endings(self, table):
        found = (past for name, (past, _) in self.games.items() if name.table == table)
        return sorted(found, key=lambda past: past.disputed)

    def club_games(self):
        if self._accepts and self.charter.club:
            return [n for n, (past, _) in self.games.items() if past.club == CLUB or past.protocol < 3]
        return None

    def read(self, name):
        return self.games[name][1]

    def answer(self, key, get):
        """A cheat puts its own in this one's place. None is no answer."""
        return self.server.answer(self.charter, key, get)

    def fetch(self, *others, seconds=30, since=0):
        """Fetch from them, with an answer and a check every 10 ms. Gives the time at which all was done."""
        linked = {each.key: each for each in others}
        for tick in range(seconds * 100):
            now = since + tick / 100
            for key, get in self.fetcher.requests(linked, now):
                linked[key].asked.append(get)
                if piece := linked[key].answer(self.key, fetch.decode(fetch.encode(get))):
                    self.fetcher.receive(key, fetch.decode(fetch.encode(piece)), now)
            if download := self.fetcher.next_check():
                self.checks[download.key] += 1
                past = _SOUND.get(file := bytes(download.data))
                if past and self.fetcher.accepts(download, past):
                    self.games[past.name] = past, file
                self.fetcher.checked(download, past)
            if not self.fetcher.is_busy(linked):
                return now
        return None
