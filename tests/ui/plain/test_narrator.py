from dataclasses import replace

import pytest
from msgspec import structs

from p2p_selbu.client import commands, notices
from p2p_selbu.errors import Problem
from p2p_selbu.game import events
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.plain import requests
from p2p_selbu.ui.plain.interpreter import Interpreter
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.texts import Texts
from tests.game.playing import play_game, seen_by
from tests.game.scripted import Story
from tests.ui.scripted import cards, dealt, lobby, new_visit, view_of

LEADING = dealt("H2 HT ST", bids=(1, 1, 0))


def narrator_after(*told, language="en"):
    narrator = Narrator(Texts(language), new_visit())
    narrator.lines = [line for notice in told for line in narrator.tell(notice)]
    return narrator


def reply(line, *told):
    return list(Interpreter(narrator_after(*told), is_typed=False).read(line, is_early=False))


def plays(*pairs):
    return [events.Play(seat, BY_CODE[code]) for seat, code in pairs]


@pytest.mark.parametrize(("language", "length"), [("en", ": one round."), ("nb", ": én runde.")])
def test_a_game_of_one_round_is_announced_in_the_singular(language, length):
    start = replace(LEADING[0], hand_sizes=(1,))
    assert length in " ".join(narrator_after(start, language=language).lines)


def test_a_round_is_told_in_words():
    narrator = narrator_after(*dealt("C7 CK HT SA")[:1])
    told = [
        *dealt("C7 CK HT SA", bids=(2, 1, 2))[1:],
        *plays((0, "CK"), (1, "C2"), (2, "S3")),
        events.Trick(2),
    ]
    assert [line for notice in told for line in narrator.tell(notice)] == [
        "Ola has pos on you, and Bjørn has anti-pos.",
        "Pos: the one who plays right after you. Anti-pos: the one right before you.",
        "",
        "Round 1 of 20, 4 cards each. Bjørn deals. You have the first lead.",
        "Trump is spades.",
        "Your hand: clubs 7, king; hearts 10; spades ace.",
        "Døske-kort: hearts 10.",
        "Døske-kort: an 8, 9, 10 or jack outside trump, not sure to win or to lose.",
        "Bids: you 2, Ola 1, Bjørn 2.",
        "Overbid: 5 bid, 4 tricks to take.",
        "You lead the king of clubs. Ola is next.",
        "Ola plays the 2 of clubs. Bjørn is next.",
        "Bjørn plays the 3 of spades.",
        "Bjørn takes the trick.",
        "Tricks so far: you 0 (bid 2), Ola 0 (bid 1), Bjørn 1 (bid 2).",
    ]


def test_the_question_repeats_the_hand_the_trump_and_what_is_needed():
    told = dealt("C7 HT HA", bids=(2, 0, 0), led="H3", trump="C2 S5", turn_seconds=30)
    assert narrator_after(*told, language="nb").tell(view_of(told).ask) == [
        "Hånden din: kløver 7; hjerter 10, ess.",
        "Undertrumf er kløver, overtrumf er spar. Du trenger 2 stikk til.",
        "Hvilket kort? Følg farge med hjerter 10 eller hjerter ess. Du har 30 sekunder.",
    ]


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize("seat", [0, None])
def test_a_whole_game_has_no_symbols_and_every_request_works_at_any_moment(language, seat):
    game = play_game(3, 7, max_cards=8, rounds="up-down", opp_ned=True, outs={9: [events.Out(2, "left")]})
    narrator, lines = Narrator(Texts(language), new_visit()), []
    asks = ["table", "hand", "last", "score", "chart", "pos", "help", "sheet", "rules"]
    for step, event in enumerate(game if seat is None else seen_by(seat, game)):
        lines += narrator.tell(event)
        lines += narrator.tell(narrator.state.view.ask) if narrator.state.view.ask else []
        try:
            lines += requests.read(asks[step % len(asks)]).answer(narrator) if step % 4 == 0 else []
        except Problem as problem:
            assert problem.key in ("plain.no-hand", "plain.no-trick")
    lines += narrator.tell(notices.End(game[-1], "ff", "a.selbu"))
    assert all(line.isprintable() for line in lines)
    assert not set("".join(lines)) & set("♣♦♥♠─│{}")
    assert f"{game[-1].margin}." in "\n".join(lines[-5:])


def test_old_news_is_summed_up_and_not_retold():
    told = [*LEADING, *plays((0, "H2"))]
    assert narrator_after(notices.CatchingUp(True), *told, notices.CatchingUp(False)).lines[-5:] == [
        "Døske-kort: hearts 10.",
        "Underbid: 2 bid, 3 tricks to take.",
        "Tricks so far: you 0 (bid 1), Ola 0 (bid 1), Bjørn 0 (bid 0).",
        "On the table: you the 2 of hearts.",
        "Ola is next.",
    ]
    assert narrator_after(notices.CatchingUp(True), *told).lines == []


