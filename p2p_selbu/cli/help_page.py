"""`--help`, in the reader's language."""

import shutil
import textwrap
from collections.abc import Iterable

from p2p_selbu.cli.app import COMMANDS, EVERYWHERE, PROGRAM, VERSION
from p2p_selbu.ui.rule_options import HOUSE_RULES, Option
from p2p_selbu.ui.texts import Texts

_INDENT = 2
_GAP = 2


def page(command: str | None, texts: Texts) -> str:
    if command is None:
        commands = [
            (f"{name} {each.argument}", texts(f"help.command.{name}")) for name, each in COMMANDS.items()
        ]
        parts = [
            texts("help.usage", line=f"{PROGRAM} {texts('help.any-command')} {texts('help.any-options')}"),
            _paragraph(texts("help.about")),
            _section(texts("help.commands"), commands),
            _section(texts("help.options"), _rows((*EVERYWHERE, VERSION), texts)),
            _paragraph(texts("help.more")),
        ]
        return "\n\n".join(parts)
    chosen = COMMANDS[command]
    line = " ".join(filter(None, (PROGRAM, command, chosen.argument, texts("help.any-options"))))
    parts = [
        texts("help.usage", line=line),
        _paragraph(texts(f"help.command.{command}") + " " + texts(f"help.detail.{command}")),
        _section(texts("help.options"), _rows((*chosen.options, *EVERYWHERE), texts)),
    ]
    if chosen.house_rules:
        parts.append(_section(texts("help.house-rules"), _rows(HOUSE_RULES, texts)))
    return "\n\n".join(parts)


def _rows(options: Iterable[Option], texts: Texts) -> list[tuple[str, str]]:
    return [
        (
            f"{option.flag}, {option.opposite}" if option.opposite else f"{option.flag} {option.value}",
            texts(f"help.option.{option.flag.removeprefix('--')}"),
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
