import ast
import re
import string
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import p2p_selbu
from p2p_selbu import errors
from p2p_selbu.cli import help_page
from p2p_selbu.cli.app import COMMANDS
from p2p_selbu.ui.texts import Texts, catalogue, system_language
from p2p_selbu.ui.texts.words import LANGUAGES

PACKAGE = Path(p2p_selbu.__file__).parent
NODES = [
    (path.relative_to(PACKAGE), node)
    for path in sorted(PACKAGE.rglob("*.py"))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
]


def subclasses(*names):
    """The classes that derive from these, anywhere in the package."""
    classes = (node for _, node in NODES if isinstance(node, ast.ClassDef))
    direct = [each for each in classes if {*map(ast.unparse, each.bases)} & {*names}]
    return direct + subclasses(*(each.name for each in direct)) if direct else []


def calls_with_a_key():
    """A class that picks its own key gives it to `super().__init__`. Any other is called with one."""
    called, inside = {"Problem", "Status", "texts", "_texts"}, set()
    for kind in subclasses("Problem", "Status"):
        init = next((each for each in kind.body if getattr(each, "name", "") == "__init__"), None)
        if init is None or "key" in [each.arg for each in init.args.posonlyargs + init.args.args]:
            called.add(kind.name)
        else:
            inside.update(ast.walk(init))
    for path, node in NODES:
        if isinstance(node, ast.Call) and node.args:
            name = ast.unparse(node.func).split(".")[-1]
            if name in called or (name == "__init__" and node in inside):
                yield f"{path}:{node.lineno}", node


CALLS = list(calls_with_a_key())


def blanks(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}


def literal_keys(node):
    match node:
        case ast.Constant(str(key)):
            return [key]
        case ast.IfExp(_, chosen, other):
            return literal_keys(chosen) + literal_keys(other)
    return []


def test_every_text_is_there_in_both_languages():
    lacking = [key for key, entry in catalogue().items() if not {"en", "nb"} <= set(entry) <= set(LANGUAGES)]
    assert lacking == []
    assert [key for key, entry in catalogue().items() if bool(entry["en"]) != bool(entry["nb"])] == []


def test_all_languages_have_the_same_blanks():
    texts = [(key, text, entry["en"]) for key, entry in catalogue().items() for text in entry.values()]
    assert [key for key, text, english in texts if blanks(text) != blanks(english)] == []


def test_no_key_is_defined_in_two_files():
    files = (PACKAGE / "ui" / "texts").glob("*.toml")
    counts = Counter(key for path in files for key in tomllib.loads(path.read_text(encoding="utf-8")))
    assert [key for key, count in counts.items() if count > 1] == []


def test_every_key_that_the_source_names_has_a_text():
    named = [(place, key) for place, call in CALLS for key in literal_keys(call.args[0])]
    assert len(named) > 200
    assert [(place, key) for place, key in named if key not in catalogue()] == []


def test_every_key_that_the_source_puts_together_has_texts_of_its_shape():
    def is_known(key):
        parts = (re.escape(part.value) if isinstance(part, ast.Constant) else ".+" for part in key.values)
        return any(map(re.compile("".join(parts)).fullmatch, catalogue()))

    built = [(place, call.args[0]) for place, call in CALLS if isinstance(call.args[0], ast.JoinedStr)]
    assert built
    assert [place for place, key in built if not is_known(key)] == []


def test_every_blank_is_given_a_fact():
    unfilled = []
    for place, call in CALLS:
        facts = {keyword.arg for keyword in call.keywords}
        if None in facts:  # the facts are in a variable
            continue
        for key in literal_keys(call.args[0]):
            entries = filter(None, map(catalogue().get, (key, f"{key}.one")))
            unfilled += [(place, key) for entry in entries if not blanks(entry["en"]) <= facts]
    assert unfilled == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_page_is_there_in_both_languages(command):
    english, norwegian = (
        help_page.page(COMMANDS[command], COMMANDS, Texts(language)) for language in ("en", "nb")
    )
    assert english.startswith("Usage: selbu-p2p")
    assert norwegian.startswith("Bruk: selbu-p2p")


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "nb_NO.UTF-8"}, "nb"),
        ({"LANG": "nn_NO"}, "nb"),
        ({"LANG": "C"}, "en"),
        ({"LANG": "nb_NO.UTF-8", "LC_ALL": "en_GB.UTF-8"}, "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "no_NO"}, "nb"),
    ],
)
def test_the_locale_chooses_the_language(variables, language, monkeypatch):
    for name in "LC_ALL", "LC_MESSAGES", "LANG":
        monkeypatch.setenv(name, variables.get(name, ""))
    assert system_language() == language


@pytest.mark.parametrize(("language", "names"), [("en", "Kari, Ola and Per"), ("nb", "Kari, Ola og Per")])
def test_several_names_read_as_part_of_the_sentence(language, names):
    refusal = errors.Problem("leaving.others-go", names=("Kari", "Ola", "Per"))
    assert names in Texts(language).problem(refusal)


@pytest.mark.parametrize(
    ("chosen", "others"),
    [
        ("i panna", r"pannen"),
        ("røk", r"sprakk|sprekk"),
        ("sto", r"\bstod\b"),
        ("tips", r"(?<!-)\bhint"),
        ("melding", r"\bbud(et|ene)?\b"),
        ("ta over", r"\boverta|\bovertok"),
        ("oppgjør", r"\bregning"),
        ("fortsette uten", r"gå videre uten"),
        ("om plass", r"om en plass"),
        ("første giv", r"utdeling"),
        ("ødelegge", r"sabotere"),
        ("wifi", r"wi-fi"),
        ("server", r"\btjener\b"),
        ("betaler hvem", r"betaler til hvem"),
        ("spillet er slutt", r"spillet (er|kan være) over"),
        ("uten {names}", r"uten dem\b"),  # which is never said of one person
        (" …", r"[a-zæøå}]…"),
    ],
)
def test_bokmaal_has_one_word_for_each_thing(chosen, others):
    # What may be looked up in the rule book is not shown.
    shown = {key: entry["nb"].lower() for key, entry in catalogue().items() if not key.endswith(".also")}
    assert any(chosen in text for text in shown.values())
    assert [key for key, text in shown.items() if re.search(others, text)] == []
