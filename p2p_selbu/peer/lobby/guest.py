"""Decides what a guest or a spectator does while waiting in somebody's lobby. No I/O.

The guest is in one `GuestState`. `_TRANSITIONS` draws the moves between them, and `GuestLobby._become` makes
every one. A wait that ends with no game raises a `Problem`, or ends with `has_left`.
"""

import logging
import math

from msgspec import Struct
from msgspec.structs import replace

from p2p_selbu import unforeseen
from p2p_selbu.client.commands import Command, InputEnded, LeaveTable, LobbyCommand, Rename, Say
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Chat, Status
from p2p_selbu.client.preferences import check_name
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import CommandRefused, GameAborted, GameStarted, JoinRefused, Problem, Unreachable
from p2p_selbu.game.evening import Club
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.peer.chat import ChatLimiter
from p2p_selbu.peer.journal_events import Event, Report
from p2p_selbu.peer.lobby.common import NOBODY_OLDER, lobby_notice, older_releases, sit_hello
from p2p_selbu.peer.lobby.tonight import NOTHING_REMEMBERED, Remembered
from p2p_selbu.peer.mesh import Wire
from p2p_selbu.protocol.versions import VERSIONS, is_newest
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import Charter, free_name
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.frames import (
    AtClub,
    Brought,
    Control,
    Draft,
    Hello,
    LobbyChat,
    NewName,
    OldRelease,
    Refusal,
    Started,
)
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.store.journal.format import Owner
from p2p_selbu.text import clean, same_name

LEAVING_SECONDS = 1
REOPENING_SECONDS = 5
STARTING_SECONDS = 5  # how long the person's commands wait for a game that seems about to start
OLD_TABLE_SECONDS = 120  # how long a host may stay at the old table before it counts as lost
_CLOSED_SECONDS = 60
_PAUSE_SECONDS = 0.5

_log = logging.getLogger(__name__)


class OpenLobby(Struct, frozen=True):
    """A lobby that has answered, by its host's name and key."""

    name: str
    key: bytes


class AwaitedHost(Struct, frozen=True):
    """Someone from an earlier table, who is expected to open a new lobby."""

    name: str
    table: Charter
    rematch_of: bytes | None = None  # a table's id. If this host closes the lobby, another may open one.
    # The host has left that table, and perhaps for good. This is raised if no lobby opens at once.
    left_with: Problem | None = None
    wish: Hello | None = None  # a look that asks a rematch's host for another name than our old one
    key: bytes | None = None  # of that lobby, if we have seen it


class Dialling(Struct, frozen=True):
    """The state in which we dial a lobby that has just answered a look."""


class Awaiting(Struct, frozen=True):
    """The state in which we look for a host who has yet to open the lobby."""

    host: AwaitedHost
    since: float  # moves on while the host is seen at the old table
    latest: float  # but not past this


class Lost(Struct, frozen=True):
    """The state in which we look for a lost host, who may have slept, moved or restarted with a new key."""

    since: float
    is_closed: bool = False  # by the host, who may open it again


class Linked(Struct, frozen=True):
    """The state in which we are in the lobby, on a link to the host."""

    wire: Wire
    version: int  # of the link, and so the newest that the host speaks
    takes_commands: bool
    starting_until: float
    draft: Draft | None = None  # the last one on this link
    older: OldRelease = NOBODY_OLDER  # for the next draft
    club: Club | None = None  # for the next draft too
    brought: tuple[Brought, ...] = ()
    is_renaming: bool = False  # we have left an older host, to sit down again under a new name


class HangingUp(Struct, frozen=True):
    """The state in which the host has sent its last frame, and we wait for the link to end."""

    last_frame: Control
    draft: Draft | None


class Begun(Struct, frozen=True):
    """The state in which the game has begun, with a charter that we have checked."""

    charter: Charter
    draft: Draft | None


GuestState = Dialling | Awaiting | Lost | Linked | HangingUp | Begun

_TRANSITIONS: dict[type[GuestState], set[type[GuestState]]] = {
    Dialling: {Linked, Lost},  # the host answers; the dial fails
    Awaiting: {Linked, Awaiting},  # the host answers; the host is still at the old table
    Lost: {Linked},  # the host answers
    # news from the lobby; a last frame; the link ends without one; it ends because we change our name
    Linked: {Linked, HangingUp, Lost, Dialling},
    HangingUp: {Begun, Lost},  # the link ends after `started`; after `closed`, or as we leave
    Begun: set(),
}


