"""Writes the pages of `--help` in the reader's language. Typer's own are in English only."""

import shutil
import textwrap
from collections.abc import Mapping

from p2p_selbu.cli.usage import PROGRAM, Subcommand
from p2p_selbu.ui.options.house_rules import RULES, Option, Rule
from p2p_selbu.ui.texts import Texts

_INDENT = 2
_GAP = 2


def page(command: Subcommand, commands: Mapping[str, Subcommand], texts: Texts) -> str:
    synopsis = command.synopsis or texts("help.any-command")
    usage = texts("help.usage", line=f"{PROGRAM} {synopsis} {texts('help.any-options')}")
    rules = [_row(option, texts) for name, option in command.options.items() if name in RULES]
    others = [_row(option, texts) for name, option in command.options.items() if name not in RULES]
    options = _section(texts("help.options"), others)
    if command.name:
        about = texts(f"help.command.{command.name}") + " " + texts(f"help.detail.{command.name}")
        rest = [options, _section(texts("help.house-rules"), rules)] if rules else [options]
    else:
        about = texts("help.about")
        rows = [(each.synopsis, texts(f"help.command.{name}")) for name, each in commands.items() if name]
        rest = [_section(texts("help.commands"), rows), options, _paragraph(texts("help.more"))]
    return "\n\n".join([usage, _paragraph(about), *rest])


def _row(option: Option, texts: Texts) -> tuple[str, str]:
    flags = ", ".join(filter(None, (option.flag, option.opposite)))
    key = f"{option.key}.help" if isinstance(option, Rule) else f"help.option.{option.flag[2:]}"
    return f"{flags} {option.value}".rstrip(), texts(key)


def _section(title: str, rows: list[tuple[str, str]]) -> str:
    margin = _INDENT + max(len(left) for left, _ in rows) + _GAP
    lines = [_paragraph(text, (" " * _INDENT + left).ljust(margin)) for left, text in rows]
    return "\n".join([f"{title}:", *lines])


def _paragraph(text: str, lead: str = "") -> str:
    width = min(max(shutil.get_terminal_size().columns - 1, 60), 100)
    return textwrap.fill(
        text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
