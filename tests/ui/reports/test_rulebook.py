import pytest

from p2p_selbu.errors import Problem
from p2p_selbu.ui.reports import rulebook
from p2p_selbu.ui.rule_options import HOUSE_RULES
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.texts import Texts

EN, NB = Texts("en"), Texts("nb")
both_languages = pytest.mark.parametrize("texts", [EN, NB], ids=["en", "nb"])


def headings(word, texts=EN):
    return [line for line in rulebook.explain(word, texts).splitlines() if not line.startswith(" ")]


@both_languages
def test_how_to_play_fits_one_screen_and_the_house_rules_and_glossary_follow(texts):
    lines = rulebook.page(texts).splitlines()
    house_rules = lines.index(texts("rulebook.heading.house-rules"))
    assert 10 < house_rules <= 24
    assert house_rules < lines.index(texts("rulebook.heading.glossary")) < lines.index("metthet")
    assert max(map(width, lines)) < 80


@pytest.mark.parametrize(
    ("heading", "spellings"),
    [
        ("sjøbæp", ["sjøbæp", "sjobaep", "SJØBÆP", "sjoebaep", "sjobap", "sjöbäp"]),
        ("stå", ["stå", "staa", "sta", "sta\u030a", " Stå!\r\n"]),
        ("flat-out", ["Flat out", "flat-out", "flatout", "FLAT_OUT"]),
        ("vri", ["vri", "vrien"]),
        ("perfect vri", ["perfekt vri", "perfect-vri"]),
        ("ryk, sprekk", ["ryk", "sprekk", "bust"]),
        ("døske-kort", ["døske-kort", "doskekort", "doeske"]),
        ("anti-pos", ["anti-pos", "antipos"]),
        ("all-time-high, ATH", ["ath", "all time high"]),
        ("undermelding, riktig meldt, overmelding", ["riktig meldt", "overmelding", "exact"]),
        ("--opp-ned", ["opp/ned", "--opp-ned", "Opp ned"]),
        ("--trump setesdal", ["setesdal", "Setesdal twist", "setesdalsvri"]),
        ("Trump", ["trump", "trumf"]),
    ],
)
def test_a_word_is_found_however_it_is_spelled(heading, spellings):
    assert [headings(word) for word in spellings] == [[heading]] * len(spellings)


@both_languages
def test_every_heading_and_every_house_rule_can_be_looked_up(texts):
    for heading, _ in [*rulebook.glossary(texts), *rulebook.house_rules(texts)]:
        assert heading in headings(heading.split(", ")[0], texts)
    for option in HOUSE_RULES:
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
    assert "'selbu-p2p rules' shows them all" in EN.problem(unknown.value)
