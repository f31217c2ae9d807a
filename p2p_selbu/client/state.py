"""Holds what a screen knows as one frozen value, of which each notice makes a new one.

Every screen folds the same notices through `ClientState.after`, each at its own pace. To tell what is
news, a screen compares the state before a notice with the state after it.
"""

from dataclasses import dataclass, field, replace
from typing import assert_never

from p2p_selbu.client import commands, notices
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.table_talk import TableTalk
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Deal, GameEvent, Out, Result, Seat, Seated, Start, Trick
from p2p_selbu.game.round import Taken
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.view import Ask, View
from p2p_selbu.protocol.versions import VERSIONS

Question = Ask | notices.NeedPassword | notices.NeedName | notices.ChooseTable | notices.GameRunning


@dataclass(frozen=True, slots=True, kw_only=True)
class ClientState:
    """All that a screen knows: the lobby, our view of the game, the question, the votes and the end."""

    listening: notices.Listening | None = None
    lobby: notices.Lobby | None = None  # the last one stays when the game starts
    sent_rules: HouseRules | None = None  # as we, the host, last set them. The lobby may not show them yet
    is_changing_lobby: bool = False  # we have sent a change, which is not yet shown or refused
    fingerprint: str | None = None
    table_code: tuple[Card, ...] = ()
    has_only_long_code: bool = False  # we were not in the first lot, so the five cards would prove nothing
    view: View | None = None  # None until the game starts
    events: tuple[GameEvent, ...] = ()  # from the latest `Start`
    can_change_roster: bool = False  # whether people can come and go, as they cannot with release 1.0
    can_finish_early: bool = False
    last_trick: Taken | None = None
    shuffling: notices.Shuffling | None = None
    question: Question | None = None
    is_answering: bool = False  # a move is sent, and not yet accepted or refused
    hint: notices.Hint | None = None  # for the open question
    lesson: notices.Lesson | None = None  # until it is answered, or the learner goes on
    is_tutorial: bool = False
    talk: TableTalk = field(default_factory=TableTalk)
    secret_bid: int | None = None  # ours in this round, once it is locked in
    auto: bool = False  # whether a bot plays our seat
    plays_forced: bool = False
    bot_playing: tuple[Seat, ...] = ()  # the other people for whom a bot plays
    waiting: tuple[Seat, ...] = ()
    reaches_nobody: bool = False
    is_closed: bool = False  # we reach nobody, and the others' machines answer without the game
    rematch: notices.RematchAnswers | None = None  # until the rematch starts
    votes: tuple[notices.Voted, ...] = ()  # those that stand, oldest first
    knocks: tuple[notices.Knock, ...] = ()
    offer: notices.SeatOffer | None = None  # until we answer it
    finishing: notices.Finishing | None = None  # while somebody wants this round to be the last
    going: notices.Going | None = None  # while we are to leave after this round
    held: notices.SeatHeld | None = None  # while a bot holds our seat
    cautions: tuple[notices.Caution, ...] = ()
    split_from: tuple[str, ...] = ()  # who plays on in another game
    evening: notices.Evening | None = None
    phones: notices.Phones | None = None  # once our program runs seats for phones
    catching_up: bool = False
    end: notices.End | None = None

    @classmethod
    def begin(cls, settings: SessionSettings) -> "ClientState":
        """Make the state before the first notice. No notice tells of `--bot`, so the settings do."""
        return cls(auto=settings.bot is not None, plays_forced=settings.plays_forced)

    @property
    def ask(self) -> Ask | None:
        """The open question for a bid or a card, or None if there is none or our answer is on its way."""
        return self.question if isinstance(self.question, Ask) and not self.is_answering else None

    @property
    def word_to_explain(self) -> str | None:
        """The newest word of table talk that our person has not yet had on view during a move."""
        is_playing = self.holds_seat and not (self.auto or self.is_tutorial)
        return self.talk.unread[-1] if is_playing and self.talk.unread else None

    @property
    def rules_to_change(self) -> HouseRules:
        """The rules that our next change builds on. Changes can be sent faster than the lobby shows them."""
        shown = self.view.game if self.view else self.lobby
        return self.sent_rules or (shown.rules if shown else HouseRules())

    @property
    def is_host(self) -> bool:
        return self.lobby is not None and self.lobby.you == 0

    @property
    def holds_seat(self) -> bool:
        """Whether we have a place in the lobby, or a seat that is still in the game."""
        if self.view:
            return self.view.seat in self.view.game.seats
        return self.lobby is not None and self.lobby.you is not None

    @property
    def other_people(self) -> list[Seat]:
        """The seats, apart from ours, that a person still plays."""
        view = self.view
        if view is None:
            return []
        return [seat for seat in view.game.seats if seat != view.seat and view.game.owners[seat] is None]

    @property
    def own_bots(self) -> list[str]:
        """The names of the bots still in the game that our program runs."""
        view = self.view
        if view is None or view.seat is None:
            return []
        return [view.game.players[bot] for bot in view.game.seats if view.game.owners[bot] == view.seat]

    @property
    def own_phones(self) -> tuple[str, ...]:
        """The names of the phones whose seats our program runs."""
        return tuple(seat.name for seat in self.phones.seats) if self.phones else ()

    @property
    def is_staying_for_phones(self) -> bool:
        return self.phones is not None and self.phones.is_staying

    @property
    def own_name(self) -> str | None:
        """Our name as the table spells it. None for a spectator."""
        view, lobby = self.view, self.lobby
        if view:
            return None if view.seat is None else view.game.players[view.seat]
        return None if lobby is None or lobby.you is None else lobby.players[lobby.you]

    @property
    def long_code_to_compare(self) -> str | None:
        """The fingerprint, if we or one of the players came after the first lot, and we are up to date."""
        if self.view is None or self.catching_up:
            return None
        has_newcomer = any(each.is_newcomer for each in self.view.game.seated)
        return self.fingerprint if self.has_only_long_code or has_newcomer else None

    @property
    def is_last_round(self) -> bool:
        game = self.view.game if self.view else None
        return bool(game and game.round and len(game.sheet) + 1 == len(game.hand_sizes))

    @property
    def has_agreed_to_finish(self) -> bool:
        """Whether the whole table has agreed that this round is the last."""
        return self.finishing is not None and not self.finishing.waiting_for

    @property
    def has_said_finish(self) -> bool:
        return self.finishing is not None and self.own_name in self.finishing.agreed

    @property
    def is_asked_to_finish(self) -> bool:
        """Whether a proposal to make this round the last is waiting for our answer."""
        return bool(self.finishing and self.own_name in self.finishing.waiting_for) and not self.is_last_round

    @property
    def knocking(self) -> list[str]:
        """The names of the others who ask for a seat."""
        return [knock.name for knock in self.knocks if not knock.is_ours]

    @property
    def unanswered(self) -> list[str]:
        """The names of those who ask for a seat and still need our answer."""
        knocks = self.knocks if self.holds_seat and not self.is_last_round else ()
        return [knock.name for knock in knocks if knock.answer is None and not knock.is_ours]

    @property
    def missing(self) -> tuple[Seat, ...]:
        """The other seats that the table is waiting for."""
        return tuple(seat for seat in self.waiting if self.view and seat != self.view.seat)

    @property
    def yet_to_vote(self) -> list[Seat]:
        """The people whom our own vote waits for. Empty until we have voted."""
        voters = {vote.seat for vote in self.votes}
        if self.view is None or self.view.seat not in voters:
            return []
        return [seat for seat in self.other_people if seat not in voters and seat not in self.missing]

    def after(self, notice: notices.Notice) -> "ClientState":
        match notice:
            case notices.Listening():
                return replace(self, listening=notice)
            case notices.Lobby():
                state = replace(self, lobby=notice, fingerprint=notice.fingerprint, question=None)
                sent_rules = self.sent_rules if state.is_host else None
                return replace(state, sent_rules=sent_rules, is_changing_lobby=False)
            case notices.Fingerprint():
                return replace(self, fingerprint=notice.text)
            case notices.NeedPassword() | notices.NeedName() | notices.ChooseTable() | notices.GameRunning():
                return replace(self._asking(notice), lobby=None)
            case Ask():
                return self._asking(notice)
            case notices.Hint():
                is_wanted = isinstance(self.question, Ask) and notice.move in self.question.legal
                return replace(self, hint=notice) if is_wanted else self
            case notices.Lesson():
                return replace(self, lesson=notice, is_tutorial=True)
            case notices.Answered() if self.lesson:
                return replace(self, lesson=None).after(notice)
            case notices.Answered():
                round_ = self.view.game.round if self.view else None
                state = replace(
                    self._asking(None), talk=self.talk.read() if notice.by == "you" else self.talk
                )
                if round_ and not round_.bids and isinstance(notice.move, int):
                    return replace(state, secret_bid=notice.move)
                return state
            case notices.Refused():
                return replace(self, is_answering=False, is_changing_lobby=False, sent_rules=None)
            case notices.AutoChanged():
                is_withdrawn = notice.on and isinstance(self.question, Ask)
                return replace(self._asking(None) if is_withdrawn else self, auto=notice.on)
            case notices.PlayForcedChanged():
                return replace(self, plays_forced=notice.on)
            case notices.BotPlaying():
                return replace(self, bot_playing=notice.seats)
            case notices.TableCode():
                cards = notice.cards if notice.is_reliable else ()
                return replace(self, table_code=cards, has_only_long_code=not notice.is_reliable)
            case notices.CatchingUp():
                return replace(self, catching_up=notice.active)
            case notices.Shuffling():
                return replace(self, shuffling=notice)
            case notices.Waiting():
                return replace(
                    self, waiting=notice.seats, reaches_nobody=notice.alone, is_closed=notice.closed
                )
            case notices.RematchAnswers():
                return replace(self, rematch=notice)
            case notices.Voted():
                others = tuple(vote for vote in self.votes if vote.seat != notice.seat)
                return replace(self, votes=(*others, notice) if notice.without else others)
            case notices.Knocks():
                return replace(self, knocks=notice.open)
            case notices.SeatOffer():
                return replace(self, offer=notice if notice.name else None)
            case notices.Finishing():
                return replace(self, finishing=notice if notice.agreed else None)
            case notices.Going():
                return replace(self, going=notice if notice.how else None)
            case notices.SeatHeld():
                return replace(self, held=None if notice.seat is None else notice)
            case notices.Cautions():
                return replace(self, cautions=notice.open)
            case notices.Split():
                return replace(self, split_from=notice.names)
            case notices.Evening():
                return replace(self, evening=None if notice.is_empty else notice)
            case notices.Phones():
                return replace(self, phones=notice)
            case notices.End():
                state = replace(self, offer=None, finishing=None)
                return replace(state, end=notice, knocks=(), going=None, held=None, cautions=())
            case notices.Status() | notices.Chat():
                return self
        return self._after_event(notice) if isinstance(notice, GameEvent) else assert_never(notice)

    def after_sending(self, command: commands.Command) -> "ClientState":
        """Give the state once a command is on its way. An answer closes its question, so it is sent once."""
        match command:
            case commands.Answer() if self.ask:
                return replace(self, is_answering=True)
            case commands.SetRules():
                return replace(self, is_changing_lobby=True, sent_rules=command.rules)
            case commands.SetClub():  # which may bring other rules
                return replace(self, is_changing_lobby=True, sent_rules=None)
            case commands.AddBot() | commands.Remove() | commands.TickGame() | commands.NewEvening():
                return replace(self, is_changing_lobby=True)
            case commands.Proceed():
                return replace(self, lesson=None)
            case commands.GivePassword() | commands.PickTable() | commands.ChooseLate():
                return self._asking(None)
            case commands.Rename() if isinstance(self.question, notices.NeedName):
                return self._asking(None)
        return self

    def _asking(self, question: Question | None) -> "ClientState":
        return replace(self, question=question, is_answering=False, hint=None)

    def _after_event(self, event: GameEvent) -> "ClientState":
        if isinstance(event, Start):
            state = replace(self, view=View.begin(event), events=(event,), last_trick=None)
            abilities = VERSIONS[event.protocol]
            state = replace(state, can_change_roster=abilities.can_change_roster, is_changing_lobby=False)
            state = replace(state, can_finish_early=abilities.can_finish_early, rematch=None)
        else:
            assert self.view is not None
            state = replace(self, view=self.view.after(event), events=(*self.events, event))
            if not self.catching_up:
                state = replace(state, talk=self.talk.after(event, self.view.seat))
        if isinstance(event, Out | Seated) and not self.catching_up:
            # Or whoever has gone would seem to play again, once their bot has stopped.
            state = replace(state, bot_playing=tuple(seat for seat in self.bot_playing if seat != event.seat))
        if isinstance(event, Start | Deal | Out | Result):
            return replace(state._asking(None), shuffling=None, secret_bid=None)
        if isinstance(event, Trick) and state.view and state.view.game.round:
            return replace(state, last_trick=state.view.game.round.taken[-1])
        return state
