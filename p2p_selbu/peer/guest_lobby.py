"""A guest's or a spectator's wait in somebody's lobby."""

from contextlib import suppress

import trio

from p2p_selbu.client.commands import Command, LobbyCommand, Say
from p2p_selbu.client.notices import Chat, Status
from p2p_selbu.errors import CommandRefused, GameAborted, JoinRefused, Problem, Unreachable
from p2p_selbu.net.dial import dial
from p2p_selbu.net.handshake import LinkAuth
from p2p_selbu.net.link import Link
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.chat import ChatLimiter
from p2p_selbu.peer.host_lobby import lobby_notice
from p2p_selbu.protocol import frames
from p2p_selbu.protocol.charter import Charter, free_name
from p2p_selbu.protocol.codec import Garbled
from p2p_selbu.protocol.frames import Control, Draft, Hello, LobbyChat, Refusal, Started
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.session.probe import ProbedTable
from p2p_selbu.session.router import CommandRouter
from p2p_selbu.store.journal.lookup import seats_as_guest
from p2p_selbu.text import clean

_RETURN_SECONDS = 10
_PAUSE_SECONDS = 0.5


class GuestLobby:
    def __init__(
        self, router: CommandRouter, auth: LinkAuth, host: ProbedTable, name: str, *, watch: bool
    ) -> None:
        self.is_turned_away = False  # for good: no game can begin with our key
        self._router = router
        self._auth = auth
        self._host = host
        self._name = free_name(name, ())
        self._watch = watch
        self._draft: Draft | None = None
        self._last_word: Control | None = None
        self._pipe: QueuedLink | None = None
        self._chat_limiter = ChatLimiter()
        self._allowance = TokenBucket(burst=1000, per_second=300)

    async def wait(self) -> Charter:
        self._router.close()
        try:
            opening = await self._knock()
        except Unreachable:
            opening = await self._knock_again()
        while True:
            await self._visit(*opening)
            match self._last_word:
                case Started(charter=charter):
                    return self._checked(charter)
                case Refusal(reason=reason) if reason != "not-yet":
                    self.is_turned_away = True
                    raise JoinRefused(f"door.{reason}")
                case None:
                    opening = await self._knock_again()
                case _:
                    raise Unreachable("door.not-yet")

    def host_address(self) -> str | None:
        """The one that worked for us, unless it works only on this machine."""
        if self._host.address.is_loopback:
            return self._draft.address if self._draft else None
        return str(self._host.address)

    async def _knock(self) -> tuple[Link, Control]:
        purpose = Hello("watch" if self._watch else "sit", self._name)
        return await dial(self._host.address, self._auth, purpose, key=self._host.key)

    async def _knock_again(self) -> tuple[Link, Control]:
        """The network may come back, and so may a host whose game began just as it crashed."""
        self._draft = None
        self._router.open(self._obey)
        self._router.emit(Status("lobby.reconnecting"))
        with trio.move_on_after(_RETURN_SECONDS):
            while True:
                await trio.sleep(_PAUSE_SECONDS)
                with suppress(Problem):
                    link, answer = await self._knock()
                    if answer != Refusal("not-yet"):
                        return link, answer
                    await link.aclose()
        raise GameAborted("lobby.lost")

    async def _visit(self, link: Link, answer: Control) -> None:
        self._pipe, self._last_word = QueuedLink(link), None
        self._take(answer)
        await self._pipe.run(self._hear)
        self._pipe = None

    def _hear(self, frame: bytes) -> None:
        try:
            self._take(frames.decode(frame))
        except Garbled as error:
            raise Problem("door.garbled", detail=str(error)) from None

    def _take(self, control: Control) -> None:
        if not self._allowance.spend(trio.current_time()):
            raise Problem("door.garbled", detail="too many frames")
        match control:
            case _ if self._last_word is not None:
                pass
            case Draft():
                self._draft = control
                # Once the game is sure to begin, commands are for the table: a leave must be signed.
                if len(control.charter.roster) == control.starts_at:
                    self._router.close()
                else:
                    self._router.open(self._obey)
                has_password = self._auth.password is not None
                self._router.emit(lobby_notice(control, self._auth.identity.key, password=has_password))
            case LobbyChat():
                self._router.emit(Chat(free_name(control.name, ()), clean(control.text)))
            case _ if self._pipe:
                self._last_word = control
                self._router.close()
                self._pipe.close()

    def _checked(self, charter: Charter) -> Charter:
        """We sign only the table that this link's lobby showed last, with one seat in it for us."""
        key = self._auth.identity.key
        is_as_shown = self._draft is None or self._draft.charter.fingerprint == charter.fingerprint
        if self._watch or (is_as_shown and seats_as_guest(charter, key)):
            return charter
        self.is_turned_away = True
        raise JoinRefused("door.started" if charter.member_with(key) is None else "lobby.other-charter")

    def _obey(self, command: Command) -> Problem | None:
        if isinstance(command, LobbyCommand):
            return CommandRefused("lobby.host-only")
        if not isinstance(command, Say):
            return self._router.before_the_game(command)
        if self._pipe is None:
            return CommandRefused("lobby.reconnecting")
        try:
            text = self._chat_limiter.check(command.text, trio.current_time())
        except Problem as refusal:
            return refusal
        self._pipe.send(frames.encode(LobbyChat(self._name, text)))
        return None
