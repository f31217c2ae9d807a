"""Knocks, stand-ins and the ways to go, as they are told and typed."""

from dataclasses import replace
from fractions import Fraction

import pytest
from msgspec import structs

from p2p_selbu.client import notices
from p2p_selbu.client.commands import Admit, Answer, ChooseLate, Drop, HandOver, LeaveTable, Retire, TakeSeat
from p2p_selbu.client.notices import Knock, Knocks
from p2p_selbu.game import events
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.settlement import Payment
from p2p_selbu.game.story import retold
from p2p_selbu.ui.plain import screen as plain
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.texts import Texts
from tests.ui.plain.test_slips import Player
from tests.ui.scripted import NAMES, dealt, lobby, needs_pty, new_visit, view_of

PER, ANNE = Knock("Per", NAMES), Knock("Anne Lise", NAMES)
SCORE = events.Score(1, (1, 0, 0), (0, 1, 0), (-5, -5, -2), (-5, -5, -2))
LATE = events.Seated(3, "Per", None, -5, 2, "late")
EVENING = notices.Evening(
    2, (("Ola", Fraction(11)), ("Kari", Fraction(-11))), (Payment("Kari", "Ola", 1100),)
)


def leading(protocol=2):
    start, *rest = dealt("HJ D5", bids=(1, 0, 0))
    return [replace(start, protocol=protocol), *rest]


def asked_by(*knocks, **options):
    return Player(leading(), Knocks(knocks), **options)


def told(narrator, *story):
    return [line for notice in story for line in narrator.tell(notice)]


def narrating(*story, language="en"):
    narrator = Narrator(Texts(language), new_visit())
    told(narrator, *story)
    return narrator


def test_bot_during_a_game_points_to_auto():
    player = Player(leading())
    assert player.types("bot") == [] and "type: auto" in player.told


@pytest.mark.parametrize(
    ("line", "command"),
    [("admit per", Admit("Per")), ("Let Per in!", Admit("Per")), ("let in anne", Admit("Anne Lise")),
     ("slipp  inn Anne Lise", Admit("Anne Lise")), ("slipp Per inn", Admit("Per")),
     ("ja til per", Admit("Per")), ("Yes, Per.", Admit("Per")), ("no anne lise", Admit("Anne Lise", False)),
     ("avslå Per", Admit("Per", False)), ("refuse @Per", Admit("Per", False)),
     ("hand over to a bot", HandOver()), ("overlat til boten", HandOver()),
     ("I’m back", TakeSeat()), ("bli", TakeSeat()), ("stand in for Ola", Drop(1, True)),
     ("Stand-in 2", Drop(1, True)), ("vikar for bjorn", Drop(2, True))],
)  # fmt: skip
def test_the_requests_are_read_as_people_type_them(line, command):
    assert asked_by(PER, ANNE).types(line) == [command]


@pytest.mark.parametrize(
    ("knocks", "line", "refusal"),
    [((), "admit", "Nobody is asking"), ((), "hand over to Per", "Nobody is asking"),
     ((PER, ANNE), "admit", "Per and Anne Lise"), ((PER,), "admit Ola", "only Per"),
     ((PER, ANNE), "yes", "type admit Per"), ((PER,), "no problem", "cannot read")],
)  # fmt: skip
def test_an_answer_that_fits_no_one_knock_says_why(knocks, line, refusal):
    player = asked_by(*knocks)
    assert player.types(line) == []
    assert refusal in player.told


def test_without_a_name_the_one_who_has_no_answer_is_meant():
    assert asked_by(structs.replace(PER, answer=True), ANNE).types("avvis") == [Admit("Anne Lise", False)]


