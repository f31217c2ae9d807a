"""A guest's or a spectator's wait in somebody's lobby, without I/O.

dialling ──attach──▶ linked ──`started`, then detach──▶ has a charter
  ▲  │                 │  └────a refusal, then detach──▶ turned away
  └──┴──dial_failed, or detach with no last frame
"""

from p2p_selbu.client.commands import Command, InputEnded, LobbyCommand, Say
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Chat, Status
from p2p_selbu.errors import CommandRefused, GameAborted, JoinRefused, Problem, Unreachable
from p2p_selbu.peer.chat import ChatLimiter
from p2p_selbu.peer.host_lobby import lobby_notice
from p2p_selbu.peer.mesh import Wire
from p2p_selbu.protocol import frames
from p2p_selbu.protocol.charter import Charter, free_name
from p2p_selbu.protocol.codec import Garbled
from p2p_selbu.protocol.frames import Control, Draft, Hello, LobbyChat, Refusal, Started
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.text import clean

_RETURN_SECONDS = 10
_PAUSE_SECONDS = 0.5


class GuestLobby:
    """Shows what the host sends, says when to dial again, and checks the charter before we sign it."""

    def __init__(self, key: bytes, name: str, emit: Emit, *, watch: bool, has_password: bool) -> None:
        self.charter: Charter | None = None  # once the game has begun
        self.draft: Draft | None = None  # the last one on this link
        self.is_turned_away = False  # for good: no game can begin with our key
        self.takes_commands = False  # while the game may be starting, they are for the table
        self._name = free_name(name, ())
        self.hello = Hello("watch" if watch else "sit", self._name)
        self._key = key
        self._emit = emit
        self._has_password = has_password
        self._wire: Wire | None = None
        self._last_frame: Control | None = None
        self._lost_at: float | None = None
        self._chat_limiter = ChatLimiter()
        self._allowance = TokenBucket(burst=1000, per_second=300)

    def attach(self, wire: Wire, answer: Control, now: float) -> None:
        """The host has answered our `hello`."""
        if self._lost_at is not None and answer == Refusal("not-yet"):
            wire.close()
        else:
            self._wire, self._lost_at = wire, None
            self._take(answer, now)

    def receive(self, frame: bytes, now: float) -> None:
        try:
            self._take(frames.decode(frame), now)
        except Garbled as error:
            raise Problem("door.garbled", detail=str(error)) from None

    def detach(self, now: float) -> float:
        """The link has ended. Raises if that is the end of it, and else says when to dial again."""
        self._wire = None
        match self._last_frame:
            case None:
                return self._retry(now)
            case Started(charter=charter):
                self.charter = self._checked(charter)
                return now
            case Refusal(reason=reason) if reason != "not-yet":
                self.is_turned_away = True
                raise JoinRefused(f"door.{reason}")
        raise Unreachable("door.not-yet")

    def dial_failed(self, problem: Problem, now: float) -> float:
        if self._lost_at is None and not isinstance(problem, Unreachable):
            raise problem
        return self._retry(now)

    def obey(self, command: Command, now: float) -> Problem | None:
        """Gives the reason for a refusal."""
        if isinstance(command, InputEnded):
            return None
        if not isinstance(command, Say):
            return CommandRefused(
                "lobby.host-only" if isinstance(command, LobbyCommand) else "table.not-started"
            )
        if self._wire is None:
            return CommandRefused("lobby.reconnecting")
        try:
            text = self._chat_limiter.check(command.text, now)
        except Problem as refusal:
            return refusal
        self._wire.send(frames.encode(LobbyChat(self._name, text)))
        return None

    def _retry(self, now: float) -> float:
        """The network may come back, and so may a host whose game began just as it crashed."""
        if self._lost_at is None:
            self._lost_at, self.draft, self.takes_commands = now, None, True
            self._emit(Status("lobby.reconnecting"))
        elif now - self._lost_at >= _RETURN_SECONDS:
            raise GameAborted("lobby.lost")
        return now + _PAUSE_SECONDS

    def _take(self, control: Control, now: float) -> None:
        if self._wire is None or self._last_frame is not None:
            return
        if not self._allowance.spend(now):
            raise Problem("door.garbled", detail="too many frames")
        match control:
            case Draft():
                self.draft = control
                # Once the game is sure to begin, a leave must be signed.
                self.takes_commands = len(control.charter.roster) != control.starts_at
                self._emit(lobby_notice(control, self._key, password=self._has_password))
            case LobbyChat():
                self._emit(Chat(free_name(control.name, ()), clean(control.text)))
            case _:
                self._last_frame, self.takes_commands = control, False
                self._wire.close()

    def _checked(self, charter: Charter) -> Charter:
        """We sign only the table that this link's lobby showed last, with one seat in it for us."""
        is_as_shown = self.draft is None or self.draft.charter.fingerprint == charter.fingerprint
        if self.hello.purpose == "watch" or (is_as_shown and charter.seats_as_guest(self._key)):
            return charter
        self.is_turned_away = True
        raise JoinRefused("door.started" if charter.member_with(self._key) is None else "lobby.other-charter")
