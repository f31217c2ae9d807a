"""Plain mode and the reports under the house rules that change how a round goes."""

import csv
from dataclasses import asdict

import pytest
from msgspec import structs

from p2p_selbu.bots.coach import Mistake
from p2p_selbu.client import commands, notices
from p2p_selbu.game import events
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.plain import requests
from p2p_selbu.ui.reports import sheet_csv
from p2p_selbu.ui.reports.replay import ReplayPager
from p2p_selbu.ui.texts import Texts
from tests.game.playing import game_after, play_game, seen_by
from tests.ui.plain.test_narrator import narrator_after, reply
from tests.ui.scripted import NAMES, cards, lobby, view_of

TABLES = {name: asdict(rules) | {"max_cards": 3} for name, rules in PRESETS.items()} | {
    "forehead": {"forehead": True, "max_cards": 2, "opp_ned": True, "dealer": "worst-miss"},
    "listed": {"trump": "clubs,none", "bidding": "in-turn", "forehead": True, "max_cards": 2},
    "thirteen": {"max_cards": 13, "rounds": "down", "missed": (-5,)},
}


def deal(hand, *, shown="", foreheads=(), **rules):
    """Kari deals, so she bids last."""
    start = events.Start("ab", NAMES, HouseRules(**rules).for_seats(3), 0, (None,) * 3, 0)
    return [
        start,
        events.Deal(1, len(cards(hand)) or 1, 0, (0, 1, 2), (), cards(hand), cards(shown), foreheads),
    ]


def replayed(game, mistakes=(), language="en"):
    return [lines for lines, _ in ReplayPager(game, mistakes, Texts(language), step=False).pages()]


def test_bids_in_turn_are_told_as_they_come_and_the_last_bidder_hears_of_the_hook():
    told = [*deal("H2 HT", bidding="hook", lead="highest-bid"), events.Bid(1, 1), events.Bid(2, 0)]
    lines = narrator_after(*told, view_of(told).ask, notices.Answered(2, "you"), events.Bid(0, 2)).lines
    assert "Round 1 of 20, 2 cards each. You deal. The highest bid has the first lead." in lines
    assert lines[-6:] == [
        "Ola is next.",
        "Ola bids 1. Bjørn is next.",
        "Bjørn bids 0.",
        "Bids so far: Ola 1, Bjørn 0.",
        "Your bid, 0 to 2? Not 1: you bid last, and the bids may not add up.",
        "You bid 2.",
    ]


def test_a_forehead_round_tells_the_others_cards():
    assert reply("hand", *deal("", forehead=True, foreheads=(None, *cards("H2 SA"))))[-1] == (
        "You cannot see your own card. On the others' foreheads: "
        "Ola the 2 of hearts, Bjørn the ace of spades."
    )


def test_a_picture_is_given_as_the_reason_for_no_trump():
    lines = narrator_after(*deal("H2", shown="SK", trump="pictures-none")).lines
    assert "No trump, since the card shown is the king of spades." in lines


@pytest.mark.parametrize("line", ["set preset plump", "sett oppsett «Plump»", "set --preset=plump"])
def test_the_host_chooses_a_preset_by_typing(line):
    assert reply(line, lobby(opp_ned=True)) == [commands.SetRules(PRESETS["plump"])]


def test_saved_presets_are_listed_and_found(tmp_path):
    narrator = narrator_after(lobby())
    narrator.presets = Presets(tmp_path)
    narrator.presets.save("hytta", HouseRules(max_cards=3))
    assert requests.read("set preset").answer(narrator)[0].endswith("oh-hell and hytta.")
    assert requests.read("set preset hytta").answer(narrator) == [commands.SetRules(HouseRules(max_cards=3))]


@pytest.mark.parametrize(("language", "seat"), [("en", 0), ("nb", None)])
@pytest.mark.parametrize("table", TABLES)
def test_every_game_is_told_to_its_end_and_can_be_replayed_and_exported(table, language, seat):
    game, narrator, lines = play_game(1, 3, **TABLES[table]), narrator_after(language=language), []
    for event in game if seat is None else seen_by(seat, game):
        lines += narrator.tell(event) + narrator.table()
        lines += narrator.tell(ask) if (ask := narrator.state.view.ask) else []
    final = game_after(game)
    assert len(narrator.sentences.sheet()) == len(final.hand_sizes) + 1
    assert not {"{", "♠"} & set("".join(lines))
    assert "None" not in "".join(lines)
    # The opening, the end, and for each round its bids, its tricks and its score.
    assert len(replayed(game, language=language)) == 2 + sum(2 + size for size in final.hand_sizes)
    rows = list(csv.reader(sheet_csv.export([("today", final)], Texts("en")).decode().splitlines()))
    assert tuple(int(row[-1]) for row in rows[-3:]) == final.totals


def test_a_replay_shows_no_card_for_a_trump_that_the_rules_name():
    assert "Trump: clubs." in replayed(play_game(1, 3, **TABLES["listed"]))[1]


def test_a_remark_on_a_bid_in_turn_stands_with_that_rounds_bids():
    game = play_game(1, 3, **TABLES["plump"])
    index, bid = next((index, event) for index, event in enumerate(game) if isinstance(event, events.Bid))
    page = replayed(game, [Mistake(index, 1, bid.seat, bid.bid, 3, 4.0)])[1]
    assert (page[1][:7], page[-1][:2]) == ("ROUND 1", "??")


def test_the_lobby_says_who_has_the_old_release_and_the_start_gives_the_code_that_they_see():
    old = structs.replace(lobby(), protocol=1, old_release=("Ola",))
    assert (
        narrator_after(lobby())
        .tell(old)[0]
        .startswith("Ola has release 1.0, so the newer house rules are off")
    )
    assert narrator_after(old).tell(lobby())[0].startswith("Nobody here has an older release")
    told = narrator_after(lobby()).tell(structs.replace(lobby(), release_2=("Ola",)))
    assert told[0].startswith("Ola has release 2.0, so this game has no stake")
    assert narrator_after(old, *deal("H2"), notices.TableCode(cards("SA"))).lines[-2].endswith("1234 5678")
