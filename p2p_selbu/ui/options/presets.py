"""Presets: the built-in sets of house rules, and those saved as TOML files in the home's `presets/`."""

import json
import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store import edited
from p2p_selbu.text import clean, read_name
from p2p_selbu.ui.options.house_rules import RULES, change_rules, differences, read_rule, rule_flag
from p2p_selbu.ui.options.values import DASHES, bare, spellings
from p2p_selbu.ui.terminal.charset import decode
from p2p_selbu.ui.texts.words import words

VERSION = 1

_HEADING = """\
# House rules for selbu-p2p. Play by them with: selbu-p2p host --preset FILE
# Each line is one of the house rules in selbu-p2p host --help. Those left out are as in Selbu-whist."""
_MAX_BYTES = 64 * 1024
_SUFFIX = re.compile(r"\.toml(\.txt)?$", re.IGNORECASE)  # Notepad may add its own
_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)\w[\w -]{0,39}", re.IGNORECASE)  # a file name anywhere
# What an editor or a chat program puts in place of TOML's own marks.
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’", "'") | dict.fromkeys(DASHES, "-") | {"\u00a0": " "}
)


@dataclass(frozen=True, slots=True)
class Presets:
    """The presets that one player has. With no home, the built-in ones alone."""

    home: Path | None

    @property
    def folder(self) -> Path | None:
        return self.home and self.home / "presets"

    def files(self) -> dict[str, Path]:
        """Find the saved presets' files, by name. One whose name is taken goes by its whole file name."""
        found: dict[str, Path] = {}
        for path in sorted(self.folder.glob("[!.]*")) if self.folder else ():
            if _SUFFIX.search(path.name) and os.path.isfile(path):
                name = clean(_SUFFIX.sub("", path.name))
                found[clean(path.name) if _match(name, [*PRESETS, *found]) else name] = path
        return found

    def usable(self) -> dict[str, HouseRules]:
        return {name: rules for name, rules in self.listed().items() if isinstance(rules, HouseRules)}

    def listed(self) -> dict[str, HouseRules | Problem]:
        """List the built-in presets, and then each saved one or what is wrong with it."""
        found: dict[str, HouseRules | Problem] = {**PRESETS}
        for name, path in self.files().items():
            try:
                found[name] = read(path)
            except Problem as problem:
                found[name] = problem
        return found

    def find(self, typed: str) -> HouseRules:
        """Load a preset by its name or its file. A file comes first only if it is typed as a path."""
        files, path = self.files(), Path(os.path.expanduser(typed))
        if not (os.path.isfile(path) and (path.suffix or len(path.parts) > 1 or typed.startswith("."))):
            for spelling in typed, _SUFFIX.sub("", typed):
                if name := _match(spelling, [*PRESETS, *files] if spelling == typed else list(files)):
                    return PRESETS[name] if name in PRESETS else read(files[name])
        if typed and (os.path.exists(path) or path.suffix or len(path.parts) > 1):
            return read(path)
        raise InvalidInput("preset.unknown", name=typed, names=[*PRESETS, *files])

    def save(self, typed: str, rules: HouseRules) -> Path:
        """Saves rules under a name. An earlier preset is changed, unless it cannot be understood."""
        assert self.folder is not None
        name, files = check_name(typed), self.files()
        path = files.get(_match(name, list(files)) or "") or self.folder / f"{name}.toml"
        old, lines = HouseRules(), _HEADING.splitlines()
        edited.check_writable(path)
        if path.exists():
            try:
                old, lines = read(path), re.split(r"\r\n|\r|\n", _text(path))
            except InvalidInput as problem:
                raise InvalidInput("preset.not-replaced", problem=problem) from None
        edited.rewrite(path, _rewritten(lines, old, rules))
        return path


def check_name(typed: str) -> str:
    name = _SUFFIX.sub("", read_name(typed))
    if not _NAME.fullmatch(name):
        raise InvalidInput("preset.bad-name", name=typed)
    if built_in := _match(name, list(PRESETS)):
        raise InvalidInput("preset.built-in", name=built_in)
    return name


