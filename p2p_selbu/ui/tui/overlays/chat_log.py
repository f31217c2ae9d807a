"""What has been said at the table: chat, calls and news, newest last."""

from collections.abc import Container, Sequence
from itertools import takewhile
from typing import NamedTuple

from p2p_selbu.client.scene import Scene
from p2p_selbu.game.events import Bids, Call, Charged, Deal, GameEvent, Out, Seated
from p2p_selbu.ui import captions, describe
from p2p_selbu.ui.terminal.width import fit, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Line, Span
from p2p_selbu.ui.tui.draw.inks import Ink

_INKS = {
    Call: inks.QUIET,
    Out: inks.BAD,
    Charged: inks.BAD,
    Seated: inks.GOLD,
    Deal: inks.GOLD,
    Bids: inks.CHALK,
}
_KEPT = 300
_AFTER_GAME = 3
_CHAT_OUTLASTS = 12  # other entries, on a screen with room for only a line or two


class LogLine(NamedTuple):
    """One line of chat or news."""

    text: str
    ink: Ink = inks.QUIET
    speaker: str = ""  # for chat
    in_game: bool = False  # told again whenever the game is
    is_call: bool = False  # its first word stands out
    is_lesson: bool = False  # out of its moment it would read as a new instruction
    sums_up: bool = False  # takes the place of the game's entry before it
    is_minor: bool = False  # not worth a screen's only row
    topic: str = ""  # takes the place of an earlier entry with the same

    def line(self) -> Line:
        """Give the entry as one line. Chat begins with a mark, so that it cannot pass for news."""
        if self.speaker:
            return [(f"» {self.speaker}:", inks.GOLD), (f" {self.text}", self.ink)]
        call = self.text.find("!") + 1 if self.is_call else 0
        return [(self.text[:call], inks.STRONG), (self.text[call:], self.ink)]

    def lines(self, room: int) -> list[Line]:
        (lead, ink), (text, _) = self.line()
        first, *rest = wrap(lead + text, room - 2)
        head = [(first[: len(lead)], ink), (first[len(lead) :], self.ink)]
        return [head, *([("  " + line, self.ink)] for line in rest)]


def entry_for(event: GameEvent, scene: Scene, texts: Texts) -> LogLine | None:
    """Make the log's entry for a game event, if it gets one. `scene` is as the event left it."""
    game = scene.game
    match event:
        case Call(term="ryk" | "staa" as term) if (
            len(same := [call for call in scene.calls if call.term == term]) > 1
        ):
            names = describe.names(
                (call.seat for call in same if call.seat is not None), game, texts, scene.seat
            )
            return LogLine(texts(f"tui.many.{term}", names=names), in_game=True, is_call=True, sums_up=True)
    text, ink = captions.news(event, scene, texts), _INKS.get(type(event), inks.TEXT)
    return LogLine(text, ink, in_game=True, is_call=isinstance(event, Call)) if text else None


class ChatLog:
    """Keeps the latest lines of chat and news, and wraps them to whatever room a screen has."""

    def __init__(self) -> None:
        self._entries: list[LogLine] = []

    def add(self, entry: LogLine | None) -> None:
        if entry and entry.sums_up and self._entries and self._entries[-1].in_game:
            self._entries.pop()
        if entry and entry.topic:
            self._entries = [each for each in self._entries if each.topic != entry.topic]
        if entry and entry.text:
            self._entries.append(entry)
            # Counted apart, so that a game that is told again pushes no chat out.
            if len(alike := [each for each in self._entries if each.in_game == entry.in_game]) > _KEPT:
                self._entries.remove(alike[0])

    def forget_game(self) -> None:
        self._entries = [entry for entry in self._entries if not entry.in_game]

    def retell(self, before: Scene, after: Scene, texts: Texts) -> None:
        """Write the game's entries again, if it has been told again with another past."""
        old, new = before.game, after.game
        sheet = tuple(score.for_seats(len(new.players)) for score in old.sheet)
        if (sheet, old.out, old.seated, old.round) != (new.sheet, new.out, new.seated, new.round):
            self.forget_game()
            scene = before
            for event in after.state.events:
                scene = scene.after(event)
                self.add(entry_for(event, scene, texts))

    def lines(self, room: int) -> list[Line]:
        return [line for entry in self._entries for line in entry.lines(room)]

    def tail(self, room: int, rows: int) -> list[Line]:
        """Give the lines of the newest entries that fit whole in `rows`."""
        lines: list[Line] = []
        for entry in reversed(self._entries):
            more = entry.lines(room)
            if lines and len(lines) + len(more) > rows:
                break
            lines[:0] = more
        return lines

    def after_game(self, room: int) -> list[Span]:
        """Give the newest entries that came after the game's last one, on a line each."""
        entries = list(takewhile(lambda entry: not entry.in_game, reversed(self._entries)))[:_AFTER_GAME]
        return [(fit("".join(text for text, _ in each.line()), room), each.ink) for each in reversed(entries)]

    def glimpse(self, rows: int, besides: Container[str], talk: Sequence[LogLine] = ()) -> list[Line]:
        """Give the newest entries on a line each. Recent chat keeps one of the rows.

        `talk` explains a word, and comes last. It gives way to that word's own call, and to any topic.
        """
        recent = [
            entry
            for entry in self._entries[-_CHAT_OUTLASTS:]
            if not (entry.is_lesson or entry.text in besides or (entry.is_minor and rows < 2))
        ]
        called = tuple(entry.text.partition("!")[0] + ":" for entry in recent[-rows:] if entry.is_call)
        if talk and not (talk[0].text.startswith(called) or any(entry.topic for entry in recent[-rows:])):
            recent += talk
        shown = recent[-rows:] if rows > 0 else []
        chat = [entry for entry in recent if entry.speaker]
        if shown and chat and chat[-1] not in shown:
            shown[0] = chat[-1]
        return [entry.line() for entry in shown]
