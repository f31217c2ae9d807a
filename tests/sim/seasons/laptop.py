"""An honest laptop: a real data folder and its own clock, and the product's code for one seat at one game.

`Player` calls that code in the order of `session/playing.py` and `session/fetching.py`, with no trio.
"""

import io
import json
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from types import SimpleNamespace
from unittest.mock import patch

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.peer.fetch.asking import Fetcher
from p2p_selbu.peer.fetch.serving import GameServer
from p2p_selbu.protocol.wire import fetch
from p2p_selbu.session import evening, remembered
from p2p_selbu.store import players, records, tonight
from p2p_selbu.store.history.fetched import HomeGames
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.home import record_path, records_folder, write_whole
from p2p_selbu.store.journal.format import Contents, Owner
from p2p_selbu.ui.reports import league, settlement
from p2p_selbu.ui.texts import Texts
from tests.sim.seasons import expected

_TEXTS = Texts("en")
_CLOCK = SimpleNamespace(time=None)


@contextmanager
def laptops_from(rng):
    """Give each laptop its own clock, and a secret that follows from the seed."""
    secrets = SimpleNamespace(token_hex=lambda size: rng.randbytes(size).hex())
    with ExitStack() as stack:
        stack.enter_context(patch.object(players, "secrets", secrets))
        for module in evening, remembered, settlement:
            stack.enter_context(patch.object(module, "time", _CLOCK))
        yield


class Laptop:
    def __init__(self, home, season):
        self.home, self.season, self.ahead = home, season, 0
        self.evening, self.members, self.left = expected.Evening(), None, {}  # as the script knows them

    def now(self):
        return self.season.now + self.ahead

    def held(self):
        """The season's games whose files are here, byte for byte."""
        return {self.season.files[path.read_bytes()] for path in records_folder(self.home).glob("*")}

    def use(self):
        """Let the product read this laptop's clock from now on."""
        _CLOCK.time = self.now

    def settle(self):
        return self._json(settlement.show, rate=None, since=None)

    def history(self, club):
        return self._json(league.show, as_csv=False, club=club)

    def _json(self, show, **options):
        self.use()
        with redirect_stdout(io.StringIO()) as printed:
            show(self.home, _TEXTS, as_json=True, **options)
        return json.loads(printed.getvalue())


class Player:
    is_honest = True

    def __init__(self, name, laptop, rng):
        self.name, self.laptop, self.home, self.lasting = name, laptop, laptop.home, (laptop, name)
        self.owner = Owner(rng.randbytes(32), name, None, 0, players.of_person(self.home, name).seed)
        self.key = Signer(self.owner.seed).public

    def recall(self):
        self.laptop.use()
        return remembered._read(self.home)

    def must_bring(self):
        return self.laptop.evening.brought(self.laptop.now(), self.laptop.held())

    def sit(self, first, charter, *, hosts=False):
        self.laptop.use()
        contents = Contents(self.owner, first)
        self._session = SimpleNamespace(
            settings=self, is_player=True, journal=SimpleNamespace(contents=contents, note=contents.take)
        )
        me = charter.person_with(self.key)
        self._replica = SimpleNamespace(
            chain=SimpleNamespace(first=first), charter=charter, me=me, final=None
        )
        self._keeper = evening.EveningKeeper(self._session, self._replica)
        if charter is first:
            remembered.remember_table(self._session, first.club, is_chosen=hosts)
        self._keeper.on_new_base()
        if first.club or charter is not first:
            remembered.remember_table(self._session, first.club, charter)
        self._games = HomeGames(self.home, first)
        self._server = GameServer(self._games)
        self.fetcher = Fetcher(first, self._games.missing_tonight(), tonight.left(self.home))
        if first.club:
            self.fetcher.want_club(self._games.saved_of_club())

    def says_paused(self):
        """Look at the clock, as a seat does twice a second."""
        self.laptop.use()
        self._keeper.look_at_clock()
        return self._session.journal.contents.has_paused

    def next_round(self, charter):
        self.laptop.use()
        self._keeper.on_new_base()
        if charter != self._replica.charter:
            self._replica.charter = charter
            remembered.remember_table(self._session, charter.club, charter)

    def answer(self, key, get):
        """Give the piece, and the seconds that it takes."""
        return self._server.answer(self._replica.charter, key, get), 0

    def verify(self):
        """Check and keep the files that have come. Gives how many there were."""
        count = 0
        while download := self.fetcher.next_check():
            past, data, count = None, bytes(download.data), count + 1
            with suppress(Problem):
                past = summary(records.checked(data, None)[2])
            if past and self.fetcher.accepts(download, past):
                self._games.keep(data, past, download.wanted.kind == "club")
            self.fetcher.checked(download, past)
        return count

    def leave(self):
        self.laptop.use()
        self._keeper.leave()
        self._games.update_club()

    def end(self, played):
        self.laptop.use()
        self._path = record_path(self.home, played.record.started, played.record.hash)
        write_whole(self._path, played.file)
        self._replica.final = played.last
        self._shown = self._keeper.end(played.record)
        self.fetcher.ask_again()

    def end_screen(self, played):
        self._keeper.compare(self._path, played.record)
        self._games.update_club()
        return tonight.running_score(self.home, self.laptop.now(), self._shown)


def fetch_among(table, start, seconds):
    """Carry the frames between a table's people, until the honest have all they can get or time is up."""
    by_key, on_the_way, now = {each.key: each for each in table}, [], start
    honest = {each: [key for key in by_key if key != each.key] for each in table if each.is_honest}
    while now < start + seconds and any(each.fetcher.is_busy(linked) for each, linked in honest.items()):
        for each, linked in honest.items():
            for key, get in each.fetcher.requests(linked, now):
                piece, delay = by_key[key].answer(each.key, fetch.decode(fetch.encode(get)))
                on_the_way.append((now + delay, each, key, fetch.encode(piece)))
        due, on_the_way = [f for f in on_the_way if f[0] <= now], [f for f in on_the_way if f[0] > now]
        for _, each, key, frame in due:
            each.fetcher.receive(key, fetch.decode(frame), now)
        now += 0.02 if sum(each.verify() for each in honest) or due else 2