def test_a_bare_yes_or_no_answers_a_knock_only_while_it_can_answer_nothing_else():
    assert asked_by(PER).types("ja") == [Admit("Per")]
    assert asked_by(PER).types("no") == [Admit("Per", False)]
    assert asked_by(PER, is_typed=False).types("yes") == []
    assert Player(leading(), Knocks((PER,)), notices.Chat("Ola", "Pizza?")).types("yes") == []
    player = asked_by(PER)
    assert player.types("j") == []  # the jack, which asks first
    assert player.types("yes") == [Answer(BY_CODE["HJ"])]
    assert player.types("yes") == []


@pytest.mark.parametrize(
    ("line", "command"),
    [("retire", Retire()), ("Trekk meg", Retire()), ("hand over", HandOver()),
     ("gi plassen til per", HandOver("Per")), ("handover Per", HandOver("Per"))],
)  # fmt: skip
def test_going_for_good_asks_first_except_from_a_pipe(line, command):
    player = asked_by(PER)
    assert [player.types(each) for each in (line, "no", line, "yes")] == [[], [], [], [command]]
    assert asked_by(PER, is_typed=False).types(line) == [command]


@pytest.mark.parametrize(
    ("answer", "done"),
    [("retire", [Retire()]), ("hand over", [HandOver()]), ("bot", [HandOver()]), ("per", [HandOver("Per")]),
     ("hand over to Per", [HandOver("Per")]), ("yes", [LeaveTable()]), ("no", []), ("", []),
     ("admit Per", [])],
)  # fmt: skip
def test_leaving_offers_the_gentler_ways_first(answer, done):
    player = asked_by(PER)
    assert player.types("leave") == []
    assert player.told.startswith("retire: ") and "hand over to Per: " in player.told
    assert player.types(answer) == done


def alone_with_bots(*more):
    start, *rest = leading()
    return Player([replace(start, owners=(None, 0, 0)), *rest], *more)


@pytest.mark.parametrize(("line", "command"), [("retire", Retire()), ("hand over to Per", HandOver("Per"))])
def test_going_for_good_asks_first_with_no_other_person_at_the_table(line, command):
    player = alone_with_bots(Knocks((PER,)))
    assert [player.types(each) for each in (line, "no", line, "yes")] == [[], [], [], [command]]


@pytest.mark.parametrize(
    ("answer", "done"),
    [("per", [HandOver("Per")]), ("hand over to Per", [HandOver("Per")]), ("yes", [LeaveTable()]),
     ("retire", []), ("bot", [])],
)  # fmt: skip
def test_leaving_a_table_of_bots_offers_only_the_one_who_knocks(answer, done):
    player = alone_with_bots(Knocks((PER,)))
    assert player.types("leave") == []
    assert player.told.startswith("hand over to Per: ") and "retire" not in player.told
    assert player.types(answer) == done


@pytest.mark.parametrize(("line", "command"), [("retire", Retire()), ("leave", LeaveTable())])
def test_one_who_is_knocked_out_is_asked_before_going_with_their_bots(line, command):
    player = alone_with_bots(SCORE, events.Out(0, "knockout"))
    assert [player.types(each) for each in (line, "yes")] == [[], [command]]


@pytest.mark.parametrize(("protocol", "is_offered"), [(1, False), (2, True)])
def test_nothing_is_offered_that_a_version_1_table_would_refuse(protocol, is_offered):
    player = Player(leading(protocol))
    assert ("stand in for Ola" in told(player.narrator, notices.Waiting((1,)))[-1]) == is_offered
    for line in "help", "leave":
        player.types(line)
        assert ("retire: " in player.told) == is_offered


def test_a_vote_that_would_end_the_game_offers_a_stand_in_which_has_its_own_warning():
    player = Player(leading(), notices.Waiting((1, 2)))
    assert player.types("drop") == []
    assert "ends your game" in player.told and "type stand in" in player.told
    assert player.types("stand in") == []
    assert player.told.startswith("You are not a majority.")
    assert player.types("yes") == [Drop(1, True), Drop(2, True)]


