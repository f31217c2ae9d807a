import re

import pytest

from p2p_selbu.errors import Problem
from p2p_selbu.ui.options.house_rules import RULES
from p2p_selbu.ui.reports import rulebook
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.texts import Texts

EN, NB = Texts("en"), Texts("nb")
both_languages = pytest.mark.parametrize("texts", [EN, NB], ids=["en", "nb"])


def headings(word, texts=EN):
    return [line for line in rulebook.explain(word, texts).splitlines() if not line.startswith(" ")]


@both_languages
def test_the_rules_begin_with_one_screen_that_says_how_to_find_the_rest(texts):
    page = rulebook.page(texts)
    assert 15 < len(page.splitlines()) < 24
    assert max(map(width, page.splitlines())) < 80
    everything = rulebook.explain(re.findall(r"selbu-p2p rules ([a-z]+)", page)[0], texts).splitlines()
    assert max(map(width, everything)) < 80
    for name, _ in [*rulebook.glossary(texts), *rulebook._entries(rulebook._RULE_TOPICS, texts)]:
        assert name in everything
    assert all(step.partition(": ")[0] in everything for step in rulebook.how_to_play(texts))


@pytest.mark.parametrize(
    ("word", "within", "without"),
    [
        ("glossary", "metthet", "--opp-ned"),
        ("Ordliste", "metthet", "--opp-ned"),
        ("house rules", "--opp-ned", "metthet"),
        ("Coming and going", "A stand-in", "metthet"),
        ("komme og gå", "A bought redeal", "metthet"),
        ("husregler", "--opp-ned", "metthet"),
    ],
)
def test_a_part_of_the_rules_is_found_by_its_name(word, within, without):
    assert within in headings(word)
    assert without not in headings(word)


@pytest.mark.parametrize(
    ("heading", "spellings"),
    [
        ("sjøbæp", ["sjøbæp", "sjobaep", "SJØBÆP", "sjoebaep", "sjobap", "sjöbäp"]),
        ("stå", ["stå", "staa", "sta", "sta\u030a", " Stå!\r\n"]),
        ("flat-out", ["Flat out", "flat-out", "flatout", "FLAT_OUT"]),
        ("table code", ["table code", "bordkode", "fingerprint"]),
        ("A stand-in", ["stand in", "vikar"]),
        ("Settling an evening", ["settle", "oppgjør"]),
        ("vri", ["vri", "vrien"]),
        ("perfect vri", ["perfekt vri", "perfect-vri"]),
        ("ryk, sprekk", ["ryk", "sprekk", "bust"]),
        ("døske-kort", ["døske-kort", "doskekort", "doeske"]),
        ("anti-pos", ["anti-pos", "antipos"]),
        ("all-time-high, ATH", ["ath", "all time high"]),
        ("undermelding, riktig meldt, overmelding", ["riktig meldt", "overmelding", "exact"]),
        ("--opp-ned", ["opp/ned", "--opp-ned", "Opp ned"]),
        ("--trump setesdal", ["Setesdal twist", "setesdalsvri"]),
        ("Trump", ["trump", "trumf"]),
    ],
)
def test_a_word_is_found_however_it_is_spelled(heading, spellings):
    assert [headings(word) for word in spellings] == [[heading]] * len(spellings)


@both_languages
def test_every_heading_and_every_house_rule_can_be_looked_up(texts):
    for heading, _ in [*rulebook.glossary(texts), *rulebook._entries(rulebook._RULE_TOPICS, texts)]:
        assert heading in headings(heading.split(", ")[0], texts)
    for option in RULES.values():
        assert any(option.name.replace("_", "-") in h.lower() for h in headings(option.flag)), option.flag


def test_a_word_in_one_language_is_explained_in_the_readers():
    assert headings("difference", NB) == ["differanse"]


def test_a_word_with_two_meanings_gets_both():
    assert headings("made") == ["stå", "--made LIST"]


@pytest.mark.parametrize(
    ("slip", "meant"), [("methet", "metthet"), ("likev", "likevekt"), ("sjobaeb", "sjøbæp")]
)
def test_a_slip_suggests_the_near_word(slip, meant):
    with pytest.raises(Problem) as unknown:
        rulebook.explain(slip, EN)
    assert f"Did you mean: {meant}" in EN.problem(unknown.value)


@pytest.mark.parametrize("word", ["xylophone", "", "?!"])
def test_a_word_like_no_other_points_to_the_whole_page(word):
    with pytest.raises(Problem) as unknown:
        rulebook.explain(word, EN)
    assert "'selbu-p2p rules all' shows them all" in EN.problem(unknown.value)


@pytest.mark.parametrize(
    ("word", "rule"),
    [
        ("Plump", "highest bid leads"),
        ("oh hell", "a point a trick"),
        ("bondebridge", "picture card"),
        ("setesdal", "twist"),
    ],
)
def test_a_presets_name_tells_its_rules_first(word, rule):
    assert headings(word)[0] == "--preset " + word.lower().replace(" ", "-")
    assert rule in " ".join(rulebook.explain(word, EN).split("\n--")[0].split())
