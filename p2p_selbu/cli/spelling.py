"""Rewrites the arguments, as people type or paste them, into the one form that typer's parser takes.

`—trumf ingen`, `--made 10, 15` and `--opp-ned off` become `--trump=ingen`, `--made=10, 15` and
`--no-opp-ned`. The values themselves are read in `ui/options/values`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from p2p_selbu.errors import InvalidInput
from p2p_selbu.ui.options.house_rules import Option, rule_flag
from p2p_selbu.ui.options.values import DASHES, bare, spellings, switch
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts.words import meanings

_FLAG = re.compile(rf"[{DASHES}]{{1,3}}(?:[^\W\d_]|\?)|/\?$")
_OPENING, _CLOSING = "“„«‘‚”", "”“»’‘"
# Any word could be part of these, so they are never joined.
_FREE_TEXT = ("NAME", "TEXT", "DIR", "FILE", "NAME|FILE")


def name(word: str) -> str:
    """Gives the English name of a typed command or option."""
    names = spellings("command", *meanings("command").values())
    return names.get(bare(mend(word)), word.lstrip(DASHES).lower().replace("_", "-"))


def flag(word: str) -> str | None:
    """Gives the flag that a word is meant as, or None if it does not look like one."""
    if not _FLAG.match(word := mend(word)):
        return None
    return "--help" if word == "-h" else rule_flag(word) or f"--{name(word)}"


def rewrite(
    arguments: Sequence[str], options: Mapping[str, Option], *, takes_words: bool, stops_at_word: bool
) -> tuple[list[str], list[str]]:
    """Gives the options, each as one word, and the other words. `options` are the command's, by flag."""
    rest, written, words = _join_quoted(arguments), list[str](), list[str]()
    spilled = None  # a word that may be the second half of a name or a password
    while rest and rest[0] != "--" and not (stops_at_word and words):
        word = rest.pop(0)
        typed, equals, value = word.partition("=")
        meant = flag(typed)
        if meant is None:
            words.append(word)
        elif (option := options.get(meant)) is None:
            written.append(typed if re.fullmatch(r"-\w", typed) else meant)  # unknown, and refused later
        elif not option.value:
            if not equals and not takes_words and _length(rest[:1], partial(switch, meant)):
                equals, value = "=", rest.pop(0)
            if not equals or switch(meant, value):
                written.append(meant)
            else:
                written += [each for each in (option.flag, option.opposite) if each not in (meant, "")]
        elif not equals and (not rest or _is_forgotten(rest[0], options)):
            raise InvalidInput("cli.value-wanted", option=meant, value=option.value)
        else:
            parts = [value if equals else rest.pop(0)]
            if option.value in _FREE_TEXT:
                spilled = spilled or (rest[0] if rest and rest[0].isalpha() else None)
            elif not stops_at_word:
                more = _continuation(rest, takes_words=takes_words and option.value != "DATE")
                taken = max(0, _length(parts + more, partial(option.read, meant)) - 1)
                parts, rest = parts + rest[:taken], rest[taken:]
            written.append(f"{meant}={' '.join(parts)}")
    words += rest if stops_at_word and words else rest[1:]
    if spilled and len(words) > 1 and "--name" in options:
        # `join --name Kari Nordmann 192.168.1.20` must not lose half the name to the address.
        raise InvalidInput("cli.needs-quotes", word=spilled)
    return written, words


def _is_forgotten(value: str, options: Mapping[str, Option]) -> bool:
    """Says whether an option's value is really the next option, as in `--name --ui json`."""
    is_one_hyphen = value[:1] == "-" and value[1:2] not in DASHES
    return not is_one_hyphen and flag(value) in options


def _continuation(rest: Sequence[str], *, takes_words: bool) -> list[str]:
    """Gives the next words that may belong to a value. A number is left to a command that takes words."""
    ends = (
        at
        for at, word in enumerate(rest)
        if flag(word) or word == "--" or (takes_words and not word.isalpha())
    )
    return list(rest[: min(next(ends, len(rest)), 40)])


def _length(words: Sequence[str], parser: Callable[[str], object]) -> int:
    """Counts the most words from the start that `parser` accepts as one value."""
    for length in range(len(words), 0, -1):
        with suppress(InvalidInput):
            parser(" ".join(words[:length]))
            return length
    return 0


def _join_quoted(arguments: Sequence[str]) -> list[str]:
    """Joins the words between curly quotes, since a shell splits “Kari Nordmann” in two."""
    words = list(arguments)
    for start, word in enumerate(words):
        if re.match(f"([^=]*=)?[{_OPENING}]", word) and word[-1] not in _CLOSING:
            for end in range(start + 1, len(words)):
                if flag(words[end]):
                    break
                if words[end].endswith(tuple(_CLOSING)):
                    words[start : end + 1] = [" ".join(words[start : end + 1])]
                    break
    return words
