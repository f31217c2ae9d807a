"""Typed lines that are not moves: `help`, `say hello`, `drop Ola`. The words of both languages work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client import commands
from p2p_selbu.client.commands import Command
from p2p_selbu.errors import CommandRefused, InvalidInput
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.text import fold, same_name
from p2p_selbu.ui import typed
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.words import Words
from p2p_selbu.ui.reports import rulebook, sheet
from p2p_selbu.ui.rule_options import HOUSE_RULES, change_rules, one_of

YES = ("yes", "y", "on", "true", "ja", "j", "pa", "paa")
NO = ("no", "n", "off", "false", "nei", "av")

# A line to show, or a command for the session.
Reply = Sequence[str | Command]


@dataclass(frozen=True, slots=True)
class Request:
    """A typed line, split into the name of what it asks for and the rest."""

    name: str
    rest: str

    def answer(self, narrator: Narrator) -> Reply:
        """Raises a `Problem` if the request makes no sense, or none just now."""
        return _REQUESTS[self.name].answer(self.rest, narrator)


def read(line: str) -> Request | None:
    word, _, rest = " ".join(line.split()).removeprefix("/").partition(" ")
    word = fold(word).rstrip(".:!?") or word
    for name, kind in _REQUESTS.items():
        # `last one was good` is chat without its `say`, and `leave it` must not give up the seat.
        if word in (name, *kind.also.split()) and (kind.takes_more or not rest):
            return Request(name, rest)
    return None


def _help(rest: str, narrator: Narrator) -> Reply:
    if rest:
        request = read(rest)
        if request and request.name in _LISTED and request.name not in ("pos", "sjobaep"):
            return [narrator.texts(f"plain.help.{request.name}")]
        return _rules(rest, narrator)
    names = _IN_GAME if narrator.state.view else _AS_HOST if narrator.state.is_host else ()
    moves = [narrator.texts("plain.help.moves")] if narrator.state.view else []
    return [*moves, *(narrator.texts(f"plain.help.{name}") for name in (*names, *_ANYWHERE))]


def _rules(rest: str, narrator: Narrator) -> Reply:
    if rest:
        return rulebook.explain(rest, narrator.texts).splitlines()
    return [*rulebook.how_to_play(narrator.texts), *narrator.house_rules()]


def _glossary(rest: str, narrator: Narrator) -> Reply:
    entries = rulebook.glossary(narrator.texts)
    return _rules(rest, narrator) if rest else [f"{word}: {text}" for word, text in entries]


def _table(rest: str, narrator: Narrator) -> Reply:
    if narrator.state.view is None or narrator.state.fingerprint is None:
        return narrator.table()
    return [narrator.texts("plain.fingerprint", text=narrator.state.fingerprint), *narrator.table()]


def _in_game(narrator: Narrator) -> Words:
    if narrator.state.view is None:
        raise CommandRefused("table.not-started")
    return narrator.words


def _hand(rest: str, narrator: Narrator) -> Reply:
    say = _in_game(narrator)
    if say.view.game.round is None or not say.view.hand:
        raise CommandRefused("plain.no-hand")
    return say.hand()


def _pos(rest: str, narrator: Narrator) -> Reply:
    say = _in_game(narrator)
    return [say.seating(), *(say.pos() if say.view.game.round else [])]


def _last(rest: str, narrator: Narrator) -> Reply:
    say, trick = _in_game(narrator), narrator.state.last_trick
    if trick is None:
        raise CommandRefused("plain.no-trick")
    return [say.about(trick.winner, "plain.last-trick", plays=say.plays(trick.plays))]


def _say(rest: str, narrator: Narrator) -> Reply:
    if not rest:
        raise InvalidInput("plain.help.say")
    return [commands.Say(rest)]


def _auto(rest: str, narrator: Narrator) -> Reply:
    return [commands.Auto(_switch(rest) if rest else not narrator.state.auto)]


def _drop(rest: str, narrator: Narrator) -> Reply:
    view = _in_game(narrator).view
    if rest:
        return [commands.Drop(_place(rest, view.game.players))]
    if missing := [commands.Drop(seat) for seat in narrator.state.missing]:
        return missing
    raise CommandRefused("plain.nobody-missing")


def _sjobaep(rest: str, narrator: Narrator) -> Reply:
    if not rest:
        raise InvalidInput("plain.help.sjobaep")
    say = _in_game(narrator)
    seat = _place(rest, say.view.game.players)
    return [narrator.texts("plain.naming", name=say.name(seat)), commands.NameSjobaep(seat)]


def _bot(rest: str, narrator: Narrator) -> Reply:
    return [commands.AddBot(str(one_of("bot", *LEVELS).read("bot", rest)) if rest else None)]


def _remove(rest: str, narrator: Narrator) -> Reply:
    if not rest or narrator.state.lobby is None or narrator.state.view:
        raise CommandRefused("plain.started" if narrator.state.view else "plain.help.remove")
    return [commands.Remove(_place(rest, narrator.state.lobby.players))]


def _set(rest: str, narrator: Narrator) -> Reply:
    """`set trump setesdal`, `set opp-ned off`, `set --max-cards=3`."""
    if narrator.state.view:
        raise CommandRefused("plain.started")
    rules = narrator.state.rules or HouseRules()
    words = rest.replace("=", " ").split()
    for length in 3, 2, 1:  # `set no opp ned` has three words in its name
        flag = "--" + fold("-".join(words[:length])).lstrip("-").replace("_", "-").replace("/", "-")
        text = " ".join(words[length:])
        for option in HOUSE_RULES:
            if flag not in (option.flag, option.opposite):
                continue
            if option.value and not text:
                raise InvalidInput("cli.value-wanted", option=flag.lstrip("-"), value=option.value)
            value = (
                option.read(flag, text) if option.value else _switch(text or "on") == (flag == option.flag)
            )
            changed = change_rules(rules, {option.name: value})
            return narrator.house_rules() if changed == rules else [commands.SetRules(changed)]
    raise InvalidInput("plain.no-such-rule", rules=[option.flag.lstrip("-") for option in HOUSE_RULES])


def _quit(rest: str, narrator: Narrator) -> Reply:
    raise InvalidInput("plain.how-to-quit")


def _switch(text: str) -> bool:
    if fold(text) not in (*YES, *NO):
        raise InvalidInput("plain.on-or-off", text=typed.excerpt(text))
    return fold(text) in YES


def _place(text: str, names: Sequence[str]) -> int:
    """Who is meant by a name, the number shown beside it, or the start of a name."""
    wanted = fold(text)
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
    raise InvalidInput("plain.no-such-player", text=typed.excerpt(text), names=names)


@dataclass(frozen=True, slots=True)
class _Kind:
    """One kind of request: the words for it, and how it is answered."""

    also: str  # its other words, as `fold` leaves them
    answer: Callable[[str, Narrator], Reply]
    takes_more: bool = False


_REQUESTS = {
    "help": _Kind("? hjelp", _help, takes_more=True),
    "rules": _Kind("explain regler forklar", _rules, takes_more=True),
    "glossary": _Kind("ordliste", _glossary, takes_more=True),
    "table": _Kind("status who bids bord bordet hvem meldinger", _table),
    "hand": _Kind("cards trump haand kort trumf", _hand),
    "last": _Kind("siste", _last),
    "score": _Kind("scores standings stilling poeng", lambda _, narrator: [_in_game(narrator).standings()]),
    "sheet": _Kind("skjema", lambda _, narrator: sheet.lines(_in_game(narrator).view.game, narrator.texts)),
    "chart": _Kind("kurve", lambda _, narrator: _in_game(narrator).chart()),
    "pos": _Kind("anti-pos", _pos),
    "say": _Kind("chat si", _say, takes_more=True),
    "hint": _Kind("tips", lambda _, narrator: [commands.WantHint()]),
    "auto": _Kind("", _auto, takes_more=True),
    "drop": _Kind("vote dropp stem", _drop, takes_more=True),
    "sjobaep": _Kind("sjobap sjoebaep", _sjobaep, takes_more=True),
    "leave": _Kind("forlat", lambda _, narrator: [commands.Leave()]),
    "quit": _Kind("exit avslutt slutt", _quit),
    "start": _Kind("begin begynn", lambda _, narrator: [commands.Begin()]),
    "bot": _Kind("", _bot, takes_more=True),
    "remove": _Kind("kick fjern", _remove, takes_more=True),
    "set": _Kind("sett", _set, takes_more=True),
}
_AS_HOST = ("start", "bot", "remove", "set")
_IN_GAME = ("hand", "last", "score", "sheet", "chart", "pos", "hint", "auto", "drop", "sjobaep")
_ANYWHERE = ("table", "say", "rules", "glossary", "leave")
_LISTED = (*_AS_HOST, *_IN_GAME, *_ANYWHERE)
