import re
from dataclasses import replace

import pytest
from msgspec import structs

from p2p_selbu.client import commands, notices
from p2p_selbu.client.commands import Answer, Away
from p2p_selbu.errors import CommandRefused, GameAborted
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.evening import GameName
from p2p_selbu.game.events import Bids, Committed, Deal, Play, Trick
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.ui.plain import sentences
from p2p_selbu.ui.texts import card_label, catalogue
from p2p_selbu.ui.web.sheets import texts_for
from tests.ui.tui.stories import NAMES, as_told_live, changing_game, deal, lobby, start, until, whole_game
from tests.ui.web.phone import Phone, parts

OPENING = replace(start(3), protocol=3), deal("C4 HT HA", seats=3)
BIDS = Bids((1, 0, 1), "under")
C4, HT, H2 = BY_CODE["C4"], BY_CODE["HT"], BY_CODE["H2"]
PROPOSAL = notices.Finishing(("Ola",), ("Kari", "Bjørn"))
SPELLINGS = {
    spelling: code
    for code, card in BY_CODE.items()
    for spelling in (code, card_label(card), sentences.move(card, texts_for("en")))
}
KNOCK = notices.Knocks((notices.Knock("Per", ("Kari", "Ola")),))


def leading():
    return Phone(*OPENING, BIDS).ask()


def choosable(phone):
    return [each["value"] for each in parts(phone.view) if "value" in each and "confirm" in each]


def cards_in(sent):
    """The codes of all cards that these bytes name: by code, by symbol, or in English."""
    found = re.findall(r"\b[CDHS][2-9TJQKA]\b|[♣♦♥♠]\w+|the \w+ of \w+", sent.decode())
    return {SPELLINGS[each] for each in found if each in SPELLINGS}


@pytest.mark.parametrize(
    "rules", [{}, {"forehead": True}, {"forehead": True, "bidding": "hook", "trump": "setesdal"}]
)
def test_no_view_of_a_whole_game_names_a_card_that_the_seat_may_not_know(rules):
    phone, known, seen, hidden = Phone(), set(), set(), 0
    events = whole_game(start(4, seat=1, max_cards=2, **rules))
    for at, event in enumerate(events):
        if isinstance(event, Deal):
            last = {each.card for each in events[:at] if isinstance(each, Play)}
            known = {card.code for card in (*event.hand, *filter(None, event.foreheads), *last)}
        elif isinstance(event, Play):
            hidden += event.seat == 1 and event.card.code not in known
            known.add(event.card.code)
        phone.tell(event).settle()
        if phone.visit.state.view.ask:
            phone.ask()
        for dialog in "last", "scores", "chat", "menu", "":
            phone.choose(f"Open(dialog='{dialog}')")
            named = cards_in(phone.bytes)
            assert named <= known
            seen |= named
    assert seen >= {each.card.code for each in events if isinstance(each, Play)}
    assert bool(hidden) == bool(rules)  # our own card, on the forehead


def test_the_views_are_the_same_whatever_the_others_have_bid_until_the_count_is_over():
    def views(bids):
        phone, shown = Phone(*OPENING).ask().answer(1), []
        phone.tell(Committed(0), Committed(1), Committed(2), Bids(bids, "under"))
        while not shown or shown[-1]["table"].get("shout") != "ÉN, TO, TRE!":
            shown.append(phone.view | {"question": 0})
            phone.step()
        return shown, [each["chip"]["text"] for each in phone.view["table"]["seats"]]

    (before, after), (other_before, other_after) = views((1, 0, 1)), views((1, 1, 0))
    assert before == other_before
    assert [each["chip"]["text"] for each in before[-1]["table"]["seats"]] == ["1", "", ""]
    assert (after, other_after) == (["1", "0", "1"], ["1", "1", "0"])


def test_only_cards_that_follow_suit_can_be_chosen():
    phone = Phone(OPENING[0], replace(OPENING[1], dealer=1), BIDS, Play(2, H2)).ask()
    assert choosable(phone) == ["HT", "HA"]
    assert not phone.choose("move:C4")
    assert phone.choose("move:HT")
    assert phone.commands == [Answer(HT)]


