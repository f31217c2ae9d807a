"""A guest's or a spectator's wait in somebody's lobby, without I/O.

lost ──found──▶ dialling ──attach──▶ linked ──`started`, then detach──▶ has a charter
 ▲                 │                   │  └────a refusal, then detach──▶ turned away
 └───dial_failed───┴───────────────────┘ detach with no last frame

A lost guest looks for the host, who may have slept, moved or started anew under another key.
"""

import logging
import math
from dataclasses import dataclass

from p2p_selbu import unforeseen
from p2p_selbu.client.commands import Command, InputEnded, LeaveTable, LobbyCommand, Say
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Chat, Status
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import CommandRefused, GameAborted, JoinRefused, Problem, Unreachable
from p2p_selbu.peer.chat import ChatLimiter
from p2p_selbu.peer.lobby.host import lobby_notice
from p2p_selbu.peer.mesh import Wire
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import Charter, free_name
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.frames import Control, Draft, Hello, LobbyChat, OldRelease, Refusal, Started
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


@dataclass(frozen=True, slots=True)
class OpenLobby:
    """A lobby that has answered, by its host's name and key."""

    name: str
    key: bytes


@dataclass(frozen=True, slots=True)
class AwaitedHost:
    """Someone from an earlier table, who is expected to open a new lobby."""

    name: str
    table: Charter
    rematch_of: bytes | None = None  # a table's id. If this host closes the lobby, another may open one.
    # The host has left that table, and perhaps for good. This is raised if no lobby opens at once.
    left_with: Problem | None = None
    wish: Hello | None = None  # a look that asks a rematch's host for another name than our old one


