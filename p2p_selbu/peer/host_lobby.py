"""The host's lobby. It gathers a roster and house rules into a charter, and has no say after that."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import trio

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.commands import AddBot, Begin, Command, InputEnded, Remove, Say, SetRules
from p2p_selbu.client.notices import Chat, Lobby, Status
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.crypto.signing import Signer, is_sound_key
from p2p_selbu.errors import CommandRefused, Problem
from p2p_selbu.game.rules import MAX_SEATS, MIN_SEATS
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import turn_away
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.chat import ChatLimiter, listening_allowance
from p2p_selbu.peer.mesh import MAX_SPECTATORS
from p2p_selbu.protocol import frames
from p2p_selbu.protocol.charter import Charter, Player, free_name
from p2p_selbu.protocol.codec import VERSION, Garbled
from p2p_selbu.protocol.frames import Control, Draft, Hello, LobbyChat, Refusal, Started
from p2p_selbu.protocol.prover import bot_seed
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.session.router import CommandRouter
from p2p_selbu.store.journal.format import Owner
from p2p_selbu.text import MAX_CHAT, clean

# From the old tales, so that nobody takes a bot for a guest.
_BOT_NAMES = (
    "Askeladden",
    "Huldra",
    "Nøkken",
    "Fossegrimen",
    "Draugen",
    "Tusse",
    "Dovregubben",
    "Smørbukk",
    "Veslefrikk",
)


@dataclass(frozen=True, slots=True, eq=False)
class _Place:
    name: str
    level: str | None = None
    pipe: QueuedLink | None = None


def lobby_notice(draft: Draft, key: bytes, *, password: bool) -> Lobby:
    charter = draft.charter
    return Lobby(
        players=charter.names,
        bots=tuple(player.level and clean(player.level) for player in charter.roster),
        rules=charter.rules,
        fingerprint=charter.fingerprint,
        address=clean(draft.address),
        you=charter.member_with(key),
        starts_at=draft.starts_at,
        password=password,
    )


class HostLobby:
    def __init__(
        self, router: CommandRouter, owner: Owner, table_settings: TableSettings, address: str
    ) -> None:
        self.on_change: Callable[[Charter], None] = lambda _: None
        self._router = router
        self._owner = owner
        self._key = Signer(owner.seed).public
        self._table_settings = table_settings
        self._rules = table_settings.rules
        self._address = address
        self._places = [_Place(free_name(owner.name, ()))]
        self._watchers: list[_Place] = []
        self._chat_limiter = ChatLimiter()
        self._is_closed = trio.Event()
        for level in table_settings.bot_levels:
            self._seat_bot(level)

    def charter(self) -> Charter:
        roster = tuple(
            Player(Signer(bot_seed(self._owner.seed, member)).public, place.name, 0, place.level)
            if place.level
            else Player(place.pipe.key if place.pipe else self._key, place.name)
            for member, place in enumerate(self._places)
        )
        rules = self._rules.for_seats(len(roster)) if self._is_closed.is_set() else self._rules
        return Charter.of(VERSION, rules, roster, max(0, int(time.time())))

    @property
    def watchers(self) -> list[bytes]:
        return [place.pipe.key for place in self._watchers if place.pipe]

    def move_to(self, address: str) -> None:
        if address != self._address and not self._is_closed.is_set():
            self._address = address
            self._changed()

    def close(self) -> Charter:
        self._is_closed.set()
        self._router.close()
        return self.charter()

    async def gather(self, keep: Callable[[Charter], None]) -> Charter:
        """`keep` makes the charter durable before any guest hears of it."""
        self._router.open(self._obey)
        self._changed()
        try:
            await self._is_closed.wait()
            charter = self.charter()
            keep(charter)
        except BaseException:
            self.close()
            self._end(Refusal("closed"))
            raise
        self._end(Started(charter))
        return charter

    async def handler(self, link: Link, knock: Hello) -> None:
        if self._is_closed.is_set() or knock.purpose == "link":
            return await turn_away(link, Refusal("not-yet"))
        if knock.purpose == "look":
            return await turn_away(link, self._draft())
        is_sitting = knock.purpose == "sit"
        places = self._places if is_sitting else self._watchers
        # Whoever comes back before we have noticed that their link is dead keeps their place.
        old = next((place for place in places if place.pipe and place.pipe.key == link.key), None)
        if not old and (refusal := self._refusal(link.key, is_sitting=is_sitting)):
            return await turn_away(link, refusal)
        pipe, allowance = QueuedLink(link), listening_allowance()
        place = _Place(old.name if old else free_name(knock.name or "", self._names()), pipe=pipe)
        if old and old.pipe:
            places[places.index(old)] = place
            old.pipe.close()
        else:
            places.append(place)
        if is_sitting:
            self._changed()
        else:
            pipe.send(frames.encode(self._draft()))
        try:
            # `gather` ends every pipe however it ends itself, and its last word must get out.
            with trio.CancelScope(shield=True):
                await pipe.run(lambda frame: self._hear(place, pipe, frame, allowance))
        finally:
            self._unseat(place)

    def _refusal(self, key: bytes, *, is_sitting: bool) -> Refusal | None:
        if is_sitting and len(self._places) >= MAX_SEATS:
            return Refusal("full")
        if not is_sitting and len(self._watchers) >= MAX_SPECTATORS:
            return Refusal("crowded")
        if not is_sound_key(key) or self.charter().member_with(key) is not None:
            return Refusal("not-yet")
        return None

    def _obey(self, command: Command) -> Problem | None:
        try:
            match command:
                case Begin():
                    if len(self._places) < MIN_SEATS:
                        raise CommandRefused("lobby.too-few")
                    self.close()
                case AddBot():
                    self._seat_bot(command.level or self._table_settings.bot_level)
                    self._changed()
                case Remove():
                    self._remove(command.place)
                case SetRules():
                    command.rules.check()
                    self._rules = command.rules
                    self._changed()
                case Say():
                    self._say(
                        self._places[0].name, self._chat_limiter.check(command.text, trio.current_time())
                    )
                case InputEnded() if self._table_settings.players is None:
                    self._router.emit(Status("lobby.cannot-start"))
                case _:
                    return self._router.before_the_game(command)
        except Problem as refusal:
            return refusal
        return None

    def _seat_bot(self, level: str) -> None:
        if level not in LEVELS:
            raise CommandRefused("lobby.no-such-level", level=level, levels=LEVELS)
        if len(self._places) >= MAX_SEATS:
            raise CommandRefused("door.full")
        names = self._names()
        name = next((name for name in _BOT_NAMES if name not in names), _BOT_NAMES[0])
        self._places.append(_Place(free_name(name, names), level))

    def _remove(self, number: int) -> None:
        if not 0 < number < len(self._places):
            raise CommandRefused("lobby.no-such-guest")
        place = self._places[number]
        if place.pipe:
            place.pipe.end(frames.encode(Refusal("removed")))
        self._unseat(place)

    def _unseat(self, place: _Place) -> None:
        if self._is_closed.is_set():
            return
        if place in self._watchers:
            self._watchers.remove(place)
        elif place in self._places:
            self._places.remove(place)
            self._changed()

    def _hear(self, place: _Place, pipe: QueuedLink, frame: bytes, allowance: TokenBucket) -> None:
        try:
            line = frames.decode(frame)
        except Garbled:
            return pipe.close()
        if not isinstance(line, LobbyChat) or not allowance.spend(trio.current_time()):
            return pipe.close()
        return self._say(place.name, clean(line.text)[:MAX_CHAT])

    def _say(self, name: str, text: str) -> None:
        if text and not self._is_closed.is_set():
            self._send(LobbyChat(name, text))
            self._router.emit(Chat(name, text))

    def _changed(self) -> None:
        draft = self._draft()
        self._send(draft)
        self._router.emit(lobby_notice(draft, self._key, password=self._owner.password is not None))
        self.on_change(draft.charter)
        if len(self._places) >= (self._table_settings.players or MAX_SEATS + 1):
            self.close()

    def _draft(self) -> Draft:
        return Draft(self.charter(), self._table_settings.players, self._address)

    def _names(self) -> list[str]:
        return [place.name for place in self._places]

    def _pipes(self) -> list[QueuedLink]:
        return [place.pipe for place in (*self._places, *self._watchers) if place.pipe]

    def _send(self, control: Control) -> None:
        frame = frames.encode(control)
        for pipe in self._pipes():
            pipe.send(frame)

    def _end(self, control: Control) -> None:
        frame = frames.encode(control)
        for pipe in self._pipes():
            pipe.end(frame)