def test_a_double_tap_plays_once():
    phone = leading()
    question = phone.view["question"]
    assert [phone.choose("move:HT", question) for _ in range(2)] == [True, False]
    assert phone.commands == [Answer(HT)]
    assert choosable(phone) == []


def test_an_answer_to_an_old_question_is_refused_though_the_card_is_legal_again():
    phone = leading()
    old = phone.view["question"]
    plays = Play(0, HT), Play(1, H2), Play(2, BY_CODE["H3"])
    phone.answer(HT).tell(*plays, Trick(0)).ask()
    assert "C4" in choosable(phone)
    assert not phone.choose("move:C4", old)
    assert phone.commands == []


def test_a_question_cannot_be_answered_before_it_is_on_view():
    phone = Phone(*OPENING)
    phone.tell(BIDS, leading().visit.state.ask)
    assert choosable(phone) == []
    assert not phone.choose("move:HT")


def test_a_tap_from_before_a_restart_answers_nothing():
    assert not leading().choose("move:HT", leading().view["question"])


def test_a_refused_move_says_why_and_can_be_made_again():
    phone = leading()
    phone.choose("move:HT")
    phone.tell(notices.Refused(CommandRefused("move.not-your-turn")))
    assert phone.view["toast"]["text"] == "It is not your turn."
    assert phone.choose("move:C4")
    assert phone.step()
    assert "toast" not in phone.view


@pytest.mark.parametrize(
    "choice", ["Begin()", "LeaveTable()", "Auto(on=True)", "say", "move:", "", "Open(dialog='bots')"]
)
def test_what_the_view_does_not_offer_does_nothing(choice):
    phone = leading()
    assert not phone.choose(choice)
    assert phone.sent == []


def test_a_phone_that_comes_back_is_shown_the_present_at_once():
    phone = Phone(*OPENING).ask().answer(1)
    phone.screen.disconnect(phone.now)
    phone.tell(Committed(0))
    assert phone.settle().view["table"]["seats"][0]["chip"]["text"] == "1"
    phone.tell(Committed(1), Committed(2), BIDS, leading().visit.state.ask).settle()
    assert choosable(phone) == ["C4", "HT", "HA"]
    assert phone.sent == [Away(True), Away(False)]


@pytest.mark.parametrize(("owner", "is_at_once"), [(None, True), (0, False)])
def test_a_persons_card_is_shown_at_once_and_a_bots_after_a_pause(owner, is_at_once):
    phone = Phone(start(3, owners=(None, owner, None)), OPENING[1], BIDS, Play(0, HT)).tell(Play(1, H2))
    assert ("H2" in cards_in(phone.bytes)) == is_at_once


def test_the_turn_clock_counts_down_by_the_second():
    phone = Phone(start(3, turn_seconds=10), OPENING[1]).ask()
    flags = [phone.view["table"]["seats"][0]["flag"]["text"] for _ in range(3) if phone.step()]
    assert flags == ["10 s left", "9 s left", "8 s left"]


@pytest.mark.parametrize(
    ("told", "taps", "command"),
    [
        ([KNOCK], ["Answer…", "Yes, let Per in"], commands.Admit("Per")),
        ([KNOCK], ["Answer…", "No, refuse Per"], commands.Admit("Per", False)),
        ([notices.Waiting((1,))], ["Vote…", "Go on without Ola"], commands.Drop(1)),
        ([notices.Waiting((1, 2))], ["Vote…", "Go on without Ola", "Go on without Ola"], commands.Drop(1)),
        ([], ["Menu", "Let a bot play for me", "Let a bot play for me"], commands.Auto(True)),
        ([notices.AutoChanged(True)], ["Take over"], commands.Auto(False)),
        ([], ["Menu", "Name a sjøbæp…", "Bjørn"], commands.NameSjobaep(2)),
        ([], ["Menu", "on"], commands.PlayForced(True)),
        (
            [],
            ["Menu", "Finish early, leave or hand over…", *["Retire after this round"] * 2],
            commands.Retire(),
        ),
        (
            [KNOCK],
            ["Menu", "Finish early, leave or hand over…", *["Hand over to Per"] * 2],
            commands.HandOver("Per"),
        ),
        ([], ["Menu", "Finish early, leave or hand over…", *["Leave for good"] * 2], commands.LeaveTable()),
        (
            [],
            ["Menu", "Finish early, leave or hand over…", "Propose that this round is the last"],
            commands.Finish(True),
        ),
        ([PROPOSAL], ["Answer…", "Yes, this round is the last"], commands.Finish(True)),
        ([PROPOSAL], ["Answer…", "No, play on"], commands.Finish(False)),
        ([notices.Going("retire")], ["Stay after all"], commands.TakeSeat()),
    ],
)
def test_the_last_of_these_taps_gives_the_command(told, taps, command):
    phone = Phone(*OPENING, *told).tap(*taps[:-1])
    assert phone.commands == []
    assert phone.tap(taps[-1]).commands == [command]


