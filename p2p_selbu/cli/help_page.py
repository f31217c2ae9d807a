"""`--help`, in the reader's language."""

import shutil
import textwrap
from collections.abc import Iterable, Mapping

from typer.core import TyperOption

from p2p_selbu.cli.usage import PROGRAM, Command
from p2p_selbu.ui.options.house_rules import HOUSE_RULES
from p2p_selbu.ui.texts import Texts

_INDENT = 2
_GAP = 2


def page(command: Command, commands: Mapping[str, Command], texts: Texts) -> str:
    if not command.name:
        rows = [(each.synopsis, texts(f"help.command.{name}")) for name, each in commands.items() if name]
        parts = [
            texts("help.usage", line=f"{PROGRAM} {texts('help.any-command')} {texts('help.any-options')}"),
            _paragraph(texts("help.about")),
            _section(texts("help.commands"), rows),
            _section(texts("help.options"), _rows(command.options, texts)),
            _paragraph(texts("help.more")),
        ]
        return "\n\n".join(parts)
    rules = [each for each in command.options if each.name in (rule.name for rule in HOUSE_RULES)]
    parts = [
        texts("help.usage", line=f"{PROGRAM} {command.synopsis} {texts('help.any-options')}"),
        _paragraph(texts(f"help.command.{command.name}") + " " + texts(f"help.detail.{command.name}")),
        _section(
            texts("help.options"), _rows((each for each in command.options if each not in rules), texts)
        ),
    ]
    if rules:
        parts.append(_section(texts("help.house-rules"), _rows(rules, texts)))
    return "\n\n".join(parts)


def _rows(options: Iterable[TyperOption], texts: Texts) -> list[tuple[str, str]]:
    return [
        (
            ", ".join([option.opts[0], *option.secondary_opts]) + f" {option.metavar or ''}".rstrip(),
            texts(f"help.option.{option.opts[0].removeprefix('--')}"),
        )
        for option in options
    ]


def _section(title: str, rows: list[tuple[str, str]]) -> str:
    margin = _INDENT + max(len(left) for left, _ in rows) + _GAP
    lines = [_paragraph(text, (" " * _INDENT + left).ljust(margin)) for left, text in rows]
    return "\n".join([f"{title}:", *lines])


def _paragraph(text: str, lead: str = "") -> str:
    width = min(max(shutil.get_terminal_size().columns - 1, 60), 100)
    return textwrap.fill(
        text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
