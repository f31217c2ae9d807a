"""Notices in, lines out."""

from typing import assert_never

from p2p_selbu.client import notices
from p2p_selbu.client.commands import Command
from p2p_selbu.client.notices import ChooseTable, Lobby, NeedPassword, Notice
from p2p_selbu.client.state import ClientState
from p2p_selbu.game import events
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import GameEvent, Seat
from p2p_selbu.game.view import Ask, View
from p2p_selbu.ui import describe
from p2p_selbu.ui.plain import words
from p2p_selbu.ui.plain.words import Words
from p2p_selbu.ui.texts import Texts


class Narrator:
    """Takes the client's state through each notice, and says in sentences what has changed."""

    def __init__(self, texts: Texts, state: ClientState) -> None:
        self.texts = texts
        self.state = state
        self._seats_told: tuple[Seat, ...] = ()  # pos is told again only when these change

    @property
    def words(self) -> Words:
        assert self.state.view is not None
        return Words(self.state.view, self.texts)

    def tell(self, notice: Notice) -> list[str]:
        texts, before = self.texts, self.state
        self.state = state = before.after(notice)
        match notice:
            case Ask() | NeedPassword() | ChooseTable():
                return self.ask_again()
            case notices.Listening():
                return [texts("plain.listening", address=notice.address)]
            case notices.Status():
                return [texts(notice.key, **dict(notice.facts))]
            case Lobby():
                return self._lobby_news(before.lobby, notice)
            case notices.Fingerprint() if notice.text != before.fingerprint:
                return [texts("plain.fingerprint", text=notice.text)]
            case notices.CatchingUp():
                return self.table() if state.view and not notice.active else []
            case notices.Shuffling() | notices.Fingerprint() | notices.RematchAnswers():
                return []
            case notices.Answered():
                return self._answered(notice)
            case notices.AutoChanged():
                return [texts("plain.auto.on") if notice.on else texts("plain.auto.off")]
            case notices.Hint():
                key = "plain.hint.card" if isinstance(notice.move, Card) else "plain.hint.bid"
                return [texts(key, move=words.move(notice.move, texts), percent=round(100 * notice.chance))]
            case notices.Waiting():
                return self._waiting() or ([texts("plain.waiting.over")] if before.waiting else [])
            case notices.Voted():
                key = "describe.voted" if notice.without else "plain.vote-lapsed"
                return [self.words.about(notice.seat, key, names=self.words.names(notice.without))]
            case notices.Chat():
                return [texts("plain.chat", name=notice.name, text=notice.text)]
            case notices.Refused():
                return [words.problem(notice.problem, texts)]
            case notices.End():
                return self._ending(notice)
            case notices.TableCode() | notices.BotPlaying() | notices.PlayForcedChanged():
                return []
            case _:
                lines = self._game_event(notice, before.view)
                return [] if state.catching_up else lines

    def sent(self, command: Command) -> None:
        self.state = self.state.after_sending(command)

    def ask_again(self) -> list[str]:
        """The open question. Its last line is the question itself."""
        match self.state.question:
            case Ask() as ask:
                return self.words.question(ask)
            case NeedPassword(was_wrong=was_wrong):
                return [self.texts("plain.ask.password-again" if was_wrong else "plain.ask.password")]
            case ChooseTable(tables=tables):
                found = [f"{n}: {words.found_table(table, self.texts)}" for n, table in enumerate(tables, 1)]
                return [*found, self.texts("plain.ask.table", count=len(tables))]
        return []

    def table(self) -> list[str]:
        """Where things stand, in the lobby or in the game."""
        state = self.state
        if state.view is None:
            return self._lobby_news(None, state.lobby) if state.lobby else []
        lines = self.words.table()
        if state.shuffling:
            lines.append(self.texts("plain.shuffling", done=state.shuffling.done, of=state.shuffling.of))
        return lines + self._waiting()

    def house_rules(self) -> list[str]:
        rules = self.state.rules
        if rules is None:
            return []
        return [self.texts("cli.house-rules", rules="; ".join(describe.house_rules(rules, self.texts)))]

    def _lobby_news(self, before: Lobby | None, lobby: Lobby) -> list[str]:
        texts, lines = self.texts, []
        if before is None:
            key = "plain.lobby.invite-password" if lobby.password else "plain.lobby.invite"
            lines.append(texts(key, address=lobby.address))
            listening = self.state.listening
            if listening and listening.others and lobby.you == 0:
                lines.append(texts("plain.lobby.other-addresses", addresses=listening.others))
        if before is None or before.rules != lobby.rules:
            lines += self.house_rules()
        if before is None or before.players != lobby.players:
            players = [self._in_lobby(lobby, place) for place in range(len(lobby.players))]
            lines.append(texts("plain.lobby.players", players=players))
        if before is None or before.fingerprint != lobby.fingerprint:
            lines.append(texts("plain.fingerprint", text=lobby.fingerprint))
        if before is None:
            if lobby.starts_at:
                lines.append(texts("describe.starts-at", count=lobby.starts_at))
            lines.append(texts("plain.lobby.host" if lobby.you == 0 else "plain.lobby.guest"))
        return lines

    def _in_lobby(self, lobby: Lobby, place: int) -> str:
        notes = [self.texts("describe.you")] if place == lobby.you else []
        notes += [self.texts("describe.host")] if place == 0 else []
        notes += [self.texts("plain.lobby.bot", level=lobby.bots[place])] if lobby.bots[place] else []
        return f"{place + 1} {lobby.players[place]}" + (f" ({', '.join(notes)})" if notes else "")

    def _answered(self, answered: notices.Answered) -> list[str]:
        lines = [self.texts("plain.time-is-up")] if answered.by == "clock" else []
        round_ = self.words.view.game.round
        if round_ and not round_.bids:
            key = "plain.locked-in" if answered.by == "you" else "plain.locked-in.bot"
            lines.append(self.texts(key, bid=answered.move))
        return lines

    def _waiting(self) -> list[str]:
        state = self.state
        if not state.waiting or state.view is None:
            return []
        if not state.missing:
            return [self.texts("describe.waiting.you")]
        lines = [self.texts("describe.waiting", names=self.words.names(state.missing))]
        if state.holds_seat:
            lines.append(self.texts("plain.waiting.vote", name=self.words.name(state.missing[0])))
        return lines

    def _ending(self, end: notices.End) -> list[str]:
        game = self.words.view.game
        return [
            "",
            *describe.ending(game, self.texts),
            *(describe.all_time(each, game, self.texts) for each in end.all_time),
            self.texts("describe.record", path=end.record),
        ]

    def _game_event(self, event: GameEvent, before: View | None) -> list[str]:
        say, texts = self.words, self.texts
        game = say.view.game
        match event:
            case events.Start():
                self._seats_told = ()
                role = texts("plain.start.watching") if event.seat is None else texts("plain.start.playing")
                return [
                    "",
                    texts("plain.start", count=len(game.hand_sizes)),
                    say.seating(),
                    *self.house_rules(),
                    role,
                ]
            case events.Deal():
                pos = say.pos() if event.seats != self._seats_told else []
                self._seats_told = event.seats
                return [*pos, "", say.heading(), *say.hand()]
            case events.Committed() if event.seat == say.view.seat:
                return say.yet_to_bid(filter(self._is_other_person, game.seats))
            case events.Committed():
                is_awaited = self._is_other_person(event.seat)
                return [texts("plain.has-bid", name=say.name(event.seat))] if is_awaited else []
            case events.Bid():
                return [say.about(event.seat, "plain.bids-in-turn", bid=event.bid)]
            case events.Bids():
                adjuster = say.round.adjuster
                must = [] if adjuster is None else [say.about(adjuster, "plain.must-adjust")]
                return [*say.bids(), *must, *self._who_is_next()]
            case events.Adjusted():
                moved = say.about(event.seat, "plain.adjusted", bid=event.bid)
                return [moved, say.balance(), *self._who_is_next()]
            case events.Play():
                played = say.about(event.seat, "plain.plays", card=words.move(event.card, texts))
                return [" ".join([played, *self._who_is_next()])]
            case events.Trick():
                return [say.about(event.winner, "plain.takes"), say.tally()]
            case events.Call(term="perfect" | "anti-perfect") | events.Result():
                return []  # told with the ending
            case events.Call():
                return [describe.call(event, game, texts)]
            case events.Score():
                return [say.points(event), say.standings()]
            case events.Out():
                lines = [describe.out(event, game, texts)]
                was_open = before is not None and before.game.round is not None
                lines += [texts("plain.redeal")] if was_open and not game.is_over else []
                return lines + ([texts("plain.now-watching")] if event.seat == say.view.seat else [])
            case _:
                assert_never(event)

    def _who_is_next(self) -> list[str]:
        turn = self.words.round.turn
        return (
            [self.words.about(turn, "plain.turn")] if turn is not None and self._is_other_person(turn) else []
        )

    def _is_other_person(self, seat: Seat) -> bool:
        """Bots act at once, so it is only noise to say that one is awaited."""
        view = self.words.view
        return seat != view.seat and view.game.owners[seat] is None
