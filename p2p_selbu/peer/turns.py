"""Gets each choice for our seats, by asking the person or by sending a bot a request."""

import random

from msgspec import Struct

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Answered, AutoChanged, PlayForcedChanged
from p2p_selbu.errors import CommandRefused, GameAborted
from p2p_selbu.game.cards import Card
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol.position import Pledge
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.roster import STAND_IN_LEVEL
from p2p_selbu.protocol.wire.messages import Entry

# A card that always came at once, or after the same pause, would tell the others that it was forced.
FORCED_SECONDS = 0.8, 2.5
_SHORT_SECONDS = 0.4  # where that is no secret: the last card, or a game against bots


class BotRequest(Struct, frozen=True):
    """A request for a bot to choose a move. It holds one seat's view and nothing else of the table."""

    member: int
    at: bytes
    view: View
    level: str


class Autoplay(Struct):
    """Whether a bot plays the person's seat, and which. It lasts from the lobby into the game."""

    level: str = STAND_IN_LEVEL
    is_auto: bool = False
    plays_forced: bool = False
    has_input: bool = True
    is_away: bool = False

    @property
    def goes_along(self) -> bool:
        """Whether the seat answers as the other people do, since its own person is not asked."""
        return self.is_auto or self.is_away

    def set_away(self, on: bool) -> None:
        self.is_away = on

    def set_auto(self, on: bool) -> AutoChanged:
        self.is_auto = on
        return AutoChanged(on)

    def set_plays_forced(self, on: bool) -> PlayForcedChanged:
        self.plays_forced = on
        return PlayForcedChanged(on)

    def end_input(self) -> None:
        self.has_input = False


class _OpenQuestion(Struct, frozen=True):
    """What the person has been asked, at which position, and until when."""

    at: bytes
    interruptions: int
    view: View
    deadline: float
    forced_at: float | None  # when its only answer is played. It is then never shown.


class _ChosenMove(Struct, frozen=True):
    """A move that is chosen, and not yet signed."""

    member: int
    at: bytes
    move: Move


