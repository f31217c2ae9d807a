"""The host's menu of house rules. Every change goes to the table at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from p2p_selbu.client.commands import Command, SetRules
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import MAX_CARDS, HouseRules, Rounds, Scoring
from p2p_selbu.ui import option_values
from p2p_selbu.ui.tui.controls import Field
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.panels import Item, Menu

# Each rule's values to turn through (none for a list, which is typed), and its article in the rule book.
_RULES: dict[str, tuple[Sequence[Any], str]] = {
    "max_cards": (range(1, MAX_CARDS + 1), "max-cards"),
    "rounds": ((None, *get_args(Rounds)), "rounds-option"),
    "trump": (("one", "none", "setesdal"), "trump"),
    "scoring": (get_args(Scoring), "scoring"),
    "made": ((), "made"),
    "missed": ((), "missed"),
    "opp_ned": ((False, True), "opp-ned"),
    "vri_points": ((0, 5, 10, 15, 20, 25, 50), "vri-points"),
    "knockout": ((False, True), "knockout"),
    "hints": ((False, True), "hints"),
    "turn_seconds": ((None, 5, 10, 15, 20, 30, 45, 60, 120), "turn-seconds"),
}
_TRUMP_ARTICLES = {"one": "trump", "none": "no-trump", "setesdal": "setesdal"}


class RulesEditor:
    """Builds the menu. It keeps the rules as last sent, since keys can come faster than lobbies."""

    def __init__(self, rules: HouseRules, overlays: Overlays, send: Callable[[Command], None]) -> None:
        self._rules, self._overlays, self._texts, self._send = rules, overlays, overlays.texts, send

    def menu(self) -> Menu:
        return Menu(self._texts("tui.title.rules"), lambda: list(map(self._item, _RULES)), about_rows=6)

    def _item(self, name: str) -> Item:
        values, article = _RULES[name]
        label = self._texts(f"tui.rule.{name}")
        about = self._texts(
            f"rulebook.{_TRUMP_ARTICLES[self._rules.trump] if name == 'trump' else article}.text"
        )
        if values:
            return Item(
                label, partial(self._turn, name, 1), self._value(name), partial(self._turn, name), about
            )
        is_edited = self._overlays.field is not None and self._overlays.field.label == label
        return Item(
            label, partial(self._type, name, label), self._value(name), about=about, is_edited=is_edited
        )

    def _value(self, name: str) -> str:
        texts = self._texts
        match name, getattr(self._rules, name):
            case "rounds" | "trump" | "scoring", value:
                return texts(f"describe.{name}.{value or 'unsettled'}")
            case _, bool(on):
                return texts("tui.rule.on" if on else "tui.rule.off")
            case _, None:
                return texts("tui.rule.off")
            case "turn_seconds", seconds:
                return texts("tui.seconds", seconds=seconds)
            case _, tuple(points):
                return ", ".join(map(str, points))
        return str(getattr(self._rules, name))

    def _turn(self, name: str, step: int) -> None:
        values, now = list(_RULES[name][0]), getattr(self._rules, name)
        if now not in values:  # a number from the command line
            values = sorted([*values, now], key=lambda value: value or 0)
        self._set(name, values[(values.index(now) + step) % len(values)])

    def _type(self, name: str, label: str) -> None:
        typed = ",".join(map(str, getattr(self._rules, name) or ()))
        self._overlays.field = Field(label, partial(self._read, name), self._overlays.stop_typing, typed)

    def _read(self, name: str, text: str) -> None:
        try:
            self._set(name, option_values.points(f"--{name}", text) if text.strip() else None)
        except Problem as problem:
            self._overlays.refuse(self._texts.problem(problem))
        else:
            self._overlays.field = None

    def _set(self, name: str, value: Any) -> None:
        self._rules = self._rules.changed(**{name: value})
        self._send(SetRules(self._rules))