def _match(typed: str, names: list[str]) -> str | None:
    """Find the typed name among `names`: exactly, or else apart from case, accents and marks."""
    wanted = bare(spellings("preset", *PRESETS).get(bare(typed), typed))
    return typed if typed in names else next((name for name in names if bare(name) == wanted), None)


def read(path: Path) -> HouseRules:
    """Reads the house rules in a preset file, or raises an `InvalidInput` with the line and the cause."""
    lines = re.split(r"\r\n|\r|\n", _text(path).translate(_PLAIN_MARKS))
    line = 1
    try:
        try:
            entries = tomllib.loads("\n".join(lines))
        except (ValueError, RecursionError) as error:
            place = re.search(r"at line (\d+)", str(error))
            line = _start_of_entry(lines, int(place[1]) if place else len(lines))
            key = "preset.twice" if "overwrite" in str(error) else "preset.not-toml"
            raise InvalidInput(key, text=lines[line - 1].strip()[:60]) from None
        if not entries:
            raise InvalidInput("preset.empty")
        values: dict[str, object] = {}
        # The version comes first, since a later one may have rules that we do not know.
        for key, value in sorted(entries.items(), key=lambda entry: not _is_version(entry[0])):
            starts = re.compile(rf"\s*\[*[\"']?{re.escape(key)}[\"']?\s*[=.\]]")
            line = next((number for number, text in enumerate(lines, 1) if starts.match(text)), 1)
            if not _is_version(key):
                name, read_value = _entry(key, value)
                if name in values:
                    raise InvalidInput("preset.twice", text=lines[line - 1].strip()[:60])
                values[name] = read_value
                change_rules(HouseRules(), values)
            elif str(value) != str(VERSION):
                raise InvalidInput("preset.version", found=str(value)[:20], known=VERSION)
        return change_rules(HouseRules(), values)
    except InvalidInput as problem:
        raise InvalidInput("preset.wrong", path=path, line=line, problem=problem) from None


def _start_of_entry(lines: list[str], noticed: int) -> int:
    """Finds the line where a wrong entry begins. A list that is not closed is noticed only further down."""
    start, depth = 1, 0
    for number, text in enumerate(lines[:noticed], 1):
        if (code := text.partition("#")[0].strip()) and depth <= 0:
            start, depth = number, 0
        depth += code.count("[") - code.count("]")
    return start


def _is_version(key: str) -> bool:
    return bare(key) in words("preset-file.version")


def _entry(key: str, value: object) -> tuple[str, object]:
    """Read one line of a preset as a rule and its value, as the option of that name would be read."""
    flag = rule_flag(key)
    if flag is None:
        raise InvalidInput("preset.no-such-rule", name=key, rules=[each.flag[2:] for each in RULES.values()])
    return read_rule(flag, key, ",".join(map(str, value)) if isinstance(value, list) else str(value))


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput("record.unreadable", path=path, cause=error.strerror or error) from None
    if len(data) > _MAX_BYTES:
        raise InvalidInput("preset.too-big", path=path)
    return decode(data)


def _rewritten(lines: list[str], old: HouseRules, rules: HouseRules) -> str:
    """Make a preset's text from its earlier lines. Every comment stays, and so does each unchanged rule."""
    before, wanted = differences(old), {"version": VERSION, **differences(rules)}
    result, entry = [], []
    for line in lines[:-1] if lines[-1] == "" else lines:
        entry.append(line)
        try:
            read_entry = tomllib.loads("\n".join(entry).translate(_PLAIN_MARKS))
        except ValueError:  # it goes on in the next line
            continue
        for key, value in read_entry.items():
            name = "version" if _is_version(key) else RULES[_entry(key, value)[0]].flag[2:]
            new = wanted.pop(name, None)
            if name != "version" and new != before.get(name):
                comments = [found[0] for each in entry if (found := re.search(r"\s*#.*", each))]
                written = "" if new is None else f"{name} = {json.dumps(new)}"
                entry = list(filter(None, [(written + "".join(comments[:1])).strip(), *comments[1:]]))
        result += entry
        entry = []
    return "\n".join([*result, *(f"{name} = {json.dumps(value)}" for name, value in wanted.items()), ""])