class GuestLobby:
    """Shows what the host sends, finds the host again, and checks the charter before we sign it."""

    def __init__(
        self,
        owner: Owner,
        host: OpenLobby | AwaitedHost,
        emit: Emit,
        *,
        watch: bool,
        patience: float,
        now: float,
    ) -> None:
        """We wait `patience` seconds for a host who is lost. A person, who can leave, has no end to it."""
        awaited = host if isinstance(host, AwaitedHost) else None
        self.charter: Charter | None = None  # once the game has begun
        self.draft: Draft | None = None  # the last one on this link
        self.host_key = host.key if isinstance(host, OpenLobby) else None
        self.host_name = host.name
        self.awaited = awaited  # until we have been in its lobby
        self.is_key_offered = False  # whether a game may begin with our key
        self.is_leaving = False
        self.takes_commands = awaited is not None  # while the game may be starting, they are for the table
        rematch_of = awaited.rematch_of if awaited else None
        self._is_rematch = rematch_of is not None
        self._name = free_name(owner.name, ())
        self._hello = Hello("watch" if watch else "sit", self._name, rematch_of)
        self.look = (awaited and awaited.wish) or Hello("look")  # what to look for the host with
        self._key = Signer(owner.seed).public
        self._has_password = owner.password is not None
        self._emit = emit
        self._patience = patience
        self._wire: Wire | None = None
        self._is_host_old = self._is_closed = False
        self._old_release: tuple[str, ...] = ()  # for the next draft
        self.old_release: tuple[str, ...] = ()  # as the last draft had it
        self._last_frame: Control | None = None
        self._lost_at = now if awaited else None
        self._lost_by = now + OLD_TABLE_SECONDS
        self._starting_until = math.inf
        self._chat_limiter = ChatLimiter()
        self._allowance = TokenBucket(burst=1000, per_second=300)

    @property
    def is_lost(self) -> bool:
        """If so, look before dialling: whoever else has that address now must not get us as a guest."""
        return self._lost_at is not None

    def found(self, key: bytes, answer: Control, now: float) -> bool:
        """Whether this answer to a look is our host's. One who has started anew is known by name."""
        if not isinstance(answer, Draft | Started):
            return False
        if self.awaited and answer.charter == self.awaited.table:
            self._lost_at = min(now, self._lost_by)  # the host is not through with the old table yet
            return False
        ours = {self._name, self.look.name}
        if self.awaited and isinstance(answer, Started) and ours.intersection(answer.charter.names):
            self._lost_at = min(now, self._lost_by)  # with a key that we have given up, so it will fail
            return False
        is_namesake = same_name(answer.charter.names[0], self.host_name)
        is_new_table = isinstance(answer, Draft) or self.awaited is not None
        if answer.charter.roster[0].key != self.host_key and not (is_namesake and is_new_table):
            return False
        self.host_key = key
        return True

    def offer_key(self) -> Hello:
        """What to dial the host with."""
        self.is_key_offered = True
        return self._hello

    def attach(self, wire: Wire, answer: Control, version: int, now: float) -> None:
        """The host has answered our hello, on a link of that version."""
        if self.is_lost and answer == Refusal("not-yet"):
            wire.close()
        else:
            if self.is_lost and not self.awaited:
                self._emit(Status("lobby.found"))
            self._wire, self._lost_at, self.awaited, self._is_closed = wire, None, None, False
            self._is_host_old, self._old_release = VERSIONS[version].is_release_1, ()
            self._starting_until = now + STARTING_SECONDS
            with unforeseen.contained("reading the host's answer"):
                self._take(answer, now)

    def tick(self, now: float) -> None:
        """Take commands again if the host has shown no lobby, or a full one, and does not start."""
        if self._wire and self._last_frame is None and not self.is_leaving and now >= self._starting_until:
            self.takes_commands = True

    def receive(self, frame: bytes, now: float) -> None:
        try:
            with unforeseen.contained("reading the host's frame", Garbled):
                self._take(frames.decode(frame), now)
        except Garbled as error:
            _log.info("we close the link to the host: %s, at %s", str(error), frames.outline(frame))
            raise Problem("door.garbled", detail=str(error)) from None

    def detach(self, now: float) -> float:
        """The link has ended. Raises if that is the end of it, and else says when to look again."""
        last_frame, self._wire, self._last_frame = self._last_frame, None, None
        match last_frame:
            case Started(charter=charter):
                with unforeseen.contained("checking the charter"):
                    self.charter = self._checked(charter)
                    return now
                raise JoinRefused("log.link", address=self.host_name)
            case _ if self.is_leaving:
                return now
            case None:
                return self._retry(now)
            case Refusal(reason=reason) if reason != "not-yet":
                self.is_key_offered = False
                if reason == "closed" and (self._is_rematch or self._patience == math.inf):
                    self._is_closed = not self._is_rematch  # a host often stops only to change an option
                    return self._retry(now)
                raise JoinRefused(f"door.{reason}")
        raise Unreachable("door.not-yet")

    def dial_failed(self, problem: Problem | None, now: float) -> float:
        """Also for a look that did not find the host."""
        if problem and not self.is_lost and not isinstance(problem, Unreachable):
            raise problem
        return self._retry(now)

    @property
    def has_left(self) -> bool:
        """Whether the person has left, and no game has begun that must be told so."""
        return self.is_leaving and self._wire is None and self.charter is None

    def obey(self, command: Command, now: float) -> Problem | None:
        """Gives the reason for a refusal."""
        match command:
            case LeaveTable():
                self._leave()
            case Say() if self._wire:
                try:
                    text = self._chat_limiter.check(command.text, now)
                except Problem as refusal:
                    return refusal
                self._wire.send(frames.encode(LobbyChat(self._name, text)))
            case Say() if not self.awaited:
                return CommandRefused("lobby.reconnecting")
            case _ if not isinstance(command, InputEnded):
                is_hosts = isinstance(command, LobbyCommand)
                return CommandRefused("lobby.host-only" if is_hosts else "table.not-started")
        return None

    def _leave(self) -> None:
        """A host of any release closes the link at this frame, unless `started` is on its way already.

        So we learn whether a game counts on us, and can then sign our leave instead of going missing.
        """
        self.is_leaving, self.takes_commands = True, False
        if self._wire:
            self._wire.send(frames.encode(Refusal("closed")))

    def _retry(self, now: float) -> float:
        if self._lost_at is None:
            self._lost_at, self.draft, self.takes_commands = now, None, True
            self._emit(Status("lobby.closed" if self._is_closed else "lobby.reconnecting"))
        elif self._is_closed and now - self._lost_at >= _CLOSED_SECONDS:
            raise JoinRefused("door.closed")
        elif self.awaited and self.awaited.left_with and now - self._lost_at >= REOPENING_SECONDS:
            raise self.awaited.left_with
        elif now - self._lost_at >= self._patience and not self._is_rematch:
            raise GameAborted("lobby.lost")
        return now + _PAUSE_SECONDS

    def _take(self, control: Control, now: float) -> None:
        if self._wire is None or self._last_frame is not None:
            return
        if not self._allowance.spend(now):
            _log.info("we close the link to the host: too many frames")
            raise Problem("door.garbled", detail="too many frames")
        match control:
            case Draft():
                if self.draft is None:
                    self._starting_until = math.inf
                old = (control.charter.names[0],) if self._is_host_old else self._old_release
                notice = lobby_notice(control, self._key, password=self._has_password, old_release=old)
                self.draft, self.host_name = control, control.charter.names[0]
                # Once the game is sure to begin, a leave must be signed.
                if is_full := len(control.charter.roster) == control.starts_at:
                    self._starting_until = min(self._starting_until, now + STARTING_SECONDS)
                self.takes_commands = not self.is_leaving and (not is_full or now >= self._starting_until)
                self.old_release, self._old_release = old, ()
                self._emit(notice)
            case OldRelease():
                self._old_release = tuple(free_name(name, ()) for name in control.names)
            case LobbyChat():
                self._emit(Chat(free_name(control.name, ()), clean(control.text)))
            case _:
                _log.info("we close the link to the host, who has sent %s", frames.summary(control))
                self._last_frame, self.takes_commands = control, False
                self._wire.close()

    def _checked(self, charter: Charter) -> Charter:
        """We sign only the table that this link's lobby showed last, with one seat in it for us."""
        is_as_shown = self.draft is None or self.draft.charter.fingerprint == charter.fingerprint
        if self._hello.purpose == "watch" or (is_as_shown and charter.seats_as_guest(self._key)):
            return charter
        self.is_key_offered = False
        raise JoinRefused("door.started" if charter.member_with(self._key) is None else "lobby.other-charter")
