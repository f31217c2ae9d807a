"""Follows a session and its rematches, and decides what any screen offers at the end and says on parting.

    arriving -> lobby -> playing -> ended -> rematching -> arriving, at the next table
    any of these -> gone

A screen awaits `play`, and passes each notice to `after` and each command to `sent`. When that returns in
the phase "ended", the person has yet to answer. In "rematching" the screen calls `rematch` and then `play`
again. In any other phase the visit is over. All the while it runs `run_phones` on the same event loop.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, Protocol

from p2p_selbu.client import choices, notices
from p2p_selbu.client.commands import Command, InputEnded, LeaveTable, PlayForced
from p2p_selbu.client.interface import Commands, Emit, Session
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.view import Ask

VisitPhase = Literal["arriving", "lobby", "playing", "ended", "rematching", "gone"]
Remember = Callable[[Preferences], object]
# Makes a phone's session from the laptop's own settings, the phone's name and folder, and an address.
# With no address it resumes the game in that folder.
OpenPhoneSession = Callable[[SessionSettings, str, Path, str | None], Session]


class PhoneRunner(Protocol):
    """Runs seats for phones in a person's program, beside that person's own sessions."""

    async def run(self) -> None:
        """Run the phones' seats and their page, if there are any, until cancelled."""

    async def play(self, visit: "Visit", emit: Emit, commands: Commands) -> None:
        """Run the visit's session. Unless a rematch follows, return only once the phones are done too."""


class Visit:
    """Tracks one person's progress from finding a table to leaving the last rematch. It does no I/O."""

    def __init__(
        self,
        session: Session,
        preferences: Preferences | None = None,
        remember: Remember = lambda _: None,
        phones: PhoneRunner | None = None,
    ) -> None:
        """Begin a visit with its first session. `remember` is called when the person changes a preference."""
        self.preferences = preferences or Preferences(play_forced=session.settings.plays_forced)
        self.has_input = True  # until `InputEnded`
        self._remember, self._phones = remember, phones
        self._begin(session)

    def _begin(self, session: Session) -> None:
        self.session = session
        self.state = ClientState.begin(session.settings)
        self.goodbye: notices.Goodbye | None = None
        self._next: Session | None = None
        self._decided: Literal["rematching", "gone"] | None = None
        self._has_person = session.settings.bot is None

    @property
    def phase(self) -> VisitPhase:
        if self._decided:
            return self._decided
        if self.state.end:
            return "ended"
        if self.goodbye:
            return "gone"
        return "playing" if self.state.view else "lobby" if self.state.lobby else "arriving"

    @property
    def offers_rematch(self) -> bool:
        """Whether the game is over, another can follow, and our person has not left."""
        return self._next is not None and self.has_input and self.phase != "gone"

    @property
    def is_attended(self) -> bool:
        """Whether a person is there to answer a question. Under `--bot`, only one who has taken a turn."""
        return self.has_input and self._has_person

    async def play(self, emit: Emit, commands: Commands) -> None:
        await (self._phones.play(self, emit, commands) if self._phones else self.session.run(emit, commands))

    async def run_phones(self) -> None:
        if self._phones:
            await self._phones.run()

    def after(self, notice: notices.Notice) -> None:
        self.state = self.state.after(notice)
        match notice:
            case Ask():
                self._has_person = True
            case notices.PlayForcedChanged():
                self.preferences = replace(self.preferences, play_forced=notice.on)
            case notices.Goodbye():
                self.goodbye = notice
            case notices.End():
                self._next = self.session.rematch()

    def sent(self, command: Command) -> None:
        self.state = self.state.after_sending(command)
        match command:
            case LeaveTable() if self.phase != "rematching":
                self._decided = "gone"
            case InputEnded():
                self.has_input = False
                if self.state.end:
                    self._decided = "gone"

    def prefer(self, preferences: Preferences) -> None:
        """Takes new preferences, which hold even if remembering them raises a `Problem`."""
        self.preferences = preferences
        self._remember(preferences)

    def answer_rematch(self, is_wanted: bool) -> list[Command]:
        """Takes the person's answer after the end, and returns the commands that make the session return.

        A person's session stays open for chat until then, and holds the port that the rematch needs.
        """
        is_open = self.phase == "ended" and self.session.settings.interactive
        self._decided = "rematching" if is_wanted and self.offers_rematch else "gone"
        return [LeaveTable()] if is_open else []

    def rematch(self) -> list[Command]:
        """Makes the rematch our `session`, and returns the commands that carry the preferences over to it."""
        assert self.phase == "rematching" and self._next is not None
        talk = self.state.talk
        self._begin(self._next)
        self.state = replace(self.state, talk=talk)
        is_on = self.preferences.play_forced
        return [] if is_on == self.state.plays_forced else [PlayForced(is_on)]

    def parting(self) -> Literal["seat-kept", "goodbye", "result"] | None:
        """Returns what the person should be told if the screen closes now."""
        if self.state.end:
            return "result"
        if self.goodbye:
            return "goodbye"
        return "seat-kept" if self.phase == "playing" and choices.can_pause(self.state) else None