def test_your_vote_is_told_with_those_who_have_not_voted():
    player = Player(leading(), is_typed=False)
    told(player.narrator, notices.Waiting((2,)))
    assert told(player.narrator, notices.Voted(0, (2,)))[-1] == f"Yet to vote: {NAMES[1]}."
    assert told(player.narrator, notices.Voted(1, (2,))) == [f"{NAMES[1]} votes to go on without Bjørn."]


def test_a_stand_in_is_for_the_person_and_not_their_bot_and_a_carried_vote_does_not_lapse():
    start, *rest = leading()
    player = Player([replace(start, owners=(None, 2, None)), *rest], is_typed=False)
    assert told(player.narrator, notices.Waiting((1, 2)))[-1].endswith("stand in for Bjørn")
    assert player.types("vikar") == [Drop(2, True)]
    vote = notices.Voted(0, (1, 2), stand_in=True)
    assert told(player.narrator, vote) == ["You vote for a bot to stand in for Bjørn."]
    told(player.narrator, events.Out(1, "voted"))
    assert told(player.narrator, notices.Voted(0, ())) == []


def test_a_knock_at_a_full_table_asks_for_the_yes_that_a_handover_needs():
    (question,) = told(narrating(*leading()), Knocks((structs.replace(PER, has_room=False),)))
    assert question.endswith("theirs. Yet to answer: you, Ola and Bjørn. Type admit Per or refuse Per.")


def test_a_knock_is_followed_until_it_is_answered_by_all():
    narrator = narrating(*leading())
    question = "Per asks for a seat. Yet to answer: you, Ola and Bjørn. Type admit Per or refuse Per."
    assert told(narrator, Knocks((PER,)), Knocks((Knock("Per", ("Kari",)),)), Knocks((PER,))) == [question]
    assert question in narrator.table()
    assert question in told(narrator, SCORE, replace(leading()[1], round=2))
    answers = (Knocks((Knock("Per", waiting, True),)) for waiting in [("Ola",), ()])
    assert told(narrator, *answers) == [
        "You have said yes to Per. Yet to answer: Ola.",
        "All have said yes, so Per is dealt in from the next round.",
    ]
    assert told(narrating(*dealt("H2", seat=None)), Knocks((Knock("Per", ("Ola",), is_ours=True),))) == [
        "You have asked for a seat. Yet to answer: Ola."
    ]


def test_the_retelling_after_a_change_is_silent_but_a_rejoin_that_missed_something_is_not():
    story = [*leading(), SCORE]
    today = view_of([*story, LATE]).game
    again = [notices.CatchingUp(True), *(retold(each, today) for each in story), notices.CatchingUp(False)]
    assert told(narrating(*story), *again, LATE) == [
        "Per plays from round 2, and starts on -5 points.",
        "Seats, clockwise: 1 Kari (you), 2 Ola, 3 Bjørn, 4 Per.",
    ]
    assert told(narrating(*story), *again[:-1], LATE, again[-1])[1].startswith("Standings: ")


def test_nothing_more_is_told_of_one_who_has_gone_or_to_them():
    friend = events.Seated(1, "Per", None, -5, 2, "friend", before="Ola")
    narrator = narrating(*leading(), notices.BotPlaying((1, 2)), SCORE, friend)
    assert told(narrator, notices.BotPlaying(())) == ["Bjørn plays again."]
    assert told(narrator, notices.Goodbye("bot"), leading()[1])[-1].endswith("selbu-p2p resume")


def test_the_sheet_and_the_chart_count_a_latecomer_only_from_their_round():
    second = events.Score(2, (0, 0, 0, 1), (0, 0, 0, 1), (10, 0, 10, 11), (5, -5, 8, 6), charged=(1,))
    say = narrating(*leading(), SCORE, LATE, second).sentences
    assert [line.split(": ")[1] for line in say.chart()] == ["2, 3.", "2, 4.", "1, 1.", "2."]
    _, change, entries, _ = say.sheet()
    assert change.startswith("Per plays from round 2")
    assert "Ola bid 0 and took 0, a miss because of a bot put out" in entries


