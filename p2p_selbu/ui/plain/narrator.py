"""Turns each notice into the sentences that plain mode prints."""

from typing import assert_never

from p2p_selbu.client import choices, notices
from p2p_selbu.client.commands import Drop, Relay, TakeSeat
from p2p_selbu.client.notices import ChooseTable, GameRunning, Knock, Lobby, NeedPassword, Notice
from p2p_selbu.client.state import ClientState
from p2p_selbu.client.visit import Visit
from p2p_selbu.game import events
from p2p_selbu.game.events import GameEvent, Seat
from p2p_selbu.game.view import Ask, Move, View
from p2p_selbu.ui import captions, describe
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.plain import phones, sentences
from p2p_selbu.ui.plain.lobby_news import lobby_news, lobby_rules, rules_line
from p2p_selbu.ui.plain.sentences import Sentences
from p2p_selbu.ui.texts import Texts


class Narrator:
    """Passes each notice to the visit, and says in sentences what has changed."""

    def __init__(self, texts: Texts, visit: Visit, presets: Presets = Presets(None)) -> None:  # noqa: B008
        self.presets = presets
        self.texts = texts
        self.visit = visit
        self.is_starting = False  # the host has started, and the game has not begun yet
        self.just_knocked: str | None = None  # whose knock is the last thing that a yes could answer
        self.is_just_asked_to_finish = False  # the same for a proposal to make this round the last
        self._before_retelling: View | None = None
        self._is_teaching = False  # the state learns of it only after the first deal
        self._move_waits = False  # the next move is not sent until another player is back
        self._waiting_bid: Move | None = None
        self._long_code_told: str | None = None
        self._seats_told: tuple[Seat, ...] = ()  # pos is told again only when these change

    @property
    def state(self) -> ClientState:
        return self.visit.state

    @property
    def sentences(self) -> Sentences:
        assert self.state.view is not None
        return Sentences(self.state.view, self.texts)

    def forget_question(self) -> None:
        """Note that a bare yes or no would no longer be clearly meant for a knock or a proposal."""
        self.just_knocked, self.is_just_asked_to_finish = None, False

    def tell(self, notice: Notice) -> list[str]:
        texts, before = self.texts, self.state
        self.visit.after(notice)
        state = self.state
        match notice:
            case Ask() | NeedPassword() | notices.NeedName() | ChooseTable() | GameRunning():
                return self.ask_again()
            case notices.Listening():
                return [texts("plain.listening", address=notice.address)] if notice.has_network else []
            case notices.Status():
                self._move_waits |= isinstance(notice, notices.MoveHeld)
                return [texts(notice.key, **notice.facts)]
            case Lobby():
                was_starting, self.is_starting = self.is_starting, False
                return lobby_news(None if was_starting else before.lobby, notice, state.listening, texts)
            case notices.Fingerprint():
                self.is_starting = state.view is None
                return self._new_long_code()
            case notices.TableCode(is_reliable=False):
                return self._new_long_code()
            case notices.TableCode():
                has_old_release = state.lobby is not None and bool(state.lobby.old_release)
                code, *long_code = self.codes()
                lines = ["", code, texts("draw.code.why"), *long_code[:has_old_release], ""]
                return lines if notice.cards != before.table_code else []
            case notices.RematchAnswers():
                return [told] if (told := describe.rematch(notice, "plain.rematch", texts)) else []
            case notices.BotPlaying():
                changed = sorted(set(notice.seats) ^ set(before.bot_playing)) if state.view else []
                return [] if state.catching_up else [self._who_plays(seat) for seat in changed]
            case notices.PlayForcedChanged():
                return [texts("plain.forced.on" if notice.on else "plain.forced.off")]
            case notices.Lesson():
                is_first_bid = notice.asks_for_bid and not self.sentences.view.game.sheet
                return [
                    *(self._lesson_deal() if is_first_bid else []),
                    "",
                    texts(notice.key),
                    *self.ask_again()[: notice.waits],
                ]
            case notices.CatchingUp():
                if notice.active:
                    self._before_retelling = before.view
                table = self.table() if not notice.active and self._has_missed_something() else []
                return table + self._new_long_code()
            case notices.Shuffling() | notices.Cautions():
                return []
            case notices.Phones():
                return phones.news(before.phones, notice, texts)
            case notices.Split():
                return self._split()
            case notices.Answered():
                return self._answered(notice)
            case notices.AutoChanged():
                return [texts("plain.auto.on") if notice.on else texts("plain.auto.off")]
            case notices.Hint():
                return describe.hint(notice, texts, lambda card: sentences.move(card, texts))
            case notices.Waiting():
                return self._waiting() or ([texts("plain.waiting.over")] if before.waiting else [])
            case notices.Voted():
                return self._voted(notice, before.votes)
            case notices.Knocks():
                return self._knock_news(before.knocks)
            case notices.SeatOffer():
                return self.ask_again() if state.offer else []
            case notices.Finishing():
                if state.is_asked_to_finish and not before.is_asked_to_finish:
                    self.just_knocked, self.is_just_asked_to_finish = None, True
                return self.finishing()
            case notices.Going():
                return self._own_seat() or [describe.going(notice, texts)]
            case notices.SeatHeld():
                return self._own_seat() if state.held != before.held else []
            case notices.Evening() if state.end:  # a missing game has come
                return self.evening() if notice != before.evening else []
            case notices.Evening():  # in a game it is told with the ending
                return self.evening()[:1] if state.view is None and notice != before.evening else []
            case notices.Chat():
                self.forget_question()
                key = "plain.chat.you" if notice.name == self.state.own_name else "plain.chat"
                return [texts(key, name=notice.name, text=notice.text)]
            case notices.Refused():
                return [sentences.problem(notice.problem, texts)]
            case notices.End():
                return self._ending(notice)
            case _:
                lines = self._game_event(notice, before)
                return [] if state.catching_up or self.visit.goodbye else lines

    def ask_again(self) -> list[str]:
        """Give the lines that put the open question. The last of them is the question itself."""
        if self.state.lesson and self.state.lesson.waits:
            return [self.texts("learn.go-on")]
        if offer := self.state.offer:
            return [f"{describe.offer(offer, self.texts)} {self.texts('take-over.plain.choose')}"]
        match self.state.question:
            case Ask() as ask:
                return self.sentences.question(ask)
            case NeedPassword(was_wrong=was_wrong):
                return [self.texts("plain.ask.password-again" if was_wrong else "plain.ask.password")]
            case notices.NeedName(taken=name):
                return [self.texts("lobby.name.needed", name=name)]
            case ChooseTable(tables=tables):
                found = [
                    f"{n}: {sentences.found_table(table, self.texts)}" for n, table in enumerate(tables, 1)
                ]
                return [*found, self.texts("plain.ask.table", count=len(tables))]
            case GameRunning(players=players):
                return [
                    self.texts("plain.running", names=players),
                    self.texts("plain.ask.late"),
                ]
        return []

    def table(self) -> list[str]:
        """Say where things stand, in the lobby or in the game."""
        state = self.state
        if state.view is None:
            lobby = state.lobby and lobby_news(None, state.lobby, state.listening, self.texts)
            return [*lobby, *self.evening()[:1]] if lobby else []
        lines = self.sentences.table()
        if state.shuffling:
            lines.append(self.texts("plain.shuffling", done=state.shuffling.done, of=state.shuffling.of))
        lines += [*map(self._who_plays, state.bot_playing), *map(self._knock, state.knocks)]
        return lines + self.finishing() + self._own_seat() + self._split() + self._waiting()

    def finishing(self) -> list[str]:
        """Say how a proposal to make this round the last stands, and how to answer it."""
        state, told = self.state, describe.finishing(self.state, self.texts)
        if told and (state.is_asked_to_finish or state.has_said_finish):
            told += " " + self.texts("finish.plain.undo" if state.has_said_finish else "finish.plain.answer")
        return [told] if told else []

    def evening(self) -> list[str]:
        """Give the evening's running score, and then who pays whom."""
        if self.state.evening is None:
            return []
        from p2p_selbu.ui.reports import settlement

        return settlement.evening_lines(self.state.evening, self.texts)

    def codes(self) -> list[str]:
        """Give the table code, if there is one yet, and the long code that some see in its place."""
        state, texts = self.state, self.texts
        if state.has_only_long_code:
            return [texts("plain.long-code", text=state.fingerprint)]
        cards = [sentences.move(card, texts) for card in state.table_code]
        lines = [texts("plain.code", cards=cards) if cards else texts("plain.no-code")]
        return lines + ([texts("plain.fingerprint", text=state.fingerprint)] if state.fingerprint else [])

    def house_rules(self) -> list[str]:
        state = self.state
        if state.view:
            return [rules_line(state.view.game.rules, state.view.game.starters, self.texts)]
        return [lobby_rules(state.lobby, self.texts)] if state.lobby else []

    def _new_long_code(self) -> list[str]:
        code = self.state.long_code_to_compare
        if code in (None, self._long_code_told) or self.visit.goodbye:
            return []
        self._long_code_told = code
        return [self.texts("plain.long-code", text=code)]

    def _has_missed_something(self) -> bool:
        """Whether the game, as it was just told again, has gone further than we had seen."""
        then, now = self._before_retelling, self.state.view
        if then is None or now is None or then.game.round or now.game.round:
            return now is not None
        was, is_ = then.game, now.game
        return (len(was.sheet), was.out, was.seated) != (len(is_.sheet), is_.out, is_.seated)

    def _knock_news(self, before: tuple[Knock, ...]) -> list[str]:
        known, lines = {knock.name: knock for knock in before}, []
        for knock in self.state.knocks:
            earlier = known.get(knock.name)
            if earlier is None:
                self.just_knocked, self.is_just_asked_to_finish = knock.name, False
            if earlier and knock.answer and not earlier.answer and knock.waiting_for:
                lines.append(self.texts("plain.admitted", name=knock.name, names=knock.waiting_for))
            elif earlier is None or (knock != earlier and knock.name not in self.state.unanswered):
                lines.append(self._knock(knock))
        return lines

    def _knock(self, knock: Knock) -> str:
        told = describe.knock(knock, self.state, self.texts)
        is_ours_to_answer = knock.name in self.state.unanswered
        return f"{told} {self.texts('plain.knock.answer', name=knock.name)}" if is_ours_to_answer else told

    def _own_seat(self) -> list[str]:
        """Say that we are about to go, or that a bot holds our seat, and how to undo it."""
        going, held, texts = self.state.going, self.state.held, self.texts
        offered = choices.offered(self.state)
        if going:
            ways = [texts("leaving.plain.relay")] if Relay(False) in offered else []
            ways += [texts("plain.going.undo")] if TakeSeat() in offered else []
            return [" ".join([describe.going(going, texts), *ways])]
        if held and TakeSeat() in offered:
            return [f"{describe.seat_held(held, texts)} {texts('plain.held.undo')}"]
        return [describe.seat_held(held, texts)] if held else []

    def _split(self) -> list[str]:
        names = self.state.split_from
        return [self.texts("leaving.split", names=names)] if names else []

    def _who_plays(self, seat: Seat) -> str:
        key = "plain.bot-plays" if seat in self.state.bot_playing else "plain.plays-again"
        return self.texts(key, name=self.sentences.name(seat))

    def _answered(self, answered: notices.Answered) -> list[str]:
        waits, self._move_waits = self._move_waits, False
        bid, self._waiting_bid = self._waiting_bid, None
        if answered.by == "forced":
            return [self.texts("plain.plays-forced")]
        lines = [self.texts("plain.time-is-up")] if answered.by == "clock" else []
        round_ = self.sentences.view.game.round
        if round_ and not round_.bids and round_.rules.bidding == "together":
            if waits:
                self._waiting_bid = answered.move
                return lines
            key = "plain.locked-in" if answered.by == "you" else "plain.locked-in.bot"
            if bid not in (None, answered.move):
                key = "plain.locked-in.before"
            lines.append(self.texts(key, bid=answered.move))
        return lines

    def _voted(self, vote: notices.Voted, before: tuple[notices.Voted, ...]) -> list[str]:
        view = self.sentences.view
        if vote.without:
            voted = describe.voted(vote, view.game, self.texts, view.seat)
            return [voted, *captions.yet_to_vote(self.state, self.texts)]
        was_carried = any(each.seat == vote.seat and view.game.why_out(each.without[0]) for each in before)
        return [] if was_carried else [self.sentences.about(vote.seat, "plain.vote-lapsed")]

    def _waiting(self) -> list[str]:
        state = self.state
        if not state.waiting or state.view is None:
            return []
        if not state.missing:
            return [self.texts("describe.waiting.you")]
        lines = [self.texts("describe.waiting", names=self.sentences.names(state.missing))]
        lines += describe.awaited_phones(state, self.texts)
        if not state.reaches_nobody and (votes := choices.votes(state)):
            seat = next(vote.seat for vote in votes if not vote.stand_in)
            name = self.sentences.name(seat)
            lines.append(self.texts("plain.waiting.vote", name=name))
            lines += [self.texts("plain.waiting.stand-in", name=name)] if Drop(seat, True) in votes else []
        return lines

    def _ending(self, end: notices.End) -> list[str]:
        game, you = self.sentences.view.game, self.sentences.view.seat
        return [
            "",
            *describe.ending(game, self.texts, you),
            *describe.disputed(end.disputed, self.texts),
            *(describe.all_time(each, game, self.texts, you) for each in end.all_time),
            *self.evening(),
            describe.saved(end, self.texts),
        ]

    def _game_event(self, event: GameEvent, before: ClientState) -> list[str]:
        say, texts = self.sentences, self.texts
        game = say.view.game
        match event:
            case events.Start():
                self._seats_told, self.is_starting = (), False
                self._is_teaching = event.table == "tutorial"
                if self._is_teaching:
                    return []
                role = texts("plain.start.watching") if event.seat is None else texts("plain.start.playing")
                told = self.state.lobby and lobby_rules(self.state.lobby, texts)
                return [
                    "",
                    texts("plain.start", count=len(game.hand_sizes)),
                    say.seating(),
                    *(line for line in self.house_rules() if line != told),
                    role,
                ]
            case events.Deal() if self._is_teaching:  # the first one is told after the welcome
                return self._lesson_deal() if game.sheet else []
            case events.Deal():
                pos = say.pos() if event.seats != self._seats_told else []
                self._seats_told = event.seats
                reminders = [
                    self._knock(knock) for knock in self.state.knocks if knock.name in self.state.unanswered
                ]
                reminders += self.finishing() + (self.ask_again() if self.state.offer else [])
                # A call's own sentence explains it, so only the words of a deal need a line.
                talk = {word: [texts(f"talk.{word}")] for word in self.state.talk.met[len(before.talk.met) :]}
                pos += talk.get("pos", [])
                hand = say.hand() + talk.get("doske", []) + talk.get("trumps", [])
                return [*reminders, *pos, "", say.heading(), *say.danger(), *hand, *self._who_is_next()]
            case events.Committed() if event.seat == say.view.seat:
                return say.yet_to_bid(self.state.other_people)
            case events.Committed():
                is_awaited = event.seat in self.state.other_people
                return [texts("plain.has-bid", name=say.name(event.seat))] if is_awaited else []
            case events.Bid():
                made = say.about(event.seat, "plain.bids-in-turn", bid=event.bid)
                return [" ".join([made, *self._who_is_next()])]
            case events.Bids():
                adjuster = say.round.adjuster
                must = [] if adjuster is None else [say.about(adjuster, "plain.must-adjust")]
                return [*say.bids(), *must, *self._who_is_next()]
            case events.Adjusted():
                moved = say.about(event.seat, "plain.adjusted", bid=event.bid)
                return [moved, say.balance(), *self._who_is_next()]
            case events.Play():
                key = "plain.plays" if len(say.round.trick) > 1 else "plain.leads-card"
                played = say.about(event.seat, key, card=sentences.move(event.card, texts))
                return [" ".join([played, *self._who_is_next()])]
            case events.Trick():
                return [say.about(event.winner, "plain.takes"), say.tally()]
            case events.Call(term="perfect" | "anti-perfect") | events.Result():
                return []  # told with the ending
            case events.Call():
                return [describe.call(event, game, texts, say.view.seat)]
            case events.Score():
                self._waiting_bid = None
                return [say.points(event), say.standings()]
            case events.Out(why="left") if event.seat == say.view.seat and self.state.going:
                return []  # the goodbye follows
            case events.Out():
                self._waiting_bid = None
                lines = [describe.out(event, game, texts, say.view.seat)]
                was_open = before.view is not None and before.view.game.round is not None
                lines += [texts("plain.redeal")] if was_open and not game.is_over else []
                return lines + ([texts("plain.now-watching")] if event.seat == say.view.seat else [])
            case events.Charged():
                return [describe.seat_change(event, game, texts, say.view.seat)]
            case events.Seated():
                lines = [describe.seated(event, game, texts, say.view.seat)]
                lines += [say.seating()] if event.how == "late" else []
                if event.seat == say.view.seat and event.is_newcomer:
                    lines += [*self.house_rules(), texts("plain.start.playing")]
                return lines
            case _:
                assert_never(event)

    def _lesson_deal(self) -> list[str]:
        """Describe a deal without any word that the tutorial does not explain."""
        return ["", self.sentences.heading(), *self.sentences.hand(with_doske=False)]

    def _who_is_next(self) -> list[str]:
        round_ = self.sentences.round
        # On the forehead the cards fall by themselves.
        turn = round_.bidder if round_.is_forehead or not round_.bids else round_.turn
        # Bots act at once, so nobody is told to wait for one.
        return [self.sentences.about(turn, "plain.turn")] if turn in self.state.other_people else []
