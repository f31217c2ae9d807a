"""The host's menu of presets and house rules. Every change goes to the table at once.

It opens with the few rules that tables change, and any other that is not as usual. A rule that has no say
just now is left out.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from p2p_selbu.client.commands import SetRules
from p2p_selbu.client.model import Model
from p2p_selbu.game.rules import LISTED_TRUMPS, MIN_SEATS, SHOWN_TRUMPS, HouseRules
from p2p_selbu.protocol.versions import unknown_rules
from p2p_selbu.ui import rules_text
from p2p_selbu.ui.options.house_rules import RULES, Rule, differences, in_order, warnings
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.texts import catalogue
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays

_LEADING = "max_cards", "trump", "bidding", "opp_ned", "mover", "scoring", "stake"
_ROWS = in_order(*_LEADING, "rounds", "middle")
_TYPED = "trump", "made", "missed", "stake"  # Enter opens a text field for these


class RulesEditor:
    """Builds the menu of house rules. Each row changes one rule, or chooses a preset."""

    def __init__(self, model: Model, overlays: Overlays, presets: Presets) -> None:
        self._model, self._overlays, self._texts, self._presets = model, overlays, overlays.texts, presets
        self._named: dict[str, HouseRules] = {}  # the presets, and the host's own rules under ""
        self._preset = ""  # of two with the same rules, the one that was chosen
        self._expected = MIN_SEATS  # the seats that the table was to start with, before we held it
        self._listed: set[str] = set()  # a row stays as it is changed, until another preset is chosen

    def menu(self) -> Menu:
        self._named, self._listed = self._presets.usable(), set(_LEADING)
        lobby = self._model.state.lobby
        self._expected = (lobby and lobby.starts_at) or self._expected
        return Menu(self._texts("tui.title.rules"), self._items, about_rows=6)

    @property
    def _rules(self) -> HouseRules:
        return self._model.state.rules_to_change

    def _items(self) -> list[Item]:
        texts, turn = self._texts, self._turn_preset
        name, about = self._preset_name() or texts("tui.rule.own"), texts("tui.rule.preset.about")
        rules, lobby = self._rules, self._model.state.lobby
        seats = max(self._expected, len(lobby.players) if lobby else 0)
        self._listed |= {rule.name for rule in _ROWS if rule.flag[2:] in differences(rules)}
        rows = [rule for rule in _ROWS if _has_say(rule, rules, seats)]
        items = [Item(texts("tui.rule.preset"), partial(turn, 1), name, turn, about)]
        items += [self._item(rule) for rule in rows if rule.name in self._listed]
        if hidden := [rule.name for rule in rows if rule.name not in self._listed]:
            # It has the name of the first row that it opens, so the cursor goes there.
            more = partial(self._listed.update, RULES)
            items.append(
                Item(texts("tui.rule.more"), more, about=texts("tui.rule.more.about"), name=hidden[0])
            )
        if self._presets.home:
            save = Item(texts("tui.rule.save"), lambda: None, about=texts("tui.rule.save.about"))
            items.append(self._overlays.typed_row(save, "", self._save))
        return items

    def _item(self, rule: Rule) -> Item:
        value, turn = getattr(self._rules, rule.field), partial(self._turn, rule)
        label, about = self._texts(f"{rule.key}.label"), self._texts(_about(rule, value))
        item = Item(
            label, partial(turn, 1), self._value(rule), turn if rule.steps else None, about, name=rule.name
        )
        if rule.name not in _TYPED:
            return item
        text = item.value if value else ""
        if rule.name == "trump" and value not in (*SHOWN_TRUMPS, "none"):
            suits = map(LISTED_TRUMPS.get, value.split(","))
            text = ", ".join(
                self._texts("rules.trump.is.none") if suit is None else self._texts.suit(suit)
                for suit in suits
            )
        return self._overlays.typed_row(
            item, text, lambda typed: None if typed == text else self._read(rule, typed)
        )

    def _value(self, rule: Rule) -> str:
        texts = self._texts
        match rule.name, getattr(self._rules, rule.field):
            case "trump", listed if listed not in (*SHOWN_TRUMPS, "none"):
                suits = map(LISTED_TRUMPS.get, listed.split(","))
                return " ".join("–" if suit is None else suit.symbol for suit in suits)
            case ("rounds", None as value) | (_, str(value)):
                return texts(f"{rule.key}.is.{value or 'unsettled'}")
            case _, None | bool() as on:
                return texts("tui.rule.on" if on else "tui.rule.off")
            case "stake", ore:
                return rules_text.stake(ore, texts)
            case "turn_seconds", seconds:
                return texts("tui.seconds", seconds=seconds)
            case _, tuple(points):
                return ", ".join(map(str, points))
        return str(getattr(self._rules, rule.field))

    def _preset_name(self) -> str:
        return next(
            (name for name in (self._preset, *self._named) if self._named.get(name) == self._rules), ""
        )

    def _turn_preset(self, step: int) -> None:
        if not (now := self._preset_name()):  # so that turning on comes back to them
            self._named[""] = self._rules
        self._preset = self._next(list(self._named), now, step, self._named.__getitem__)
        self._set(self._named[self._preset])
        if self._listed != RULES.keys():
            self._listed = set(_LEADING)

    def _turn(self, rule: Rule, step: int) -> None:
        values, now = list(rule.steps), getattr(self._rules, rule.field)
        if now not in values:  # it was typed
            values = (
                [*values, now]
                if isinstance(now, str)
                else sorted([*values, now], key=lambda n: -1 if n is None else n)
            )
        changed = partial(self._changed, rule.field)
        rules = changed(self._next(values, now, step, changed))
        if rules.opp_ned != self._rules.opp_ned and rules.bidding != self._rules.bidding:
            self._overlays.show_note(self._texts("tui.rule.hook-or-opp-ned"))
        self._set(rules)

    def _next(self, values: list[Any], now: object, step: int, rules: Callable[[Any], HouseRules]) -> Any:
        """Find the next value that the table's version can carry. If there is none, the lobby says why."""
        onward = [values[(values.index(now) + step * far) % len(values)] for far in range(1, len(values))]
        version = self._model.state.lobby.protocol if self._model.state.lobby else 1
        return next((value for value in onward if not unknown_rules(version, rules(value))), onward[0])

    def _changed(self, name: str, value: object) -> HouseRules:
        """Give the rules with one field changed. The hook turns opp/ned off."""
        return self._rules.changed(**{name: value}, **({"opp_ned": False} if value == "hook" else {}))

    def _read(self, rule: Rule, text: str) -> None:
        value = rule.read(rule.flag, text) if text.strip() else getattr(HouseRules(), rule.field)
        self._set(self._changed(rule.field, value))
        for warning in warnings(self._rules):
            self._overlays.show_note(self._texts.problem(warning))

    def _save(self, name: str) -> None:
        path = self._presets.save(name, self._rules)
        self._named, self._preset = self._presets.usable(), path.stem
        self._overlays.show_note(self._texts("preset.saved", name=path.stem, path=path), "success")

    def _set(self, rules: HouseRules) -> None:
        self._model.send(SetRules(rules))


def _has_say(rule: Rule, rules: HouseRules, seats: int) -> bool:
    """Whether changing the rule would change a game with these rules and this many seats."""
    match rule.name:
        case "middle":
            return rules.rounds not in ("up", "down")
        case "opp_ned":
            return rules.bidding != "hook"
        case "mover":
            return rules.opp_ned
        case "scoring":
            return not (rules.made and rules.missed)
        case "no_knockout":
            return rules.hand_sizes(seats) != replace(rules, knockout=not rules.knockout).hand_sizes(seats)
    return True


def _about(rule: Rule, value: object) -> str:
    """Pick the text that explains a row: the rule's article, unless the editor has a text of its own."""
    match rule.name, value:
        case "trump", "one":
            return "rulebook.trump.text"
        case "trump", _:
            return f"{rule.key}.{value}.text" if value in rule.articles else "rules.trump.list.about"
        case "no_knockout", _:
            return "rulebook.knockout.text"
    own = f"{rule.key}.about"
    return own if own in catalogue("rules") else f"{rule.key}.text"