@pytest.mark.parametrize(
    ("notice", "line"),
    [
        (events.Seated(1, "Per", None, 1, 2, "friend", before="Ola"),
         "Per takes over Ola's seat from round 2, with 1 point."),
        (events.Seated(1, "Ola", "normal", 0, 2, "bot", 0),
         "Ola hands over to a bot from round 2. It runs in your program."),
        (events.Seated(1, "Ola", "normal", 0, 2, "stand-in", 2),
         "A bot stands in for Ola from round 2. It runs in Bjørn's program."),
        (events.Seated(0, "Kari", None, 12, 2, "back"),
         "You have your seat back from round 2, with 12 points."),
        (events.Seated(2, "Bjørn", "easy", 0, 2, "moved", 1),
         "The bot in Bjørn's seat runs in Ola's program from round 2."),
        (events.Charged(0, 2),
         "You ran the bot Bjørn, and so score a miss in the round that is dealt again."),
        (notices.Voted(1, (0,), stand_in=True), "Ola votes for a bot to stand in for you."),
        (notices.Going("retire"),
         "You leave after this round, which your bot finishes. Type stay to take that back."),
        (notices.Going(None), "You stay after all."),
        (notices.SeatHeld(0), "A bot holds your seat. Type back to play again from the next round."),
    ],
)  # fmt: skip
def test_each_change_is_one_line_in_both_languages(notice, line):
    assert told(narrating(*leading(), SCORE), notice) == [line]
    assert told(narrating(*leading(), SCORE, language="nb"), notice) not in ([], [line])


def test_the_evening_is_told_in_the_lobby_and_with_the_ending():
    (running,) = told(narrating(lobby()), EVENING, EVENING)
    assert "Ola +11" in running
    narrator, result = narrating(*leading()), events.Result((11, 0, 10), (0,), (0, 11, 1), 12, True)
    assert told(narrator, EVENING, result) == []
    assert {running, "Kari owes Ola 11 points."} < set(told(narrator, notices.End(result, "ab", "game")))


@pytest.mark.parametrize(("answer", "asks"), [("Seat", True), ("be om plass", True), ("se på", False)])
def test_a_game_that_has_started_asks_what_is_wanted(perform, answer, asks):
    async def script(stage):
        stage.emit(notices.GameRunning(NAMES))
        await stage.sees("Kari, Ola and Bjørn have started their game.")
        stage.type(f"yes\n{answer}")
        assert await stage.command() == ChooseLate(asks)

    assert "'yes' is neither of the two.\nType seat" in perform(plain, script).text


def test_a_latecomers_piped_move_waits_for_the_seat(perform):
    async def script(stage):
        stage.emit(*dealt("H2", seat=None))
        await stage.sees("You are watching.")
        stage.type("say hei\n1")
        await stage.command()
        stage.emit(notices.Chat("Per", "hei"))
        await stage.sees("Per says: hei")
        stage.ask(dealt("H2"))
        assert await stage.move() == 1

    perform(plain, script, is_late=True)


@needs_pty
@pytest.mark.usefixtures("with_and_without_editing")
def test_a_knock_leaves_the_open_question_and_a_half_typed_line_standing(perform):
    async def script(stage):
        stage.ask(leading())
        await stage.sees("Your card?")
        stage.type(b"ruter")
        await stage.sees("ruter")
        stage.emit(Knocks((PER,)))
        await stage.sees("Per asks for a seat.")
        await stage.sees("Your card?")
        stage.type(" 5")
        assert await stage.move() == BY_CODE["D5"]
        stage.type("retire")
        await stage.sees("Go for good")
        stage.emit(Knocks((PER, ANNE)))
        await stage.sees("Anne Lise asks for a seat.")
        await stage.sees("Go for good")
        stage.type("yes")
        assert await stage.command() == Retire()

    perform(plain, script, terminal=True)