def test_a_doubled_tap_does_not_confirm_a_warning():
    phone = Phone(*OPENING).tap("Menu", "Finish early, leave or hand over…")
    choice = phone.buttons["Leave for good"]
    assert [phone.choose(choice) for _ in range(2)] == [True, False]
    assert phone.commands == []


def test_a_vote_closes_when_the_missing_player_is_back():
    phone = Phone(*OPENING, notices.Waiting((1,))).tap("Vote…")
    choice = phone.buttons["Go on without Ola"]
    assert not phone.tell(notices.Waiting(())).choose(choice)
    assert "dialog" not in phone.view


@pytest.mark.parametrize("hints", [True, False])
def test_a_hint_is_offered_only_where_the_rules_allow_it(hints):
    assert ("Hint" in Phone(start(3, hints=hints), OPENING[1]).ask().buttons) == hints


def test_only_a_host_can_start_the_game():
    assert "Start the game" not in Phone(lobby(you=1)).buttons
    assert Phone(lobby(you=0)).tap("Start the game").commands == [commands.Begin()]


def test_a_host_removes_by_name_though_the_places_have_shifted():
    phone = Phone(lobby(NAMES[:3])).tap("Remove from the table")
    choice = phone.buttons["Bjørn"]
    phone.tell(lobby(("Kari", "Bjørn"))).choose(choice)
    assert phone.commands == [commands.HoldStart(True), commands.Remove(1), commands.HoldStart(False)]


def test_a_host_who_locks_the_phone_in_a_menu_does_not_hold_up_the_start():
    phone = Phone(lobby()).tap("Preset")
    phone.screen.disconnect(phone.now)
    assert phone.commands == [commands.HoldStart(True), commands.HoldStart(False)]


def test_the_start_is_held_again_when_the_phone_is_unlocked_with_the_menu_open():
    phone = Phone(lobby()).tap("Preset")
    phone.screen.disconnect(phone.now)
    assert "dialog" in phone.settle().view
    assert phone.commands[-1] == commands.HoldStart(True)


def test_a_menu_that_closes_by_itself_does_not_hold_up_the_start():
    phone = Phone(lobby(NAMES[:2])).tap("Remove from the table")
    assert "dialog" not in phone.tell(lobby(NAMES[:1])).view
    assert phone.commands == [commands.HoldStart(True), commands.HoldStart(False)]


def test_a_preset_keeps_the_stake():
    [_, changed, _] = Phone(lobby(stake=200)).tap("Preset", "plump").commands
    assert changed.rules == replace(PRESETS["plump"], stake=200)


def test_the_lobby_shows_the_club_and_tonights_games_and_its_host_can_leave_one_out():
    game = notices.LobbyGame(GameName(b"t" * 32, b"h" * 32), True, ("Kari", "Ola"), ("Kari", "Ola"))
    table = structs.replace(lobby(you=1), club="Torsdag", games=(game,))
    assert b"Club: Torsdag. Settled with 1 earlier game." in Phone(table).bytes
    host = Phone(structs.replace(table, you=0)).tap("Choose the evening's games", "Leave out")
    assert commands.TickGame(game.name, False) in host.commands


