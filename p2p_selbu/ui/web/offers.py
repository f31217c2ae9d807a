"""Makes a view's buttons, and notes what each does. A phone can do only what its view offers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from p2p_selbu.client.commands import Command
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.web.view import Button, Tone


class Open(NamedTuple):
    """Opens the dialog of this name, or with no name, closes the one that is open."""

    dialog: str = ""


class Confirm(NamedTuple):
    """Shows a warning, with a button that sends the command all the same."""

    label: str
    warning: str
    command: Command


class Rematch(NamedTuple):
    """Answers whether to stay for another game."""

    is_wanted: bool


Action = Command | Open | Confirm | Rematch | Preferences


@dataclass(frozen=True)
class Offers:
    """The actions of one view's buttons, by the choice that each button sends."""

    texts: Texts
    actions: dict[str, Action] = field(default_factory=dict)

    def button(
        self, label: str, action: Action, about: str = "", tone: Tone = "", *, name: str = ""
    ) -> Button:
        """Make a button. Its choice spells out the action, so a late or doubled tap cannot mean another."""
        choice = name or (f"ask:{action.command!r}" if isinstance(action, Confirm) else repr(action))
        self.actions[choice] = action
        return Button(label, choice, about, tone)

    def warned(self, label: str, command: Command, warning: str, about: str = "", tone: Tone = "") -> Button:
        """Make a button for a command, which asks first if there is a warning."""
        return self.button(label, Confirm(label, warning, command) if warning else command, about, tone)

    def tool(self, icon: str, label: str, action: Action, badge: int = 0) -> Button:
        return Button(label, self.button(label, action).choice, icon=icon, badge=badge)
