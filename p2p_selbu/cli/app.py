"""Every command and the options that it takes. The parser and the help both read this table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.errors import InvalidInput
from p2p_selbu.text import MAX_NAME, clean
from p2p_selbu.ui.rule_options import HOUSE_RULES, Option, one_of, whole_number
from p2p_selbu.ui.terminal.charset import mend

PROGRAM = "selbu-p2p"


@dataclass(frozen=True, slots=True, kw_only=True)
class Given:
    """A command line that makes sense. Each option is the field of the same name."""

    command: str | None = None
    words: tuple[str, ...] = ()  # the arguments that are not options
    rules: Mapping[str, object] = field(default_factory=dict)  # only the house rules that were named
    help: bool = False
    version: bool = False
    home: Path | None = None
    lang: str | None = None
    name: str | None = None
    ui: str | None = None
    bot: str | None = None
    patience: float | None = None
    listen: str | None = None
    password: str | None = None
    players: int | None = None
    bots: int | None = None
    bot_level: str | None = None
    again: bool = False
    watch: bool = False
    json: bool = False
    csv: bool = False


@dataclass(frozen=True, slots=True)
class Command:
    options: tuple[Option, ...] = ()
    argument: str = ""  # as in the usage line: `FILE`, `[ADDR]` or `[WORD...]`
    house_rules: bool = False

    @property
    def all_options(self) -> tuple[Option, ...]:
        return (*self.options, *(HOUSE_RULES if self.house_rules else ()), *EVERYWHERE)


def _filled(flag: str, text: str) -> str:
    if not text.strip():
        raise InvalidInput("option.empty", option=flag)
    return text


def _folder(flag: str, text: str) -> Path:
    path = Path(_filled(flag, text))
    try:
        return path.expanduser()  # no shell does it for `--home=~/selbu`
    except RuntimeError:
        return path


def _name(flag: str, text: str) -> str:
    name = _filled(flag, clean(mend(text)))
    if len(name) > MAX_NAME:
        raise InvalidInput("option.too-long", option=flag, longest=MAX_NAME)
    return name


def _seconds(flag: str, text: str) -> float:
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise InvalidInput("option.not-seconds", option=flag, text=text)
    return seconds


def _listen(flag: str, text: str) -> str:
    from p2p_selbu.net.addresses import parse_listen

    parse_listen(text)
    return text


LANG = one_of("--lang", "en", "nb")
VERSION = Option("--version")
EVERYWHERE = (Option("--home", "DIR", _folder), LANG, Option("--help"))

_UI = one_of("--ui", "tui", "plain", "json")
_SEAT = (
    Option("--name", "NAME", _name),
    _UI,
    one_of("--bot", *LEVELS, value="LEVEL"),
    Option("--patience", "SECONDS", _seconds),
)
_BOTS = (Option("--bots", "N", whole_number), one_of("--bot-level", *LEVELS, value="LEVEL"))
_LISTEN = Option("--listen", "ADDR[:PORT]", _listen)
_PASSWORD = Option("--password", "TEXT", lambda flag, text: mend(_filled(flag, text)))
_AGAIN = Option("--again")
_JSON = Option("--json")

COMMANDS = {
    "play": Command((*_BOTS, _AGAIN, *_SEAT), house_rules=True),
    "host": Command(
        (Option("--players", "N", whole_number), *_BOTS, _AGAIN, _PASSWORD, _LISTEN, *_SEAT), house_rules=True
    ),
    "join": Command((Option("--watch"), _PASSWORD, _LISTEN, *_SEAT), "[ADDR]"),
    "resume": Command((_LISTEN, *_SEAT)),
    "tables": Command((_JSON,)),
    "rules": Command((), "[WORD...]"),
    "history": Command((_JSON, Option("--csv"))),
    "replay": Command((_UI,), "FILE"),
    "verify": Command((_JSON,), "FILE"),
}
