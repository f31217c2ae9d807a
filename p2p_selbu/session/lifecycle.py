"""Holds one person's key, journal and port at one table, through its lobby and its game."""

import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, replace

from p2p_selbu import unforeseen
from p2p_selbu.client.notices import Listening, Status
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.net.addresses import parse_listen
from p2p_selbu.net.discovery.announcement import Announcement, table_id
from p2p_selbu.net.endpoint import Endpoint
from p2p_selbu.net.handshake import LinkAuth
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import ConnectionHandler, redirect_handler
from p2p_selbu.peer.journal_events import Event
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.frames import Hello
from p2p_selbu.session.journal_lease import JournalLease, release_unused
from p2p_selbu.session.rematch import PastTable
from p2p_selbu.session.router import CommandHandler, CommandRouter
from p2p_selbu.store import players
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import CharterNote, Contents, Journal, OldReleaseNote, Opened, Owner
from p2p_selbu.store.verdicts import file as verdict_file

_MAX_ASKED_NAME = 200
_NOT_YET = redirect_handler(lambda: None)


@dataclass(frozen=True, slots=True)
class Handlers:
    """Where commands and connections go just now: to a lobby, to a table, or between the two nowhere."""

    commands: CommandHandler | None = None  # None: they wait for the next phase
    connections: ConnectionHandler = _NOT_YET
    on_move: Callable[[], None] = lambda: None  # our addresses have changed
    oldest_version: Callable[[], int] = lambda: 1  # that a dialer must speak, until there is a charter


@dataclass(frozen=True, slots=True)
class RunContext:
    """What all the steps of one run of a session share."""

    settings: SessionSettings
    router: CommandRouter
    finished: list[PastTable]  # the games that it has played to the end, or is the rematch of
    on_listening: Callable[[SessionSettings], None] = lambda _: None  # is given the settings that hold then


def own_name(settings: SessionSettings) -> str:
    name = settings.name or settings.usual_name or players.login_name()
    return (name or "?").encode("utf-8", "replace").decode()[:_MAX_ASKED_NAME]


def lasting_key(settings: SessionSettings) -> bytes:
    """Give the public lasting key of the person whom these settings seat. It is random if they have none."""
    return Signer(_lasting(settings).seed or secrets.token_bytes(32)).public


def _lasting(settings: SessionSettings) -> players.Lasting:
    if settings.lasting:
        return players.Lasting(settings.lasting)
    if settings.phone:
        return players.of_phone(settings.home, settings.phone.id)
    return players.of_person(settings.home, own_name(settings))


class TableSession(AbstractContextManager["TableSession"]):
    """Holds one table's journal and port, and sends commands and connections to the current phase."""

    def __init__(
        self,
        context: RunContext,
        journal: Journal,
        file: JournalFile | None,
        first: Event,
        news: Problem | None = None,
    ) -> None:
        """Take charge of a journal. `news` is told to the screen once our port is open."""
        self._news = news
        self.journal = journal
        self.owner = journal.contents.owner
        self.lease = JournalLease(file, first)
        self.auth = LinkAuth(Signer(self.owner.seed).private_key, self.owner.password)
        self.router = context.router
        self.context, self.settings = context, context.settings
        self.is_player = file is not None  # has a seat or asks for one, unlike a spectator
        self.verdicts = verdict_file.open_beside(file.path, self.owner.seed) if file else None
        self.endpoint: Endpoint | None = None
        self._phase = Handlers()

    @classmethod
    def fresh(
        cls, context: RunContext, password: str | None, *, watch: bool = False, is_practice: bool = False
    ) -> "TableSession":
        """Begin with a new key. With `watch` we are a spectator, whose journal is never written.

        Practice is in no bill and no league, so it gets no lasting key.
        """
        settings = context.settings
        lasting, news = players.Lasting(None) if is_practice else _lasting(settings)
        via, created = settings.phone.via if settings.phone else None, max(0, time.time_ns() // 1_000_000)
        owner = Owner(secrets.token_bytes(32), own_name(settings), password, created, lasting, via)
        if watch:
            return cls(context, Journal(None, Contents(owner)), None, Event.CREATED, news)
        release_unused(settings.journal_home)
        file = JournalFile.create(settings.journal_home, owner)
        return cls(context, file.journal, file, Event.CREATED, news)

    @classmethod
    def resuming(cls, context: RunContext, file: JournalFile) -> "TableSession":
        return cls(context, file.journal, file, Event.OPENED)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with suppress(Problem):  # what we have heard since we last signed
            self.journal.sync()
        self.lease.release()

    @property
    def address(self) -> str:
        """Where others are likeliest to find us."""
        return str(self.endpoint.addresses[0]) if self.endpoint else ""

    def enter(self, phase: Handlers) -> None:
        self._phase = phase
        self.router.route_to(phase.commands)

    @asynccontextmanager
    async def listening(self, *, prefer: int | None = None, search: bool = False) -> AsyncIterator[None]:
        listen, last = self.settings.listen, next(reversed(self.journal.contents.runs), None)
        if last and listen is None and (before := parse_listen(last.listen)).is_loopback:
            listen = before.host
            self.settings = replace(self.settings, listen=listen)
        prefer = last.port if last else prefer
        async with Endpoint.open(
            parse_listen(listen),
            self.auth,
            self._accept,
            on_move=self._tell_addresses,
            oldest_version=self._oldest_version,
            prefer=prefer,
            search=search,
        ) as endpoint:
            self.endpoint = endpoint
            self.journal.note(Opened(listen, endpoint.port))
            self.journal.sync()
            name, password, lasting = self.owner.name, self.owner.password, self.owner.lasting
            self.context.on_listening(replace(self.settings, name=name, password=password, lasting=lasting))
            self._tell_addresses()
            if self._news:
                self.router.emit(Status(self._news.key, **self._news.facts))
            yield

    def announce(self, charter: Charter, *, playing: int | None = None) -> None:
        """Announce the table on the LAN. `playing` counts the players of a game that has started."""
        if self.owner.via and playing is not None:  # its laptop's own seat does that
            self.withdraw()
        elif self.endpoint and self.is_player:
            table, has_password = table_id(charter.roster[0].key), self.owner.password is not None
            players = len(charter.roster) if playing is None else playing
            self.endpoint.announce(
                Announcement(table, charter.names[0], players, playing is not None, has_password)
            )

    def withdraw(self) -> None:
        if self.endpoint:
            self.endpoint.announce(None)

    def keep(self, charter: Charter, old_release: tuple[str, ...] = ()) -> None:
        """Write the charter to the journal and sync it, so that the seat survives a crash."""
        self.journal.note(CharterNote(pack(charter)))
        if old_release and not VERSIONS[self.journal.contents.version].is_release_1:
            self.journal.note(OldReleaseNote(old_release))
        self.journal.sync()
        self.lease.report(Event.SEATED)

    async def _accept(self, link: Link, hello: Hello) -> None:
        for past in self.context.finished[-1:]:
            with unforeseen.contained("reading a knock for the rematch"):
                past.ending.plan.hear_hello(hello)
        await self._phase.connections(link, hello)

    def _oldest_version(self) -> int:
        charter = self.journal.contents.charter
        return charter.version if charter else self._phase.oldest_version()

    def _tell_addresses(self) -> None:
        """Tell the person and the current phase where others can find us now."""
        for notice in self.endpoint.take_notices() if self.endpoint else ():
            if isinstance(notice, Listening):
                self.router.listening.tell(notice)
            else:
                self.router.emit(notice)
        self._phase.on_move()