def test_a_guest_can_change_their_name_in_the_lobby():
    phone = Phone(lobby(you=1)).tap("Menu", "Change your name").tap("Save", text="Ole")
    assert phone.commands == [commands.Rename("Ole")]


def test_a_guest_is_told_why_their_name_has_a_number():
    told = Phone(lobby(("Nina", "Nina 2"), you=1)).view["toast"]["text"]
    assert told == "Someone here is called Nina, so you are Nina 2. You can change your name in the menu."
    assert not Phone(lobby(("Kari", "Nina 2"), you=1)).view.get("toast")


def test_a_latecomer_with_the_name_of_a_held_seat_is_asked_whether_to_take_it_over():
    phone = Phone(replace(OPENING[0], seat=None), notices.SeatOffer("Ola", True))
    yes, _no, _close = phone.buttons
    assert "Ola" in yes
    assert phone.tap("Close", "Answer…", yes).commands == [commands.TakeOver(True)]


def test_chat_is_counted_until_it_is_read_and_can_be_answered():
    phone = Phone(lobby(you=1), notices.Chat("Kari", "<b>hei</b>"))
    assert [each["badge"] for each in phone.view["tools"] if "badge" in each] == [1]
    phone.tap("Chat and news").tap("Send", text="hallo")
    assert phone.view["dialog"]["blocks"] == [{"lines": [{"lead": "Kari", "text": "<b>hei</b>"}]}]
    assert [each for each in phone.view["tools"] if "badge" in each] == []
    assert phone.commands == [commands.Say("hallo")]


@pytest.mark.parametrize(
    ("tag", "language"),
    [("nb-NO", "nb"), ("nn", "nb"), ("NO", "nb"), ("de-DE", "en"), ("", "en"), ("nod", "en")],
)
def test_the_phones_language_chooses_the_texts(tag, language):
    assert texts_for(tag).language == language


def test_a_switch_of_language_also_translates_the_news_so_far():
    phone = Phone(*OPENING, BIDS).tap("Chat and news")
    phone.screen.connect(texts_for("nb"), phone.now)
    assert phone.view["dialog"]["blocks"][0]["lines"][0]["text"].startswith("Runde 1. Undermeldt")


def test_every_text_that_stands_in_for_another_has_one_to_stand_in_for():
    keys = [key.removeprefix("phone.") for key in catalogue("phone")]
    replacing = [
        key for key in keys if key.startswith(("tui.", "roster.", "settle.", "absence.", "table.", "door."))
    ]
    assert replacing
    assert [key for key in replacing if key not in catalogue()] == []


def test_a_game_in_which_people_come_and_go_is_shown_to_its_end():
    phone = Phone(language="nb")
    for notice in as_told_live(changing_game()):
        phone.tell(notice)
        while phone.view and phone.step():
            pass
    assert phone.view["sheet"]["kind"] == "end"


def test_a_rematch_leads_to_the_next_lobby_with_the_same_preferences():
    events = whole_game(start(2, max_cards=1))
    phone = Phone(*until(events, lambda view, _: view.ask), rematches=1).tap("Menu", "on")
    phone.tell(*events[2:]).settle().sent.clear()
    phone.tap("Play again")
    assert phone.visit.phase == "rematching"
    phone.screen.rematch()
    assert phone.tell(lobby(you=1)).view["sheet"]["kind"] == "lobby"
    assert phone.commands[-1] == commands.PlayForced(True)


def test_a_page_that_loses_the_laptop_is_promised_its_seat_only_until_the_end():
    events = whole_game(start(2, max_cards=1))
    assert "seat is kept" in Phone(*events[:2]).view["offline"]
    assert "seat is kept" not in Phone(*events).view["offline"]


def test_a_seat_that_has_failed_says_why_and_offers_nothing():
    phone = leading()
    question = phone.view["question"]
    phone.screen.close(GameAborted("table.deserted"))
    assert phone.view["sheet"]["intro"] == "Every player has left the table."
    assert phone.buttons == {}
    assert not phone.choose("move:HT", question)