class Turns:
    """Keeps the open question and its clock, and turns each answer into a signed move."""

    def __init__(self, replica: Replica, autoplay: Autoplay, emit: Emit) -> None:
        self.autoplay = autoplay
        self.request: BotRequest | None = None
        self.hint_wanted: View | None = None
        self.is_suspended = False
        self._replica = replica
        self._emit = emit
        self._open: _OpenQuestion | None = None
        self._chosen: list[_ChosenMove] = []

    def suspend(self, is_suspended: bool) -> None:
        """Stop or allow the signing of choices. The person is asked as usual either way."""
        self.is_suspended = is_suspended

    def release(self) -> Entry | None:
        """Sign the next choice. One that is too late is dropped: a ballot may have stopped the round."""
        replica = self._replica
        while self._chosen and not self.is_suspended:
            choice = self._chosen.pop(0)
            if choice.at == replica.viewpoint.tip.hash and choice.member in replica.questions():
                return replica.answer(choice.member, choice.move)
            if (
                choice.member == replica.me
                and (bid := replica.secret_bid()) is not None
                and bid != choice.move
            ):
                self.remind(bid)
        return None

    def update(self, now: float, interruptions: int) -> float:
        """Ask the person for a move, or set `request` for a bot. Returns when to be called again."""
        replica, at = self._replica, self._replica.viewpoint.tip.hash
        if self._open and self._tell_signed(self._open.at):
            self._open = None
        if self._open and (self._open.at, self._open.interruptions) != (at, interruptions):
            self._open = None
        chosen = {choice.member for choice in self._chosen if choice.at == at}
        views = {member: view for member, view in replica.questions().items() if member not in chosen}
        if replica.me in views and not self.autoplay.is_auto:
            self._open = question = self._open or self._ask(views[replica.me], at, interruptions, now)
            if question.forced_at and now >= question.forced_at and (card := _forced_card(question.view)):
                self._choose(replica.me, at, Answered(card, "forced"))
                return now
            if not self.autoplay.has_input and question.forced_at is None:
                raise GameAborted("table.input-ended")
            if now < question.deadline:
                del views[replica.me]
        requests = (BotRequest(member, at, view, self._level(member)) for member, view in views.items())
        self.request = None if self.is_suspended else next(requests, None)
        times = (self._open.deadline, self._open.forced_at or now) if self._open else ()
        return min((time for time in times if time > now), default=float("inf"))

    @property
    def asked(self) -> View:
        if self._open is None:
            raise CommandRefused("table.bot-plays" if self.autoplay.is_auto else "move.not-your-turn")
        return self._open.view

    def answer(self, move: Move) -> None:
        self.asked.check(move)
        assert self._replica.me is not None and self._open is not None
        self._choose(self._replica.me, self._open.at, Answered(move, "you"))

    def decide(self, request: BotRequest, move: Move) -> None:
        """Take a bot's move, unless its request is no longer the open one."""
        if request == self.request:
            self.request = None
            answer = Answered(move, "bot" if self.autoplay.is_auto else "clock")
            self._choose(request.member, request.at, answer)

    def want_hint(self) -> None:
        """Set `hint_wanted` to the open question, for the coach to think about."""
        position = self._replica.viewpoint.base.position
        # A seat that a bot holds is still a person's.
        if not position.charter.rules.hints and (len(position.charter.everyone) > 1 or position.held):
            raise CommandRefused("table.no-hints")
        self.hint_wanted = self.asked

    def take_hint_request(self) -> View | None:
        view, self.hint_wanted = self.hint_wanted, None
        return view

    def remind(self, bid: int) -> None:
        """Tell the screen the bid that is locked in, which it has forgotten after a restart."""
        self._emit(Answered(bid, "bot" if self.autoplay.is_auto else "you"))

    def set_auto(self, on: bool) -> None:
        if self._replica.me is None:
            raise CommandRefused("table.spectator")
        if on != self.autoplay.is_auto:
            self._open = self.request = None
        self._emit(self.autoplay.set_auto(on))

    def set_plays_forced(self, on: bool) -> None:
        self._emit(self.autoplay.set_plays_forced(on))
        question, me = self._open, self._replica.me
        if question and question.forced_at is not None and not on:
            self._open = None
        elif question and question.forced_at is None and on and (card := _forced_card(question.view)):
            assert me is not None
            self._choose(me, question.at, Answered(card, "forced"))

    def _level(self, member: int) -> str:
        """Pick the bot level for this member. A bot that has moved to us may have one that we do not know."""
        level = self._replica.charter.roster[member].level or self.autoplay.level
        return level if level in LEVELS else STAND_IN_LEVEL

    def _ask(self, view: View, at: bytes, interruptions: int, now: float) -> _OpenQuestion:
        charter = self._replica.charter
        deadline = now + (charter.rules.turn_seconds or float("inf"))
        if self.autoplay.plays_forced and _forced_card(view):
            is_secret = len(view.hand) > 1 and not charter.is_solo
            pause = random.uniform(*FORCED_SECONDS) if is_secret else _SHORT_SECONDS
            return _OpenQuestion(at, interruptions, view, deadline, now + pause)
        assert view.ask is not None
        self._emit(view.ask)
        return _OpenQuestion(at, interruptions, view, deadline, None)

    def _choose(self, member: int, at: bytes, answer: Answered) -> None:
        if member == self._replica.me:
            self._open = None
            self._emit(answer)
        self._chosen.append(_ChosenMove(member, at, answer.move))

    def _tell_signed(self, at: bytes) -> bool:
        """Tell the screen if a copy of our seat, or an earlier run, has answered. Gives whether one has."""
        replica = self._replica
        entry = replica.log.slots.get((replica.me, at))
        if entry is None or isinstance(said := replica.log.tree.verdict(entry), str):
            return False
        position, move = replica.log.tree.node(at).position, said.card or said.number
        if said.commitment:
            pledge = Pledge(position.context(entry.member), said.commitment)
            move = replica.seats[entry.member].committed_bid(position, pledge)
        if position.sealed == replica.viewpoint.tip.position.sealed:
            self._emit(Answered(move, "you"))
        return True


def _forced_card(view: View) -> Card | None:
    legal = view.ask.legal if view.ask else ()
    return legal[0] if len(legal) == 1 and isinstance(legal[0], Card) else None
