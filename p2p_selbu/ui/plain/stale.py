"""Tells which typed lines were meant for a question that has since been withdrawn or replaced."""

import math
import re
from collections.abc import Collection

from p2p_selbu.client import commands
from p2p_selbu.client.state import ClientState
from p2p_selbu.ui import typed
from p2p_selbu.ui.plain import requests


def open_questions(state: ClientState, own: str | None) -> dict[str, Collection[object]]:
    """List what a line could answer just now, by the kind of line. `own` is the screen's own question."""
    return {
        "answer": [state.question] if state.question and not state.is_answering else [],
        "yes-or-no": [
            *state.unanswered,
            *([commands.Finish] if state.is_asked_to_finish else []),
            *([own] if own and not state.end else []),
        ],
        "remove": list(enumerate(state.lobby.players)) if state.lobby else [],
        "tonight": list(enumerate(game.name for game in state.lobby.games)) if state.lobby else [],
    }


class StaleLines:
    """Remembers when a question of each kind last went away without our answer."""

    def __init__(self) -> None:
        self._gone_at: dict[str, float] = {}

    def note(
        self, before: dict[str, Collection[object]], after: dict[str, Collection[object]], now: float
    ) -> None:
        for kind, questions in before.items():
            if any(question not in after[kind] for question in questions):
                self._gone_at[kind] = now

    def is_stale(self, line: str, begun_at: float, state: ClientState) -> bool:
        """Whether the line was begun before such a question went, or too soon after it to be for the next."""
        if request := requests.read(line):
            # Only a number can come to mean something else. A name is still the same person.
            kind = request.name if re.search(r"(^|[ #])\d+\b", request.rest) else ""
        elif typed.yes_or_no(line) is not None and not typed.could_be_move(line):
            kind = "yes-or-no"
        else:
            kind = "answer" if state.question else ""
        return begun_at < self._gone_at.get(kind, -math.inf) + typed.REACTION_SECONDS