class GuestLobby:
    """Shows what the host sends, finds the host again, and checks the charter before we sign it."""

    def __init__(
        self,
        owner: Owner,
        host: OpenLobby | AwaitedHost,
        emit: Emit,
        report: Report,
        *,
        watch: bool,
        patience: float,
        now: float,
        remembered: Remembered = NOTHING_REMEMBERED,
    ) -> None:
        """Begin by dialling an open lobby, or by looking for an awaited host.

        A lost host is waited for `patience` seconds. That is infinite for a person, who can leave.
        """
        awaited = host if isinstance(host, AwaitedHost) else None
        self.state: GuestState = Awaiting(awaited, now, now + OLD_TABLE_SECONDS) if awaited else Dialling()
        self.is_leaving = False  # what our person wants, in any state
        self.host_key = host.key
        self.host_name = host.name
        self.old_release: tuple[str, ...] = ()  # as the last draft had it
        self.club: Club | None = None  # likewise, at any version
        self.is_host_older = False  # too old to name a club
        self._remembered = remembered
        self.look = (awaited and awaited.wish) or Hello("look")  # what to look for the host with
        rematch_of = awaited.rematch_of if awaited else None
        self._is_rematch = rematch_of is not None
        self._name = free_name(owner.name, ())
        sit = sit_hello(owner, self._name, rematch_of, remembered)
        self._hello = Hello("watch", self._name, rematch_of) if watch else sit
        self._key = Signer(owner.seed).public
        self._has_password = owner.password is not None
        self._emit = emit
        self._report = report
        self._patience = patience
        self._chat_limiter = ChatLimiter()
        self._allowance = TokenBucket(burst=1000, per_second=300)

    @property
    def charter(self) -> Charter | None:
        return self.state.charter if isinstance(self.state, Begun) else None

    @property
    def draft(self) -> Draft | None:
        return self.state.draft if isinstance(self.state, Linked | HangingUp | Begun) else None

    @property
    def is_lost(self) -> bool:
        """Whether the host must be found again before we dial.

        Whoever else has that address now must not get us as a guest.
        """
        return isinstance(self.state, Lost | Awaiting)

    @property
    def takes_commands(self) -> bool:
        """Whether the person's commands are for us. While the game may be starting, they wait for it."""
        is_open = self.state.takes_commands if isinstance(self.state, Linked) else self.is_lost
        return is_open and not self.is_leaving

    @property
    def has_left(self) -> bool:
        """Whether the person has left, and no game has begun that must be told so."""
        return self.is_leaving and isinstance(self.state, Dialling | Awaiting | Lost)

    def found(self, key: bytes, answer: Control, now: float) -> bool:
        """Say whether this answer to a look is our host's. One who has started anew is known by name."""
        if not isinstance(answer, Draft | Started):
            return False
        if isinstance(state := self.state, Awaiting):
            # A game with our name in it has a key that we have given up, so it will fail.
            has_us = not {self._name, self.look.name}.isdisjoint(answer.charter.names)
            if answer.charter == state.host.table or (has_us and isinstance(answer, Started)):
                self._become(replace(state, since=min(now, state.latest)))
                return False
        is_namesake = same_name(answer.charter.names[0], self.host_name)
        is_new_table = isinstance(answer, Draft) or isinstance(state, Awaiting)
        if answer.charter.roster[0].key != self.host_key and not (is_namesake and is_new_table):
            return False
        self.host_key = key
        return True

    def offer_key(self) -> Hello:
        """Give the hello to dial the host with. From now on a game may begin with our key."""
        self._report(Event.KEY_OFFERED)
        return self._hello

    def dial_failed(self, problem: Problem | None, now: float) -> float:
        """Say when to try again after a dial, or a look, that did not reach the host. Raises to give up."""
        if problem and not self.is_lost and not isinstance(problem, Unreachable):
            raise problem
        return self._retry(now)

    def attach(self, wire: Wire, answer: Control, version: int, now: float) -> None:
        """Take the host's answer to our hello, on a link of that version."""
        if self.is_lost and answer == Refusal("not-yet"):
            wire.close()
            return
        if isinstance(self.state, Lost):
            self._emit(Status("lobby.found"))
        self._become(Linked(wire, version, self.takes_commands, now + STARTING_SECONDS))
        with unforeseen.contained("reading the host's answer"):
            self._take(answer, now)

    def receive(self, frame: bytes, now: float) -> None:
        try:
            with unforeseen.contained("reading the host's frame", Garbled):
                self._take(frames.decode(frame), now)
        except Garbled as error:
            _log.info("we close the link to the host: %s, at %s", str(error), frames.outline(frame))
            raise Problem("door.garbled", detail=str(error)) from None

    def tick(self, now: float) -> None:
        """Take commands again if the host has shown no lobby, or a full one, and does not start."""
        if isinstance(self.state, Linked) and now >= self.state.starting_until:
            self._become(replace(self.state, takes_commands=True))

    def detach(self, now: float) -> float:
        """Take the end of the link, and say when to look again. Raises if we were turned away."""
        match self.state:
            case HangingUp(Started(charter=charter), draft):
                with unforeseen.contained("checking the charter"):
                    self._check(charter, draft)
                    self._become(Begun(charter, draft))
                    return now
                raise JoinRefused("log.link", address=self.host_name)
            case Linked() | HangingUp() if self.is_leaving:
                self._become(Lost(now))
            case Linked(is_renaming=True):
                self._become(Dialling())
                return now
            case HangingUp(Refusal(reason=reason)) if reason != "not-yet":
                self._report(Event.TURNED_AWAY)
                if reason != "closed" or not (self._is_rematch or self._patience == math.inf):
                    raise JoinRefused(f"door.{reason}")
                # A host often stops only to change an option.
                return self._retry(now, is_closed=not self._is_rematch)
            case HangingUp():
                raise Unreachable("door.not-yet")
        return now if self.is_leaving else self._retry(now)

    def obey(self, command: Command, now: float) -> Problem | None:
        """Carry out a command, or give the reason for refusing it."""
        match command, self.state:
            case LeaveTable(), state:
                self.is_leaving = True
                # A host of any release closes the link at this frame, unless `started` is on its way already.
                # So we learn whether a game counts on us, and can sign our leave instead of going missing.
                if isinstance(state, Linked):
                    state.wire.send(frames.encode(Refusal("closed")))
            case Say(text=typed), Linked(wire):
                try:
                    text = self._chat_limiter.check(typed, now)
                except Problem as refusal:
                    return refusal
                wire.send(frames.encode(LobbyChat(self._name, text)))
            case Rename(name=typed), Linked(draft=Draft() as draft) as link:
                try:
                    self._rename(link, draft.charter, check_name(typed))
                except Problem as refusal:
                    return refusal
            case Say() | Rename(), Lost():
                return CommandRefused("lobby.reconnecting")
            case _ if not isinstance(command, InputEnded):
                is_hosts = isinstance(command, LobbyCommand)
                return CommandRefused("lobby.host-only" if is_hosts else "table.not-started")
        return None

    def give_up(self) -> None:
        """Report that we have left. Call it once `has_left`, or after `LEAVING_SECONDS` with no game."""
        self._report(Event.LEFT)

    def _rename(self, link: Linked, charter: Charter, name: str) -> None:
        """Ask the host for another name. An older one has no frame for it, so we sit down anew."""
        if (own := charter.member_with(self._key)) is None:
            raise CommandRefused("lobby.name.watcher")
        if any(same_name(name, other) for member, other in enumerate(charter.names) if member != own):
            raise CommandRefused("lobby.name.taken", name=name)
        if VERSIONS[link.version].shares_evening:
            link.wire.send(frames.encode(NewName(name)))
        elif self._is_rematch:  # its host would keep its reservation for the old name
            raise CommandRefused("lobby.name.kept")
        else:
            self._become(replace(link, is_renaming=True))
            link.wire.send(frames.encode(Refusal("closed")))
        self._name = self._name if self._is_rematch else name
        self._hello = replace(self._hello, name=self._name, new_name=name)

    def _become(self, state: GuestState) -> None:
        old, new = type(self.state), type(state)
        assert new in _TRANSITIONS[old], f"{old.__name__} cannot become {new.__name__}"
        self.state = state

    def _retry(self, now: float, *, is_closed: bool = False) -> float:
        """Say when to look for the host again. Raises if we have waited long enough."""
        match self.state:
            case Dialling() | Linked() | HangingUp():
                self._become(Lost(now, is_closed))
                self._emit(Status("lobby.closed" if is_closed else "lobby.reconnecting"))
            case Lost(since, is_closed=True) if now - since >= _CLOSED_SECONDS:
                raise JoinRefused("door.closed")
            case Awaiting(host, since) if host.left_with and now - since >= REOPENING_SECONDS:
                raise host.left_with
            case Lost(since) | Awaiting(_, since) if now - since >= self._patience and not self._is_rematch:
                raise GameAborted("lobby.lost")
        return now + _PAUSE_SECONDS

    def _take(self, control: Control, now: float) -> None:
        """Handle a frame from the host. Any frame but news of the lobby is the link's last."""
        if not isinstance(link := self.state, Linked):
            return
        if not self._allowance.spend(now):
            _log.info("we close the link to the host: too many frames")
            raise Problem("door.garbled", detail="too many frames")
        match control:
            case Draft():
                self._show(link, control, now)
            case OldRelease():
                safe = (
                    tuple(free_name(name, ()) for name in each) for each in (control.names, control.release_2)
                )
                self._become(replace(link, older=OldRelease(*safe)))
            case Brought() if VERSIONS[link.version].shares_evening:
                others = [each for each in link.brought if each.key != control.key]
                self._become(replace(link, brought=(*others[-MAX_SEATS:], control)))
            case AtClub(club=club) if VERSIONS[link.version].shares_evening:
                self._become(replace(link, club=club._replace(name=clean(club.name) or "?")))
            case LobbyChat():
                self._emit(Chat(free_name(control.name, ()), clean(control.text)))
            case _:
                _log.info("we close the link to the host, who has sent %s", frames.summary(control))
                self._become(HangingUp(control, link.draft))
                link.wire.close()

    def _show(self, link: Linked, draft: Draft, now: float) -> None:
        host_name = draft.charter.names[0]
        older = link.older
        if not is_newest(link.version):  # such a host does not name itself
            host = older_releases([(host_name, link.version)])
            older = OldRelease(host.names or older.names, host.release_2)
        charter = draft.charter
        club = charter.club if charter.abilities.shares_evening else link.club
        brought = tuple(each for each in link.brought if charter.member_with(each.key) is not None)
        # Our own list is shown as we sent it, whatever the host has passed on.
        own = Brought(self._key, self._hello.games, ())
        notice = lobby_notice(
            draft,
            self._key,
            self._remembered,
            password=self._has_password,
            older=older,
            brought=(*brought, own),
            club=club,
        )
        until = link.starting_until if link.draft else math.inf
        # Once the game is sure to begin, a leave must be signed.
        if is_full := len(draft.charter.roster) == draft.starts_at:
            until = min(until, now + STARTING_SECONDS)
        shown = Linked(link.wire, link.version, not is_full or now >= until, until, draft)
        self._become(replace(shown, brought=brought, is_renaming=link.is_renaming))
        self.club, self.is_host_older = club, not VERSIONS[link.version].shares_evening
        self.host_name, self.old_release = host_name, older.names
        self._emit(notice)

    def _seats_us(self, charter: Charter) -> bool:
        """Whether the charter has one seat for us, under our own lasting key if it can carry one.

        A host could sign our seat's key with a lasting key of its own, and so take our winnings.
        """
        member = charter.member_with(self._key)
        if member is None or not charter.seats_as_guest(self._key):
            return False
        return not charter.abilities.shares_evening or charter.roster[member].player == self._hello.player

    def _check(self, charter: Charter, draft: Draft | None) -> None:
        """Raise unless this is the table that the link's lobby showed last, with one seat in it for us."""
        is_as_shown = draft is None or draft.charter.fingerprint == charter.fingerprint
        if self._hello.purpose == "watch" or (is_as_shown and self._seats_us(charter)):
            return
        self._report(Event.TURNED_AWAY)
        if charter.member_with(self._key) is None:
            raise GameStarted("door.started")
        raise JoinRefused("lobby.other-charter")
