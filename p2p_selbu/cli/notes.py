"""Brings the command line's notes to the full screen, which would hide them on standard error."""

from collections.abc import Sequence

from p2p_selbu.client.interface import Commands, Emit, Session
from p2p_selbu.client.notices import Lobby, Notice, Status
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Start


class SessionWithNotes:
    """Wraps a session, and emits these notes too as soon as there is a lobby or a table to show them at."""

    def __init__(self, session: Session, notes: Sequence[Problem]) -> None:
        self._session, self._notes = session, list(notes)
        self.settings, self.rematch = session.settings, session.rematch

    async def run(self, emit: Emit, commands: Commands) -> None:
        def emit_with_notes(notice: Notice) -> None:
            emit(notice)
            while self._notes and isinstance(notice, Lobby | Start):
                note = self._notes.pop(0)
                emit(Status(note.key, **note.facts))

        await self._session.run(emit_with_notes, commands)
