import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_selbu.text import clean, find_name, fold, read_name, same_name

AWKWARD = "\x00\x1b\x7f\x85\x9b\r\n\t \xa0\u2028\u200b\u200d\u202e\ufeff\u030aa\udc80"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("  Kari \t Nordmann\r\n", "Kari Nordmann"),
        ("one\ntwo\u2028three", "one two three"),
        ("\x1b[2JOla\x07", "[2JOla"),
        ("\x9b31mOla", "31mOla"),
        ("\u202eirak\u202c", "irak"),
        ("\ufeffOla\u200b", "Ola"),
        ("Bj\udcf8rn", "Bjrn"),
        ("A\u030ase", "Åse"),
        ("A\x00\u030ase", "Åse"),
        ("\u200d \u200d", ""),
    ],
)
def test_clean_text_is_one_composed_line_with_nothing_that_a_terminal_obeys(typed, shown):
    assert clean(typed) == shown


@pytest.mark.parametrize("text", ["Blåbær-Bjørn", "李明", "👩\u200d🚀", "[bold]{x}[/]", "=1+1"])
def test_harmless_text_is_left_as_it_is(text):
    assert clean(text) == text


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.text(st.sampled_from(AWKWARD) | st.characters()))
def test_cleaning_leaves_no_control_and_nothing_to_clean_again(text):
    cleaned = clean(text)
    assert not {unicodedata.category(c) for c in cleaned} & {"Cc", "Cs", "Zl", "Zp"}
    assert clean(cleaned) == cleaned


def test_a_name_is_the_same_whatever_its_case_spacing_or_composition():
    assert same_name("Åse Lien", " a\u030ase  LIEN")


def test_other_letters_make_another_name():
    assert not same_name("Bjørn", "Bjorn")


@pytest.mark.parametrize(
    ("typed", "folded"),
    [("Sjøbæp", "sjobaep"), ("SJÖBÄP", "sjobaep"), ("STA\u030a", "sta"), (" Én  To ", "en to")],
)
def test_folding_gives_what_a_keyboard_without_æøå_would(typed, folded):
    assert fold(typed) == folded


@pytest.mark.parametrize(
    "typed",
    [
        "“Åse Lien”",
        "«Åse Lien»",
        "‘Åse Lien’",
        "„ Åse Lien “",
        "'\"Åse Lien\"'",
        "“Åse Lien",
        "Åse\u3164Lien",
    ],
)
def test_quotes_around_a_name_are_no_part_of_it(typed):
    assert read_name(typed) == "Åse Lien"


@pytest.mark.parametrize("name", ["O’Brien", "Lars'", "Ola «Ess»", "👩\u200d🚀", "❤\ufe0f", "?"])
def test_a_name_keeps_the_quotes_and_marks_that_belong_to_it(name):
    assert read_name(name) == name


@pytest.mark.parametrize(
    "typed", ["\u200b", "\u3164", "\u2800 \u2800", "\ufe0f", "\u034f\u0301", "“ ”", "\uffa0\u2060"]
)
def test_a_name_that_cannot_be_seen_is_no_name(typed):
    assert read_name(typed) == ""


@pytest.mark.parametrize(
    ("typed", "places"), [("BJØRN", [0]), ("bjorn", [1]), ("Björn", [0, 1]), ("ase", [2]), ("Bj", [])]
)
def test_a_name_is_found_as_it_is_spelt_and_only_then_apart_from_accents(typed, places):
    assert find_name(typed, ["Bjørn", "Bjorn", "Åse"]) == places
