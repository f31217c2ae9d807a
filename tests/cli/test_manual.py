"""The manual names all that the program takes and tells."""

import re
from pathlib import Path

import pytest

from p2p_selbu.cli.app import app
from p2p_selbu.cli.usage import commands_of
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.jsonl import reader, writer
from p2p_selbu.ui.plain import requests

DOCS = Path(__file__).parents[2] / "docs"


def test_every_command_and_option_is_in_the_manual():
    page = (DOCS / "commands.md").read_text(encoding="utf-8")
    commands = commands_of(app)
    options = [option for command in commands.values() for option in command.options]
    flags = {flag for option in options for flag in (option.opts[0], *option.secondary_opts)}
    assert set(re.findall(r"--[a-z][a-z-]*", page)) == flags
    assert [name for name in commands if f"| `{name}" not in page] == []


def test_the_words_that_the_manual_gives_for_plain_mode_mean_the_same_in_both_languages():
    page = (DOCS / "playing.md").read_text(encoding="utf-8").partition("### Other things to type")[2]
    rows = re.findall(r"^\| `([a-z]+(?: in| over)?).*? \| `([\w ]+)` \|", page, re.MULTILINE)
    assert len(rows) == 35
    assert [requests.read(en).name for en, _ in rows] == [requests.read(nb).name for _, nb in rows]


def test_every_json_event_is_in_the_manual():
    page = (DOCS / "json.md").read_text(encoding="utf-8")
    events = re.findall(r'_event\(\s*"(\w+)"', Path(writer.__file__).read_text(encoding="utf-8"))
    assert {"listening", "end"} < set(events)
    assert [name for name in events if f"| `{name}` |" not in page] == []


def test_the_manuals_json_commands_are_the_ones_that_are_read():
    lines = re.findall(r"^\| `(\{.*?\})` \|", (DOCS / "json.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert all(reader.read(line, HouseRules()) for line in lines)
    with pytest.raises(Problem) as caught:
        reader.read("{}", HouseRules())
    assert {line.split('"')[1] for line in lines} == set(caught.value.facts["keys"])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    root, broken = DOCS.parent, []
    for page in root / "README.md", *DOCS.glob("*.md"), *(root / "protocol").glob("*.md"):
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / (name or page.name)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
