"""What a typed line can be answered with, and the look-ups that the answers share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from p2p_selbu.client.commands import Command
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.errors import CommandRefused, InvalidInput
from p2p_selbu.game.view import View
from p2p_selbu.text import fold, read_name, same_name
from p2p_selbu.ui import typed
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.sentences import Sentences


class ScreenAction(Enum):
    """An action that the plain screen carries out itself, in reply to a typed line."""

    STOP = auto()
    REPLAY = auto()


# Lines to show, commands for the session, what the screen is to do, and new preferences.
Response = Sequence[str | Command | ScreenAction | Preferences]


@dataclass(frozen=True, slots=True)
class Confirm:
    """A question to put before a response that cannot be undone. A person is asked; a pipe is not."""

    question: str
    then: Response
    otherwise: str
    view: View | None = None  # for a move: the yes holds only while the table looks like this
    offers: tuple[str, ...] = ()  # the requests that the question names as other ways
    choices: Mapping[str, "Response | Confirm"] = field(default_factory=dict)  # other answers, by `fold`
    warning: str | None = None  # begins the question, which is then put even to one who chose from a menu


def in_game(narrator: Narrator) -> Sentences:
    if narrator.state.view is None:
        raise CommandRefused("table.not-started")
    return narrator.sentences


def place_of(text: str, names: Sequence[str], unknown: str = "plain.no-such-player") -> int:
    """Find the index of the player who is meant by a name, its start, or the number shown beside it."""
    wanted = fold(read_name(text.lstrip("@").rstrip(".,!?")))
    tests: list[Callable[[int, str], bool]] = [
        lambda place, name: same_name(name, text),
        lambda place, name: fold(name) == wanted,
        lambda place, name: str(place + 1) == wanted,
        lambda place, name: bool(wanted) and fold(name).startswith(wanted),
    ]
    for test in tests:
        places = [place for place, name in enumerate(names) if test(place, name)]
        if len(places) > 1:
            raise InvalidInput("plain.which-player", names=[names[place] for place in places])
        if places:
            return places[0]
    raise InvalidInput(unknown, text=typed.excerpt(text), names=names)
