"""Shows a finished game in plain lines, with all hands open and the costliest moves marked."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from p2p_selbu.bots import coach
from p2p_selbu.game import events, hindsight
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import GameEvent, Seat
from p2p_selbu.game.holders import first_names
from p2p_selbu.game.round import Round
from p2p_selbu.game.state import Game
from p2p_selbu.text import fold
from p2p_selbu.ui import describe, rules_text
from p2p_selbu.ui.reports import sheet
from p2p_selbu.ui.terminal.columns import aligned, packed
from p2p_selbu.ui.terminal.progress import meter
from p2p_selbu.ui.texts import Texts, card_label
from p2p_selbu.ui.texts.words import meanings

_MARK = "??"  # a blunder, as in chess


class _ReplayPage(NamedTuple):
    """What one press of Enter shows: the hands and bids, a trick, a score, or the end."""

    round: int | None
    lines: list[str]


def run(story: Sequence[GameEvent], texts: Texts, *, step: bool, reader: str | None = None) -> None:
    with meter("replay.reviewing", texts) as progress:
        replay = ReplayPager(story, coach.review(story, progress), texts, step=step, reader=reader)
    for lines, waits in replay.pages():
        print(*lines, sep="\n")
        if waits:
            print(texts("replay.prompt"), end=" ", flush=True)
            with suppress(UnicodeDecodeError):
                if not (line := sys.stdin.readline()):
                    print()
                replay.answer(line or "all")


class ReplayPager:
    """Gives a game's pages one by one, and takes the reader's answers on how far to go before waiting."""

    def __init__(
        self,
        story: Sequence[GameEvent],
        mistakes: Sequence[coach.Mistake],
        texts: Texts,
        *,
        step: bool,
        reader: str | None = None,
    ) -> None:
        """`reader` is the name of the person whose own costliest moves come first."""
        self._pages = _Pager(story, mistakes, texts).pages(coach.made_by(reader, mistakes, story))
        self._answer = None if step else "all"  # the last one: quit, round, all, or None for the next page

    def pages(self) -> Iterator[tuple[list[str], bool]]:
        """Yield each page's lines, and whether to wait for an answer after it."""
        yield self._pages[0].lines, False
        for before, page in pairwise(self._pages):
            if self._answer == "quit":
                return
            if self._answer == "round" and page.round != before.round:
                self._answer = None
            yield ["", *page.lines], page.round is not None and self._answer not in ("round", "all")

    def answer(self, line: str) -> None:
        answers = meanings("replay")
        self._answer = answers.get(fold(line)) or answers.get(fold(line)[:1])