def test_the_lobby_is_told_once_and_then_only_what_changes():
    narrator = narrator_after(lobby(("Kari",)))
    assert "Others sit down with: selbu-p2p join 127.0.0.1:7580" in narrator.lines
    assert "The game will have 20 rounds, about 25 minutes." in narrator.lines
    assert narrator.tell(lobby(("Kari", "{x}"))) == ["At the table: 1 Kari (you, host), 2 {x}."]
    [rules] = narrator.tell(lobby(("Kari", "{x}"), trump="setesdal"))
    assert "Setesdal" in rules


@pytest.mark.parametrize(
    "notice", [notices.AutoChanged(True), events.Out(1, "left"), notices.Answered(1, "clock")]
)
def test_a_question_can_be_withdrawn(notice):
    told = dealt("H2")
    assert narrator_after(*told, view_of(told).ask).ask_again() == ["Your bid, 0 to 1?"]
    assert narrator_after(*told, view_of(told).ask, notice).ask_again() == []


def test_a_wait_says_how_to_vote_and_drop_alone_means_those_awaited():
    told = [*LEADING, notices.Waiting((1, 2))]
    assert narrator_after(*told).lines[-2:] == [
        "The table is waiting for Ola and Bjørn.",
        "To vote for going on without them, type: drop Ola",
    ]
    assert reply("drop", *told) == [commands.Drop(1), commands.Drop(2)]


def test_the_last_trick_can_be_heard_again_after_the_next_deal():
    told = [*LEADING, *plays((0, "H2"), (1, "HA"), (2, "H3")), events.Trick(1), LEADING[1]]
    assert reply("siste", *told) == [
        "Ola took the last trick: you the 2 of hearts, Ola the ace of hearts, Bjørn the 3 of hearts."
    ]


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("SI Hei på deg", commands.Say("Hei på deg")),
        ("/say leave", commands.Say("leave")),
        ("dropp bjorn", commands.Drop(2)),
        ("drop 2", commands.Drop(1)),
        ("Sjøbæp O", commands.NameSjobaep(1)),
        ("auto", commands.Auto(True)),
        ("auto av", commands.Auto(False)),
        ("hint?", commands.WantHint()),
    ],
)
def test_requests_in_the_game_come_in_both_languages(line, command):
    assert reply(line, *LEADING)[-1] == command


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("start", commands.Begin()),
        ("bot Sjøbæp", commands.AddBot("sjobaep")),
        ("fjern Ola", commands.Remove(1)),
        ("fjern «Ola».", commands.Remove(1)),
        ("Start spillet!", commands.Begin()),
        ("legg til bot lett", commands.AddBot("easy")),
        ("add a bot", commands.AddBot(None)),
        ("sett trumf setesdal", commands.SetRules(HouseRules(trump="setesdal", opp_ned=True))),
        ("set trump Setesdal", commands.SetRules(HouseRules(trump="setesdal", opp_ned=True))),
        ("set max cards 3", commands.SetRules(HouseRules(max_cards=3, opp_ned=True))),
        ("sett --missed=-5, -15", commands.SetRules(HouseRules(missed=(-5, -15), opp_ned=True))),
        ("set opp/ned off", commands.SetRules(HouseRules())),
        ("set knockout off", commands.SetRules(HouseRules(knockout=False, opp_ned=True))),
        ("set no-knockout", commands.SetRules(HouseRules(knockout=False, opp_ned=True))),
    ],
)
def test_the_host_runs_the_lobby_by_typing(line, command):
    assert reply(line, lobby(opp_ned=True)) == [command]


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("remove Per", "plain.no-such-player"),
        ("remove K", "plain.which-player"),
        ("set jokers 2", "option.no-such-rule"),
        ("set max-cards 14", "rules.out-of-range"),
        ("set trump", "cli.value-wanted"),
        ("bot clever", "option.not-a-choice"),
        ("score", "table.not-started"),
        ("replay", "plain.not-over"),
    ],
)
def test_a_request_that_makes_no_sense_says_why(line, key):
    with pytest.raises(Problem) as caught:
        reply(line, lobby(("Kari", "Knut")))
    assert caught.value.key == key


def test_a_sentence_that_starts_like_a_request_is_not_one():
    assert requests.read("leave it to me") is None
    assert requests.read("start soon?") is None
    assert requests.read("show leave") is None


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize("told", [[lobby()], LEADING], ids=["lobby", "game"])
def test_every_word_that_help_lists_is_understood(language, told):
    lines = requests.read("?").answer(narrator_after(*told, language=language))
    listed = [line.split()[0].strip(":,") for line in lines if ": " in line]
    assert len(listed) >= 9
    assert all(map(requests.read, listed))


