"""The files of typed words, and what lets a language be added without Python."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

import p2p_selbu
from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.cli.app import COMMANDS
from p2p_selbu.client.preferences import PACES
from p2p_selbu.game import rules
from p2p_selbu.text import fold
from p2p_selbu.ui.options.house_rules import rule_flag
from p2p_selbu.ui.options.values import bare
from p2p_selbu.ui.plain import requests
from p2p_selbu.ui.texts import Texts, catalogue
from p2p_selbu.ui.texts.words import LANGUAGES, meanings, pattern, tables, words

PACKAGE = Path(p2p_selbu.__file__).parent
# In these tables an entry is named after a command, a flag or a value, and English need not list it.
NAMED_BY_THE_PROGRAM = ("command", "rule", "choice", "preset")
# Each entry of these is read alone, so two of them may share a word.
SEPARATE_LISTS = ("language", "move", "around", "keys", "money", "date", "spreadsheet")
ONE_LANGUAGE_AT_A_TIME = ("rank-key", "suit-key")
CHOICES = [
    *(get_args(each) for each in vars(rules).values() if get_origin(each) is Literal),
    (*rules.SHOWN_TRUMPS, "none", "rotating"),
    rules.LISTED_TRUMPS,
    LEVELS,
    PACES,
    ("tui", "plain", "json"),
]


def keys_of(*places, languages=LANGUAGES):
    return {
        f"{place}.{name}"
        for language in languages
        for place, table in tables(language).items()
        for name in table
        if place in places or not places
    }


def clashes(claims):
    """The words that have several meanings, from pairs of a word and a meaning."""
    found = defaultdict(set)
    for word, meaning in claims:
        found[word].add(meaning)
    return {word: claimed for word, claimed in found.items() if len(claimed) > 1}


def claims(keys, language=None):
    return [(word, key) for key in keys for word in words(key, language)]


def loose_claims(keys):
    """For options, whose own names count, and where spaces and dashes do not."""
    own_names = [(key.partition(".")[2], key) for key in keys]
    return [(bare(word), key) for word, key in claims(keys) + own_names]


def sources(*folders):
    for folder in folders:
        for path in sorted((PACKAGE / folder).rglob("*.py")):
            yield path.relative_to(PACKAGE).as_posix(), path.read_text(encoding="utf-8")


def strings(source):
    """The string literals, without docstrings and comments."""
    return re.findall(r'''(?s:""".*?""")|#.*|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')''', source)


@pytest.mark.parametrize(
    "place", sorted(set(tables("en")) - {*NAMED_BY_THE_PROGRAM, *SEPARATE_LISTS, *ONE_LANGUAGE_AT_A_TIME})
)
def test_a_word_has_one_meaning_in_its_place(place):
    assert clashes(claims(keys_of(place))) == {}


def test_a_word_has_one_meaning_in_a_move():
    assert clashes(claims({*keys_of("number", "step"), "move.fillers"})) == {}
    assert clashes((word, key.partition(".")[2]) for word, key in claims(keys_of("number", "rank"))) == {}
    assert words("move.fillers").isdisjoint(meanings("rank") | meanings("suit"))


def test_a_word_has_one_meaning_among_the_commands_and_flags():
    assert clashes(loose_claims(keys_of("command", "rule"))) == {}


@pytest.mark.parametrize("choices", CHOICES, ids="|".join)
def test_a_word_has_one_meaning_among_an_options_choices(choices):
    assert clashes(loose_claims([f"choice.{each}" for each in choices])) == {}


@pytest.mark.parametrize("place", ONE_LANGUAGE_AT_A_TIME)
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_key_on_the_full_screen_has_one_meaning_and_no_card_lacks_one(place, language):
    own = claims(keys_of(place), language)
    assert clashes(own) == {}
    assert {key for _, key in own} in (set(), keys_of(place))


@pytest.mark.parametrize("key", ["language.names", "language.locales"])
def test_a_name_or_a_locale_belongs_to_one_language(key):
    assert all(words(key, language) for language in LANGUAGES)
    assert clashes((word, language) for language in LANGUAGES for word in words(key, language)) == {}


def test_english_and_bokmal_have_every_entry():
    free = keys_of(*NAMED_BY_THE_PROGRAM)
    assert keys_of(languages=["en"]) - free == keys_of(languages=["nb"]) - free == keys_of() - free


def test_every_entry_names_something_that_exists():
    assert set(meanings("request").values()) == set(requests._REQUESTS) >= set(meanings("phrase").values())
    assert set(meanings("choice").values()) <= {each for choices in CHOICES for each in choices}
    flags = {option.flag[2:] for command in COMMANDS.values() for option in command.options.values()}
    assert set(meanings("command").values()) - {*COMMANDS, *flags, "help"} == set()
    assert [name for name in meanings("rule").values() if rule_flag(name) != f"--{name}"] == []


def test_every_key_that_the_source_names_has_words():
    call = re.compile(r"""(?<![\w.])(?:words|pattern|meanings)\(["']([\w.-]+)["']""")
    named = {key for _, source in sources("ui", "cli") for key in call.findall(source)}
    assert len(named) > 25
    assert [key for key in named if not (words(key) or meanings(key))] == []


def test_python_names_no_language_but_the_fallback():
    codes = "|".join(LANGUAGES)
    quoted = re.compile(rf"""["'|]({codes})["'|]""")
    found = [
        (path, code)
        for path, source in sources(".")
        for line in source.splitlines()
        for code in quoted.findall(line)
        if "Kind.LAN" not in line  # there `en` begins a network adapter's name
    ]
    assert found == [("ui/texts/words/__init__.py", "en")]


def test_the_screens_hold_no_word_that_is_only_bokmal():
    """Three words are table talk in every language, and `nul` is a file name that Windows forbids."""

    def spoken(language):
        return {word for word, _ in claims(keys_of(), language) if len(word) > 2}

    english = {word for entry in catalogue().values() for word in re.findall(r"\w+", fold(entry["en"]))}
    foreign = spoken("nb") - spoken("en") - english - {"staa", "opp-ned", "tre", "nul"}
    found = {
        (path, word)
        for path, source in sources("ui", "cli")
        for word in re.findall(r"[\w.-]+", fold(" ".join(strings(source))))  # a text's key stays whole
        if word in foreign
    }
    assert found == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_can_be_found_in_the_start_menu_and_exported(language):
    assert all(language in catalogue()[f"start.language.{part}"] for part in ("value", "about"))
    assert Texts(language)("history.csv.delimiter") in (",", ";")  # names are guarded against these two


def test_a_text_that_a_language_lacks_is_shown_in_english():
    assert Texts("xx").listed(["Kari", "Ola"]) == "Kari and Ola"


@pytest.mark.parametrize(
    ("key", "typed", "name"),
    [
        ("phrase.admit", "let Åse in", "Åse"),
        ("phrase.admit", "slipp inn", ""),
        ("phrase.handover", "gi bort plassen min til Åse", "til Åse"),
        ("around.the-game", "nå", ""),
        ("around.the-game", "na", ""),
    ],
)
def test_a_phrase_takes_its_own_words_and_leaves_the_name(key, typed, name):
    assert "".join(re.fullmatch(pattern(key), typed).groups("")).strip() == name