class _Pager:
    """Goes through a game's events and cuts what they show into pages."""

    def __init__(self, story: Sequence[GameEvent], mistakes: Sequence[coach.Mistake], texts: Texts) -> None:
        assert isinstance(story[0], events.Start)
        start = replace(story[0], players=first_names(story))  # so each move bears its own player's name
        self._story, self._mistakes, self._texts = (start, *story[1:]), mistakes, texts
        self._game = Game.begin(start)
        self._remarks: dict[coach.Mistake, str] = {}  # each in the words of its own time
        self._hands = hindsight.hands(story)

    def pages(self, own: Sequence[coach.Mistake]) -> list[_ReplayPage]:
        pages: list[_ReplayPage] = []
        remarks: list[coach.Mistake] = []
        for index, event in enumerate(self._story):
            self._game = game = self._game.after(event)
            remarks += (mistake for mistake in self._mistakes if mistake.index == index)
            match event:
                case events.Start():
                    pages.append(_ReplayPage(None, [*self._opening()]))
                case events.Bids():
                    pages.append(_ReplayPage(self._round.number, [*self._bids()]))
                case events.Adjusted():
                    name = game.players[event.seat]
                    pages[-1].lines.append(self._texts("replay.adjusted", name=name, bid=event.bid))
                case events.Trick():
                    pages.append(_ReplayPage(self._round.number, [*self._trick({m.seat for m in remarks})]))
                case events.Score():
                    pages.append(_ReplayPage(event.round, [*self._score(event)]))
                case events.Call() if event not in game.titles:
                    pages[-1].lines.append(describe.call(event, game, self._texts))
                case events.Out() | events.Seated() | events.Charged():
                    pages[-1].lines.append(describe.seat_change(event, game, self._texts))
                case events.Result():
                    pages.append(_ReplayPage(None, [*self._ending()]))
            # Remarks wait until their trick, or all bids, are shown.
            if not isinstance(event, events.Play | events.Bid):
                pages[-1].lines.extend(self._remark(mistake) for mistake in remarks)
                remarks = []
        if own:
            pages.insert(1, _ReplayPage(0, [*self._own(own)]))
        return pages

    @property
    def _round(self) -> Round:
        assert self._game.round is not None
        return self._game.round

    def _opening(self) -> Iterator[str]:
        yield from packed(self._texts("replay.players"), self._game.players[: self._game.starters])
        phrases = rules_text.house_rules(self._game.rules, self._texts, self._game.starters)
        yield from packed(self._texts("replay.rules"), phrases)
        yield self._texts("replay.key", mark=_MARK)

    def _own(self, mistakes: Sequence[coach.Mistake]) -> Iterator[str]:
        yield self._texts("replay.own")
        for mistake in mistakes:
            remark, *why = describe.own_mistake(mistake, self._game, self._texts)
            yield from (self._texts("replay.in-round", round=mistake.round, remark=remark), *why)

    def _bids(self) -> Iterator[str]:
        round_, texts, players = self._round, self._texts, self._game.players
        yield texts(
            "replay.round",
            round=round_.number,
            of=len(self._game.hand_sizes),
            count=round_.cards,
            dealer=players[round_.dealer],
        )
        suits = [
            texts.suit(card.suit) + f" ({card_label(card)})" * (card in round_.shown) for card in round_.trump
        ]
        if round_.shown and not suits:
            yield texts("plain.trump.picture", card=round_.shown[0])
        else:
            kind = ("none", "one", "setesdal")[len(suits)]
            yield texts(f"replay.trump.{kind}", **dict(zip(("first", "second"), suits, strict=False)))
        if round_.is_forehead:
            yield texts("describe.replay.forehead")
        rows = [
            ("", players[seat], texts("replay.bids", bid=round_.bid(seat)), _labels(self._held(seat)))
            for seat in round_.order
        ]
        yield from aligned(rows, left=range(4))
        yield describe.balance(round_, texts)

    def _trick(self, marked: set[Seat]) -> Iterator[str]:
        round_, players = self._round, self._game.players
        plays, winner = round_.taken[-1]
        yield self._texts("replay.trick", trick=len(round_.taken), name=players[winner])
        rows = [
            (
                "",
                players[play.seat],
                card_label(play.card).ljust(3) + (_MARK if play.seat in marked else "  "),
                f"{round_.bid(play.seat)}/{round_.tricks(play.seat)}",
                f"({_labels(held)})" if (held := self._held(play.seat)) else "",
            )
            for play in plays
        ]
        yield from aligned(rows, left=range(5))

    def _score(self, score: events.Score) -> Iterator[str]:
        yield self._texts("replay.score", round=score.round)
        rows = [
            (
                "",
                name,
                f"{score.bids[seat]}/{score.tricks[seat]}",
                f"{points:+}",
                str(score.totals[seat]),
                self._texts("replay.charged") if seat in score.charged else "",
            )
            for seat, name in enumerate(self._game.players)
            if (points := score.points[seat]) is not None
        ]
        yield from aligned(rows, left=(1, 5))

    def _ending(self) -> Iterator[str]:
        if self._mistakes:
            yield self._texts("replay.costliest")
            for mistake, remark in self._remarks.items():
                yield "  " + self._texts("replay.in-round", round=mistake.round, remark=remark)
            yield ""
        yield from sheet.lines(self._game, self._texts)
        yield ""
        told = describe.early(self._game, self._texts)  # under the sheet
        yield from (line for line in describe.ending(self._game, self._texts) if line not in told)

    def _remark(self, mistake: coach.Mistake) -> str:
        self._remarks[mistake] = describe.mistake(mistake, self._game, self._texts)
        return f"{_MARK} {self._remarks[mistake]}"

    def _held(self, seat: Seat) -> list[Card]:
        gone = {play.card for trick in self._round.taken for play in trick.plays}
        return [card for card in self._hands[self._round.number][seat] if card not in gone]


def _labels(cards: Iterable[Card]) -> str:
    return " ".join(map(card_label, cards))
