"""The host's menu of presets and house rules. Every change goes to the table at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from p2p_selbu.client.commands import SetRules
from p2p_selbu.errors import Problem
from p2p_selbu.game import rules as game_rules
from p2p_selbu.game.rules import LISTED_TRUMPS, MAX_CARDS, SHOWN_TRUMPS, HouseRules
from p2p_selbu.protocol.versions import unknown_rules
from p2p_selbu.ui.options import house_rules as rule_options
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.tui.input.controls import Field
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays

_SWITCH = False, True
# Each rule's values to turn through, and its article in the rule book. Where that article speaks of
# the command line's options, the editor has a text of its own.
_RULES: dict[str, tuple[Sequence[Any], str]] = {
    "max_cards": (range(1, MAX_CARDS + 1), ""),
    "rounds": ((None, *get_args(game_rules.Rounds)), "rounds-option"),
    "middle": (get_args(game_rules.Middle), "middle"),
    "trump": (
        ("one", "none", "setesdal", "pictures-none", "spades", "clubs,diamonds,hearts,spades"),
        "trump",
    ),
    "bidding": (get_args(game_rules.Bidding), "bidding"),
    "opp_ned": (_SWITCH, "opp-ned"),
    "mover": (get_args(game_rules.Mover), ""),
    "forehead": (_SWITCH, "forehead"),
    "lead": (get_args(game_rules.Lead), "lead"),
    "dealer": (get_args(game_rules.Dealer), "dealer"),
    "scoring": (get_args(game_rules.Scoring), "scoring"),
    "made": ((), ""),
    "missed": ((), ""),
    "vri_points": ((0, 5, 10, 15, 20, 25, 50), ""),
    "knockout": (_SWITCH, "knockout"),
    "hints": (_SWITCH, "hints"),
    "turn_seconds": ((None, 5, 10, 15, 20, 30, 45, 60, 120), ""),
}
_TYPED = "trump", "made", "missed"  # Enter opens a text field for these
_TRUMP_ARTICLES = {
    "one": "trump",
    "none": "no-trump",
    "setesdal": "setesdal",
    "pictures-none": "pictures-none",
}


class RulesEditor:
    """Builds the menu. Each row changes one rule, or chooses a preset."""

    def __init__(self, model: Model, overlays: Overlays, presets: Presets) -> None:
        self._model, self._overlays, self._texts, self._presets = model, overlays, overlays.texts, presets
        self._named: dict[str, HouseRules] = {}  # the presets, and the host's own rules under ""
        self._preset = ""  # of two with the same rules, the one that was chosen

    def menu(self) -> Menu:
        self._named = self._presets.usable()
        return Menu(self._texts("tui.title.rules"), self._items, about_rows=6)

    @property
    def _rules(self) -> HouseRules:
        return self._model.state.rules_to_change

    def _items(self) -> list[Item]:
        texts, turn = self._texts, self._turn_preset
        name, about = self._preset_name() or texts("tui.rule.own"), texts("tui.rule.preset.about")
        items = [
            Item(texts("tui.rule.preset"), partial(turn, 1), name, turn, about),
            *map(self._item, _RULES),
        ]
        if self._presets.home:
            save = Item(texts("tui.rule.save"), lambda: None, about=texts("tui.rule.save.about"))
            items.append(self._typed(save, "", self._save))
        return items

    def _item(self, name: str) -> Item:
        (values, article), value = _RULES[name], getattr(self._rules, name)
        article = _TRUMP_ARTICLES.get(value, "trump-list") if name == "trump" else article
        turn = partial(self._turn, name)
        label, about = (
            self._texts(f"tui.rule.{name}"),
            self._texts(f"rulebook.{article}.text" if article else f"tui.rule.{name}.about"),
        )
        item = Item(label, partial(turn, 1), self._value(name), turn if values else None, about)
        if name not in _TYPED:
            return item
        text = value if isinstance(value, str) else ",".join(map(str, value or ()))
        return self._typed(item, text, partial(self._read, name))

    def _typed(self, item: Item, text: str, read: Callable[[str], None]) -> Item:
        """The item with a text field on its row. A text that is refused stays there to be corrected."""
        overlays = self._overlays

        def submit(typed: str) -> None:
            try:
                read(typed)
            except Problem as problem:
                overlays.refuse(self._texts.problem(problem))
            else:
                overlays.field = None

        def edit() -> None:
            overlays.field = Field(item.label, submit, overlays.stop_typing, text)

        is_edited = overlays.field is not None and overlays.field.label == item.label
        return item._replace(choose=edit, is_edited=is_edited, enter=self._texts("tui.key.type"))

    def _value(self, name: str) -> str:
        texts = self._texts
        match name, getattr(self._rules, name):
            case "trump", listed if listed not in (*SHOWN_TRUMPS, "none"):
                suits = map(LISTED_TRUMPS.get, listed.split(","))
                return " ".join("–" if suit is None else suit.symbol for suit in suits)
            case "mover", value:
                return texts(f"tui.rule.mover.{value}")
            case ("rounds", None as value) | (_, str(value)):
                return texts(f"describe.{name}.{value or 'unsettled'}")
            case _, None | bool() as on:
                return texts("tui.rule.on" if on else "tui.rule.off")
            case "turn_seconds", seconds:
                return texts("tui.seconds", seconds=seconds)
            case _, tuple(points):
                return ", ".join(map(str, points))
        return str(getattr(self._rules, name))

    def _preset_name(self) -> str:
        return next(
            (name for name in (self._preset, *self._named) if self._named.get(name) == self._rules), ""
        )

    def _turn_preset(self, step: int) -> None:
        if not (now := self._preset_name()):  # so that turning on comes back to them
            self._named[""] = self._rules
        self._preset = self._next(list(self._named), now, step, self._named.__getitem__)
        self._set(self._named[self._preset])

    def _turn(self, name: str, step: int) -> None:
        values, now = list(_RULES[name][0]), getattr(self._rules, name)
        if now not in values:  # it was typed
            values = [*values, now] if isinstance(now, str) else sorted([*values, now], key=lambda n: n or 0)
        changed = partial(self._changed, name)
        rules = changed(self._next(values, now, step, changed))
        if rules.opp_ned != self._rules.opp_ned and rules.bidding != self._rules.bidding:
            self._overlays.show_note(self._texts("tui.rule.hook-or-opp-ned"))
        self._set(rules)

    def _next(self, values: list[Any], now: object, step: int, rules: Callable[[Any], HouseRules]) -> Any:
        """Passes over what a guest's old release cannot play. If that is all, the lobby will say why."""
        onward = [values[(values.index(now) + step * far) % len(values)] for far in range(1, len(values))]
        version = self._model.state.lobby.protocol if self._model.state.lobby else 1
        return next((value for value in onward if not unknown_rules(version, rules(value))), onward[0])

    def _changed(self, name: str, value: object) -> HouseRules:
        """The hook and opp/ned cannot go together, so the one that is chosen turns the other off."""
        fields = {name: value}
        if value == "hook":
            fields["opp_ned"] = False
        elif (name, value, self._rules.bidding) == ("opp_ned", True, "hook"):
            fields["bidding"] = "in-turn"
        return self._rules.changed(**fields)

    def _read(self, name: str, text: str) -> None:
        option = rule_options.RULES[name]
        value = option.read(option.flag, text) if text.strip() else getattr(HouseRules(), name)
        self._set(self._changed(name, value))
        for warning in rule_options.warnings(self._rules):
            self._overlays.show_note(self._texts.problem(warning))

    def _save(self, name: str) -> None:
        path = self._presets.save(name, self._rules)
        self._named, self._preset = self._presets.usable(), path.stem
        self._overlays.show_note(self._texts("preset.saved", name=path.stem, path=path), "success")

    def _set(self, rules: HouseRules) -> None:
        self._model.send(SetRules(rules))
