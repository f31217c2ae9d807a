"""A guest's or a spectator's wait in somebody's lobby."""

import trio

from p2p_selbu.errors import Problem
from p2p_selbu.net import frames
from p2p_selbu.net.addresses import Address
from p2p_selbu.net.allowance import Allowance
from p2p_selbu.net.chat import Tongue
from p2p_selbu.net.commands import Command, LobbyCommand, Say
from p2p_selbu.net.desk import Desk
from p2p_selbu.net.door import Pass, knock, turn_away
from p2p_selbu.net.frames import Control, Draft, Elsewhere, Knock, LobbyChat, Refusal, Started
from p2p_selbu.net.link import Link
from p2p_selbu.net.lobby import lobby_notice
from p2p_selbu.net.notices import Chat
from p2p_selbu.net.pipe import Pipe
from p2p_selbu.table.charter import Charter, free_name
from p2p_selbu.table.wire import Garbled
from p2p_selbu.text import clean

_ATTEMPTS = 5
_PAUSE_SECONDS = 0.2


class GuestLobby:
    def __init__(self, desk: Desk, pass_: Pass, address: Address, name: str, *, watch: bool) -> None:
        self._desk = desk
        self._pass = pass_
        self._address = address
        self._name = free_name(name, ())
        self._watch = watch
        self._draft: Draft | None = None
        self._last_word: Control | None = None
        self._pipe: Pipe | None = None
        self._tongue = Tongue()
        self._allowance = Allowance(burst=1000, per_second=300)

    async def wait(self) -> Charter:
        """A lost link is tried again: the game may have begun just as it broke."""
        self._desk.close()
        for _ in range(_ATTEMPTS):
            await self._visit()
            match self._last_word:
                case Started(charter=charter):
                    self._check(charter)
                    return charter
                case Refusal(reason=reason) if reason != "not-yet":
                    raise Problem(f"door.{reason}")
            await trio.sleep(_PAUSE_SECONDS)
        raise Problem("lobby.lost")

    async def porter(self, link: Link, knocked: Knock) -> None:
        if self._draft and knocked.purpose != "link":
            await turn_away(link, Elsewhere(self._draft.address))
        else:
            await turn_away(link, Refusal("not-yet"))

    async def _visit(self) -> None:
        purpose = Knock("watch" if self._watch else "sit", self._name)
        self._last_word = None
        try:
            link, answer = await knock(self._address, self._pass, purpose)
        except Problem:
            if self._draft:
                raise Problem("lobby.lost") from None
            raise
        self._pipe = Pipe(link)
        self._take(answer)
        self._desk.open(self._obey)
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
            case Draft():
                self._draft = control
                has_password = self._pass.password is not None
                self._desk.emit(lobby_notice(control, self._pass.identity.key, password=has_password))
            case LobbyChat():
                self._desk.emit(Chat(free_name(control.name, ()), clean(control.text)))
            case _ if self._pipe and self._last_word is None:
                self._last_word = control
                self._pipe.close()

    def _check(self, charter: Charter) -> None:
        """We sign only the table that the lobby showed, with one seat in it for us."""
        if self._watch:
            return
        member = charter.member_with(self._pass.identity.key)
        if member is None:
            raise Problem("door.started")
        is_as_shown = self._draft is not None and self._draft.charter.fingerprint == charter.fingerprint
        if not is_as_shown or charter.run_by([member]) != {member} or charter.person(member) != member:
            raise Problem("lobby.other-charter")

    def _obey(self, command: Command) -> Problem | None:
        if isinstance(command, LobbyCommand):
            return Problem("lobby.host-only")
        if not isinstance(command, Say) or self._pipe is None:
            return self._desk.before_the_game(command)
        try:
            text = self._tongue.check(command.text, trio.current_time())
        except Problem as refusal:
            return refusal
        self._pipe.send(frames.encode(LobbyChat(self._name, text)))
        return None