def test_help_with_a_word_explains_it():
    assert reply("help vri", *LEADING)[0] == "vri"


def test_the_sheet_is_a_sentence_for_each_round():
    score = events.Score(1, (1, 0, None), (1, 1, None), (11, 0, None), (11, 0, 0))
    assert reply("sheet", *dealt("H2"), score) == [
        "Round 1, one card. You bid 1 and made it: 11 points, 11 in all. "
        "Ola bid 0 but took 1: 0 points, 0 in all.",
        "Standings: you 11, Ola 0, Bjørn 0.",
    ]


@pytest.mark.parametrize("language", ["en", "nb"])
def test_the_player_is_always_you(language):
    game = seen_by(0, play_game(3, 6, max_cards=9, opp_ned=True))
    me = game[0].players[0]
    extras = notices.Chat(me, "hei"), notices.Voted(1, (0,)), notices.Waiting((0,))
    narrator = narrator_after(
        game[0], *extras, *game[1:], notices.End(game[-1], "ff", "a"), language=language
    )
    lines = narrator.lines + [
        line for word in ("sheet", "chart", "score", "last") for line in requests.read(word).answer(narrator)
    ]
    assert [line for line in lines if me in line] == [
        narrator_after(game[0], language=language).sentences.seating()
    ]


def test_a_deal_says_who_is_in_danger_before_a_knockout():
    story = Story(6)
    story.skip_to(16, (30, 40, 50, 60, 70, 80))
    story.bid((0,) * 6)
    lines = narrator_after(replace(story.events[0], seat=0), *story.events[1:]).lines
    assert "After round 16 the last player is knocked out. In danger: you." in lines


def test_the_table_code_is_five_cards_and_the_long_code_is_within_reach():
    told = [lobby(), *LEADING, notices.TableCode(cards("SA H2 CT D5 SK"))]
    short = "Table code, to compare aloud: the ace of spades, the 2 of hearts, the 10 of clubs"
    assert narrator_after(*told).lines[-3].startswith(short)
    assert "1234 5678" not in "".join(narrator_after(*told).lines)
    assert reply("kode", *told)[1].endswith("1234 5678")


def test_the_others_are_told_when_a_bot_plays_for_someone():
    assert narrator_after(*LEADING, notices.BotPlaying((1,)), notices.BotPlaying((2,))).lines[-3:] == [
        "A bot plays for Ola.",
        "Ola plays again.",
        "A bot plays for Bjørn.",
    ]


def test_someone_who_reaches_nobody_is_not_invited_to_vote():
    assert "drop" not in "".join(narrator_after(*LEADING, notices.Waiting((1, 2), alone=True)).lines)


def test_no_address_is_offered_until_there_is_a_network():
    narrator = narrator_after(notices.Listening("127.0.0.1:7580", has_network=False), lobby())
    assert "127.0.0.1" not in "".join(narrator.lines)
    narrator.tell(notices.Listening("10.0.0.2:7580"))
    assert narrator.tell(structs.replace(lobby(), address="10.0.0.2")) == [
        "Others sit down with: selbu-p2p join 10.0.0.2"
    ]


def test_a_start_that_fails_tells_the_lobby_anew():
    narrator = narrator_after(lobby(), notices.Fingerprint("1234 5678"))
    assert narrator.tell(lobby())[-1].startswith("Type start")


def test_points_that_reward_a_miss_get_a_warning():
    _, warning = reply("set missed 5,10", lobby())
    assert "-5,-10" in warning


def test_the_tutorial_uses_no_word_before_it_is_explained_and_waits_for_enter():
    start, deal = dealt("HT")
    narrator = narrator_after(
        replace(start, table="tutorial"), deal, notices.Lesson("plain.over", waits=True)
    )
    assert not {"pos", "Døske-kort"} & set(" ".join(narrator.lines).split())
    assert narrator.lines[-1] == "Press Enter to go on."
    assert Interpreter(narrator, is_typed=True).read("", is_early=False) == [commands.Proceed()]


def test_the_tutorial_begins_with_its_welcome_and_tells_the_hand_before_the_first_bid():
    start, deal = dealt("HA")
    lessons = notices.Lesson("learn.trick.intro.1"), notices.Lesson("learn.trick.bid", asks_for_bid=True)
    lines = [line for line in narrator_after(replace(start, table="tutorial"), deal, *lessons).lines if line]
    assert lines[0].startswith("Welcome!")
    assert lines[-2] == "Your hand: hearts ace."


def test_a_bid_that_is_only_held_is_not_called_locked_and_an_earlier_one_is_explained():
    narrator = narrator_after(*dealt("H2"), notices.MoveHeld())
    assert narrator.tell(notices.Answered(0, "you")) == []
    assert narrator.tell(notices.Answered(1, "you"))[0].startswith("The table already had a bid of 1")
