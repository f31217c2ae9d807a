"""Reads and answers typed lines that are not moves, in any language: `help`, `say hello`, `drop Ola`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from p2p_selbu.client import choices, commands
from p2p_selbu.client.preferences import PACES, Pace
from p2p_selbu.errors import CommandRefused, InvalidInput
from p2p_selbu.text import QUOTES, fold
from p2p_selbu.ui.options import values as option_values
from p2p_selbu.ui.plain import lobby_requests, phones, seats
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.replies import Confirm, Response, ScreenAction, in_game, place_of
from p2p_selbu.ui.reports import rulebook
from p2p_selbu.ui.texts.words import meanings, pattern, words

_LEAD_IN = re.compile(rf"{pattern('around.lead-in')} (?=\S)", re.IGNORECASE)  # `add a bot`, `show score`


@dataclass(frozen=True, slots=True)
class TypedCommand:
    """A typed line, split into the name of what it asks for and the rest."""

    name: str
    rest: str

    def answer(self, narrator: Narrator) -> Response | Confirm:
        """Work out the response to the request. Raises a `Problem` if it makes no sense, or none just now."""
        if self.name in _NEED_MORE and not self.rest:
            raise InvalidInput(f"plain.help.{self.name}")
        return _REQUESTS[self.name](self.rest, narrator)


def read(line: str) -> TypedCommand | None:
    """Find the request that a typed line makes. None if it makes none, as when it is a move."""
    line = _tidy(line)
    for name in dict.fromkeys(meanings("phrase").values()):
        if phrase := re.fullmatch(pattern(f"phrase.{name}"), line.rstrip(".!"), re.IGNORECASE):
            return TypedCommand(name, "".join(phrase.groups("")).strip())
    word, rest = _first_word(line)
    if name := meanings("request").get(word, ""):
        # `last one was good` is chat without its `say`, and `leave it` must not give up the seat.
        is_whole = not rest or (
            name in ("start", "finish") and fold(rest).rstrip(".!") in words("around.the-game")
        )
        if is_whole or name in _TAKE_MORE:
            return TypedCommand(name, rest)
    lead_in = _LEAD_IN.match(line)
    request = read(line[lead_in.end() :]) if lead_in and not _LEAD_IN.match(line, lead_in.end()) else None
    return request if request and request.name in _AFTER_LEAD_IN else None


def read_in_lobby(line: str) -> TypedCommand | None:
    """Read a line as `read` does, but take `club` for the request and not the suit."""
    word, rest = _first_word(_tidy(line))
    return TypedCommand("club", rest) if word in words("around.club") else read(line)


def is_edit(half_typed: str) -> bool:
    """Whether the line, as far as it has been typed, changes a lobby's rules, club or earlier games."""
    request = read_in_lobby(half_typed)
    return request is not None and request.name in _EDITS


def _tidy(line: str) -> str:
    return " ".join(line.split()).removeprefix("/")


def _first_word(line: str) -> tuple[str, str]:
    """Split a line into its first word, without case, quotes or punctuation, and the rest as typed."""
    word, _, rest = line.partition(" ")
    return fold(word).strip(QUOTES).rstrip(".:!?") or word, rest


def _help(rest: str, narrator: Narrator) -> Response:
    if rest:
        request = read(rest)
        if request and request.name in _LISTED and request.name not in ("pos", "sjobaep"):
            return [narrator.texts(f"plain.help.{request.name}")]
        return _rules(rest, narrator)
    state = narrator.state
    names = [*(_IN_GAME if state.view else _AS_HOST if state.is_host else _AS_GUEST if state.lobby else ())]
    names += _FINISHING if choices.finish_answers(state) else ()
    names += _COMING_AND_GOING if choices.can_come_and_go(state) else ()
    names += ["phones"] if choices.for_phones(state) else []
    names += ["evening"] if state.evening else []
    moves = [narrator.texts("plain.help.moves")] if narrator.state.view else []
    return [*moves, *(narrator.texts(f"plain.help.{name}") for name in (*names, *_ANYWHERE))]


def _rules(rest: str, narrator: Narrator) -> Response:
    if rest:
        return rulebook.explain(rest, narrator.texts).splitlines()
    return [*rulebook.how_to_play(narrator.texts), *narrator.house_rules()]


def _glossary(rest: str, narrator: Narrator) -> Response:
    entries = rulebook.glossary(narrator.texts)
    return _rules(rest, narrator) if rest else [f"{word}: {text}" for word, text in entries]


def _hand(rest: str, narrator: Narrator) -> Response:
    say = in_game(narrator)
    if say.view.game.round is None or not (say.view.hand or any(say.view.foreheads)):
        raise CommandRefused("plain.no-hand")
    return say.hand()


def _pos(rest: str, narrator: Narrator) -> Response:
    say = in_game(narrator)
    return [say.seating(), *(say.pos() if say.view.game.round else [])]


def _last(rest: str, narrator: Narrator) -> Response:
    say, trick = in_game(narrator), narrator.state.last_trick
    if trick is None:
        raise CommandRefused("plain.no-trick")
    return [say.about(trick.winner, "plain.last-trick", plays=say.plays(trick.plays))]


def _auto(rest: str, narrator: Narrator) -> Response:
    return [commands.Auto(option_values.switch("auto", rest) if rest else not narrator.state.auto)]


