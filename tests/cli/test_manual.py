"""The manual names all that the program takes and tells, and stays short."""

import re
import tomllib
from pathlib import Path

import pytest

from p2p_selbu.cli import usage
from p2p_selbu.cli.app import COMMANDS
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.jsonl import reader, writer
from p2p_selbu.ui.options.house_rules import RULES, change_rules
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.plain import requests

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]


def read(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_every_command_and_option_is_in_the_manual():
    page = read("reference/commands.md") + read("reference/house-rules.md")
    flags = {flag for command in COMMANDS.values() for flag in command.by_flag}
    assert set(re.findall(r"--[a-z][a-z-]*", page)) == flags | {"--licences"}  # the single file's own
    assert [name for name in COMMANDS if f"| `{name}" not in page] == []


def test_the_words_that_the_manual_gives_for_plain_mode_mean_the_same_in_both_languages():
    page = read("plain.md").partition("## Other things to type")[2]
    rows = re.findall(r"^\| `([^`]+)`[^|]*\| `([^`]+)`", page.partition("\n#")[0], re.MULTILINE)
    meant = [(requests.read(en).name, requests.read(nb).name) for en, nb in rows]
    assert [pair for pair in meant if pair[0] != pair[1]] == []
    assert set(requests._LISTED) - {english for english, _ in meant} == set()


def test_every_json_event_is_in_the_manual():
    page = read("reference/json.md")
    events = re.findall(r'_event\(\s*"(\w+)"', Path(writer.__file__).read_text(encoding="utf-8"))
    assert {"listening", "end"} < set(events)
    assert [name for name in events if f"| `{name}` |" not in page] == []


def test_the_manuals_json_commands_are_the_ones_that_are_read():
    lines = re.findall(r"^\| `(\{.*?\})` \|", read("reference/json.md"), re.MULTILINE)
    assert all(reader.read(line, HouseRules()) for line in lines)
    with pytest.raises(Problem) as caught:
        reader.read("{}", HouseRules())
    assert {line.split('"')[1] for line in lines} == set(caught.value.facts["keys"])


def test_the_manuals_preset_file_is_the_one_that_its_command_saves(tmp_path):
    section = read("reference/house-rules.md").partition("### Saving your own")[2]
    given = usage.parse(COMMANDS, re.search(r"selbu-p2p (.*)", section)[1].split()).values
    presets, changes = Presets(tmp_path), {name: given[name] for name in RULES if name in given}
    saved = presets.save(given["save_preset"], change_rules(presets.find(given["preset"]), changes))
    shown = re.search(r"```toml(.*?)```", section, re.DOTALL)[1]
    assert tomllib.loads(saved.read_text(encoding="utf-8")) == tomllib.loads(shown)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in *PAGES, *(ROOT / "protocol").rglob("*.md"):
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / (name or page.name)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_players_pages_together_stay_under_ten_thousand_words():
    pages = {ROOT / "README.md", *DOCS.glob("*.md")} - {DOCS / "architecture.md"}
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) < 10_000


def test_no_table_cell_is_a_paragraph():
    cells = [
        cell
        for page in PAGES
        for row in re.findall(r"^\|.*", page.read_text(encoding="utf-8"), re.MULTILINE)
        for cell in re.split(r"(?<!\\)\|", row)
    ]
    assert cells
    assert [cell for cell in cells if len(cell.split()) > 25] == []
