"""Answers the typed lines that belong to a lobby: `bot`, `remove`, `set`, `club`, `tonight` and `name`."""

import re

from p2p_selbu.client import commands
from p2p_selbu.client.notices import Lobby
from p2p_selbu.client.preferences import check_name
from p2p_selbu.errors import CommandRefused, InvalidInput
from p2p_selbu.text import read_name
from p2p_selbu.ui import lobby_text
from p2p_selbu.ui.options import house_rules as rule_options
from p2p_selbu.ui.options import values as option_values
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.replies import Response, place_of
from p2p_selbu.ui.texts.words import meanings, words


def _lobby(narrator: Narrator) -> Lobby:
    if narrator.state.lobby is None or narrator.state.view:
        raise CommandRefused("plain.started" if narrator.state.view else "table.not-started")
    return narrator.state.lobby


def bot(rest: str, narrator: Narrator) -> Response:
    if narrator.state.view:
        raise InvalidInput("plain.bot-in-game")
    return [commands.AddBot(option_values.level("bot", rest) if rest else None)]


def remove(rest: str, narrator: Narrator) -> Response:
    if not rest or narrator.state.lobby is None or narrator.state.view:
        raise CommandRefused("plain.started" if narrator.state.view else "plain.help.remove")
    return [commands.Remove(place_of(rest, narrator.state.lobby.players))]


def rename(rest: str, narrator: Narrator) -> Response:
    _lobby(narrator)
    return [commands.Rename(check_name(rest))]


def set_(rest: str, narrator: Narrator) -> Response:
    """Change the lobby's rules: `set trump setesdal`, `set --max-cards=3`, `set preset plump`."""
    if narrator.state.view:
        raise CommandRefused("plain.started")
    rules = narrator.state.rules_to_change
    word, _, name = rest.replace("=", " ", 1).partition(" ")
    if option_values.bare(word) not in words("around.preset"):
        changed = rule_options.change_rules(rules, rule_options.read_change(rest))
    elif name := read_name(name):
        changed = narrator.presets.find(name)
    else:
        return [narrator.texts("plain.presets", names=list(narrator.presets.usable()))]
    if changed == rules:
        return narrator.house_rules()
    warned = [narrator.texts.problem(each) for each in rule_options.warnings(rules)]
    warnings = (narrator.texts.problem(each) for each in rule_options.warnings(changed))
    return [commands.SetRules(changed), *(warning for warning in warnings if warning not in warned)]


def club(rest: str, narrator: Narrator) -> Response:
    texts, known = narrator.texts, _lobby(narrator).known_clubs
    if name := rest.lstrip("=: "):
        return [commands.SetClub(option_values.club_name("club", name))]
    return [texts("plain.help.club"), *([texts("lobby.club.known", names=known)] if known else [])]


def tonight(rest: str, narrator: Narrator) -> Response:
    """List the evening's earlier games, or tick some in or out: `tonight 2 out`, `tonight in 1, 3`."""
    lobby, texts = _lobby(narrator), narrator.texts
    if not rest:
        lines = [lobby_text.headline(lobby, texts), *lobby_text.game_lines(lobby, texts)]
        return [*filter(None, lines), *([] if lobby.games else [texts("lobby.games.empty")])]
    typed = re.findall(r"[^\s,#:]+", option_values.tidy(rest))
    numbers = [word for word in typed if word.isdecimal()]
    way = " ".join(word for word in typed if word not in numbers and word not in words("around.and"))
    tick = (meanings("switch") | meanings("tick")).get(way)
    if tick == "new" and not numbers:
        return new_evening("", narrator)
    if tick not in ("on", "off") or not numbers:
        raise InvalidInput("plain.help.tonight")
    games = {str(number): game for number, game in enumerate(lobby.games, 1)}
    if not games.keys() >= set(numbers):
        raise InvalidInput("lobby.game.no-such")
    return [commands.TickGame(games[number].name, tick == "on") for number in numbers]


def new_evening(rest: str, narrator: Narrator) -> Response:
    is_on = option_values.switch("new evening", rest) if rest else True
    nothing_to_do = [] if _lobby(narrator).games else [narrator.texts("lobby.games.empty")]
    return [commands.NewEvening(is_on), *nothing_to_do]