def _forced(rest: str, narrator: Narrator) -> Response:
    is_on = option_values.switch("forced", rest) if rest else not narrator.state.plays_forced
    return [commands.PlayForced(is_on)]


def _pace(rest: str, narrator: Narrator) -> Response:
    pace = cast(Pace, option_values.choice(*PACES)("pace", rest))
    return [narrator.texts(f"plain.pace.{pace}"), replace(narrator.visit.preferences, pace=pace)]


def _sjobaep(rest: str, narrator: Narrator) -> Response:
    say = in_game(narrator)
    seat = place_of(rest, say.view.game.players)
    return [narrator.texts("plain.naming", name=say.name(seat)), commands.NameSjobaep(seat)]


def _phones(rest: str, narrator: Narrator) -> Response:
    """Show the code for phones, or act on their seats: `phones`, `phones renew`, `phones auto Ola`."""
    state, (word, _, subject) = narrator.state, rest.partition(" ")
    action = cast(
        commands.PhoneAction | None, meanings("phones").get(fold(word).rstrip(".!")) if rest else "open"
    )
    if action is None:
        raise InvalidInput("plain.help.phones")
    if not choices.for_phones(state):
        raise CommandRefused("phones.no-table")
    if action == "open" and state.phones:
        return phones.listing(state.phones, narrator.texts)
    command = commands.ManagePhones(action, subject)
    if command.is_for_one_phone and subject and (names := state.own_phones):
        return [commands.ManagePhones(action, names[place_of(subject, names, "phones.no-such-phone")])]
    if command.is_for_one_phone and not subject:
        raise InvalidInput("plain.help.phones")
    return [command]


def _replay(rest: str, narrator: Narrator) -> Response:
    if not narrator.state.end:
        raise CommandRefused("plain.not-over")
    return [ScreenAction.REPLAY]


# How each kind of request is answered. The words for it are in `ui/texts/words/`.
_REQUESTS: dict[str, Callable[[str, Narrator], Response | Confirm]] = {
    "help": _help,
    "rules": _rules,
    "glossary": _glossary,
    "table": lambda _, narrator: narrator.table(),
    "code": lambda _, narrator: narrator.codes(),
    "hand": _hand,
    "last": _last,
    "score": lambda _, narrator: [in_game(narrator).standings()],
    "sheet": lambda _, narrator: in_game(narrator).sheet(),
    "chart": lambda _, narrator: in_game(narrator).chart(),
    "pos": _pos,
    "say": lambda rest, _: [commands.Say(rest)],
    "hint": lambda _, narrator: [commands.WantHint()],
    "auto": _auto,
    "drop": seats.drop,
    "standin": partial(seats.drop, stand_in=True),
    "admit": seats.admit,
    "refuse": partial(seats.admit, yes=False),
    "finish": seats.finish,
    "playon": partial(seats.finish, yes=False),
    "takeover": lambda _, narrator: [commands.TakeOver(True)],
    "newseat": lambda _, narrator: [commands.TakeOver(False)],
    "retire": seats.retire,
    "handover": seats.hand_over,
    "back": lambda _, narrator: [commands.TakeSeat()],
    "relay": lambda rest, _: [commands.Relay(option_values.switch("relay", rest))],
    "evening": lambda _, narrator: narrator.evening() or [narrator.texts("plain.no-evening")],
    "sjobaep": _sjobaep,
    "phones": _phones,
    "leave": seats.leave,
    "pause": seats.pause,
    "pace": _pace,
    "forced": _forced,
    "replay": _replay,
    "quit": seats.quit_,
    "start": lambda _, narrator: [commands.Begin()],
    "bot": lobby_requests.bot,
    "remove": lobby_requests.remove,
    "set": lobby_requests.set_,
    "club": lobby_requests.club,
    "tonight": lobby_requests.tonight,
    "new-evening": lobby_requests.new_evening,
    "name": lobby_requests.rename,
}
_NEED_MORE = ("say", "relay", "pace", "sjobaep", "name")
_TAKE_NAME = ("drop", "standin", "admit", "refuse", "handover", "remove")
_EDITS = ("set", "club", "tonight", "new-evening")
_TAKE_MORE = (
    *_NEED_MORE,
    *_TAKE_NAME,
    *_EDITS,
    "bot",
    "phones",
    "help",
    "rules",
    "glossary",
    "auto",
    "forced",
)
_AS_HOST = ("start", "bot", "remove", "set", "club", "tonight", "name")
_AS_GUEST = ("tonight", "name")
_IN_GAME = ("hand", "last", "score", "sheet", "chart", "pos", "hint", "auto", "forced", "drop", "sjobaep")
_FINISHING = ("finish", "playon")
_COMING_AND_GOING = ("standin", "admit", "refuse", "retire", "handover", "back", "relay")
_ANYWHERE = ("table", "say", "rules", "glossary", "code", "pace", "pause", "leave")
_AFTER_LEAD_IN = ("bot", "table", "hand", "last", "score", "sheet", "chart", "rules", "glossary", "code")
_LISTED = (*_AS_HOST, *_IN_GAME, *_FINISHING, *_COMING_AND_GOING, "phones", "evening", *_ANYWHERE)
