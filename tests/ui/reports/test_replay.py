import io

import pytest

from p2p_selbu.bots import coach
from p2p_selbu.game import engine
from p2p_selbu.game.events import Bids, Charged, Out, Play, Seated
from p2p_selbu.ui.reports import replay
from p2p_selbu.ui.texts import Texts
from tests.game.changing import changing_game, friend, retold
from tests.game.playing import play_game
from tests.game.scripted import Story, cards

EN = Texts("en")


@pytest.fixture
def events():
    story = Story(2, max_cards=2, trump="none", rounds="down-up")
    story.bid((1, 0))
    for card in cards("C2 CA H3 HT"):
        story.happen(*engine.play(story.game, story.game.round.turn, card))
    story.score()
    story.happen(Out(1, "left"))
    story.finish()
    return story.events


@pytest.fixture
def shown(capsys, monkeypatch):
    """Runs a replay with a coach that finds just the given mistakes."""

    def shown(events, *, mistakes=(), typed=None, texts=EN, reader=None):
        monkeypatch.setattr(coach, "review", lambda events, progress: mistakes)
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        replay.run(events, texts, step=typed is not None, reader=reader)
        return capsys.readouterr().out

    return shown


def test_a_round_is_told_with_all_hands_open_trick_by_trick(events, shown):
    assert shown(events).split("\n\n")[1:5] == [
        "ROUND 1 OF 4: 2 cards each, and Kari deals.\n"
        "No trump.\n"
        "  Ola   bids 0  ♣2 ♥10\n"
        "  Kari  bids 1  ♣A ♥3\n"
        "Underbid: 1 bid, 2 tricks to take.",
        "Trick 1 goes to Kari.\n"
        "  Ola   ♣2     0/0  (♥10)\n"
        "  Kari  ♣A     1/1  (♥3)\n"
        "Metthet! All, or all but one, have their bid and want no more tricks.",
        "Trick 2 goes to Ola.\n  Kari  ♥3     1/1\n  Ola   ♥10    0/1\nRyk! Ola is bust.",
        "Score after round 1:\n"
        "  Kari  1/1  +11  11\n"
        "  Ola   0/1   +0   0\n"
        "Stå! Kari made the bid.\n"
        "Ola has left the game.",
    ]


def test_the_replay_ends_with_the_score_sheet_and_the_result(events, shown):
    text = shown(events)
    assert text.index("Ola has left") < text.index("Round  Cards") < text.index("has no winner")


def test_a_costly_move_is_marked_where_it_happens_and_listed_at_the_end(events, shown):
    bid, card = (next(i for i, e in enumerate(events) if isinstance(e, kind)) for kind in (Bids, Play))
    mistakes = [coach.Mistake(bid, 1, 1, 0, 1, 9.0), coach.Mistake(card, 1, 1, *cards("C2 HT"), 2.5)]
    _, bids, first_trick, *later = shown(events, mistakes=mistakes).split("\n\n")
    assert "?? Ola bid 0; 1 was better by about 9.0 points." in bids
    assert "  Ola   ♣2 ??  0/0" in first_trick
    assert "?? Ola played ♣2; ♥10 was better by about 2.5 points." in first_trick
    assert "??" not in "".join(later)
    assert "Round 1: Ola played ♣2" in "".join(later)


@pytest.mark.parametrize(("typed", "tricks"), [("q\n", 0), ("\n Q \r\n", 1), ("\nwhat?\nquit\n", 2)])
def test_enter_goes_on_and_q_quits(events, shown, typed, tricks):
    text = shown(events, typed=typed)
    assert text.count("goes to") == tricks
    assert "Score after" not in text


def test_the_readers_own_costliest_moves_come_first_with_the_better_move_and_its_reason(events, shown):
    bid, card = (next(i for i, e in enumerate(events) if isinstance(e, kind)) for kind in (Bids, Play))
    mistakes = [
        coach.Mistake(bid, 1, 0, 1, 2, 20.0),
        coach.Mistake(bid, 1, 1, 0, 1, 2.0),
        coach.Mistake(card, 1, 1, *cards("C2 HT"), 2.5, coach.Reason("hint.strongest", (("count", 1),))),
    ]
    assert shown(events, mistakes=mistakes, reader="ola").split("\n\n")[1].splitlines() == [
        "Your costliest moves, judged by what you could see:",
        "Round 1: You played ♣2; ♥10 was better by about 2.5 points. Why ♥10:",
        "You hold no stronger card, and you need 1 more.",
        "Round 1: You bid 0; 1 was better by about 2.0 points.",
    ]
    assert "Your costliest" not in shown(events, mistakes=mistakes, reader="Per")


def test_r_shows_the_rest_of_the_round_and_stops_at_the_next(shown):
    text = shown(play_game(0, 2, max_cards=2), typed="r\nq\n")
    assert (text.count("Score after"), text.count("ROUND")) == (1, 2)


@pytest.mark.parametrize("typed", ["a\nq\n", ""])
def test_a_or_the_end_of_input_shows_everything(shown, typed):
    assert "The margin is" in shown(play_game(0, 2, max_cards=2), typed=typed)


@pytest.mark.parametrize("language", ["en", "nb"])
def test_a_large_table_with_every_twist_fits_the_screen(shown, language):
    texts = Texts(language)
    text = shown(play_game(1, 10, trump="setesdal", opp_ned=True), texts=texts)
    assert text.count(texts("describe.out.knockout", name="")) == 5
    assert "Opp/ned:" in text
    assert max(map(len, text.splitlines())) < 80


def test_a_game_that_ended_before_its_first_score_replays(shown):
    assert "Ola has left the game." in shown(play_game(0, 2, outs={1: [Out(1, "left")]}))


def test_the_real_coachs_mistakes_are_all_marked(capsys):
    events = play_game(3, 3, max_cards=2)
    replay.run(events, EN, step=False)
    assert capsys.readouterr().out.count("\n?? ") == len(mistakes := coach.review(events)) > 0
    assert all(mistake.reason for mistake in mistakes)


def test_a_move_bears_the_name_of_whoever_held_the_seat_then(shown):
    events = retold(play_game(0, 2, max_cards=1, outs={2: lambda game: [friend(game, 0, "Liv")]}))
    index = next(place for place, event in enumerate(events) if isinstance(event, Bids))
    text = shown(events, mistakes=[coach.Mistake(index, 1, 0, 1, 0, 5.0)])
    before, after = text.split("Liv takes over Kari's seat from round 2")
    assert "Players: Kari, Ola" in before and "Liv" not in before
    assert "Kari" not in after.split("The costliest")[0] and "Round 1: Kari" in after
    assert not coach.made_by("Liv", [coach.Mistake(index, 1, 0, 1, 0, 5.0)], events)


def test_every_change_of_roster_and_every_charge_is_told(shown):
    events = retold(changing_game(2, 4, max_cards=6))
    text = shown(events)
    charges = sum(isinstance(event, Charged) for event in events)
    assert text.count("and so scores a miss") == text.count("  counts as a miss") == charges > 0
    assert all(f"from round {event.round}" in text for event in events if isinstance(event, Seated))
