import json
from dataclasses import replace
from fractions import Fraction

import pytest
from msgspec import structs
from trio.testing import wait_all_tasks_blocked

from p2p_selbu.client import commands, notices
from p2p_selbu.errors import Problem
from p2p_selbu.game import events
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.settlement import Payment
from p2p_selbu.game.view import Ask
from p2p_selbu.ui.jsonl import reader, writer
from p2p_selbu.ui.jsonl import screen as json_lines
from p2p_selbu.ui.options.house_rules import rule_values
from p2p_selbu.ui.texts import Texts
from tests.ui.scripted import cards, lobby

HT = BY_CODE["HT"]
RESULT = events.Result((120, 131, 98), (1,), (11, 0, 33), 44, True)
USUAL_RULES = {
    "rounds": None, "max_cards": 10, "trump": "one", "scoring": "standard", "made": None, "missed": None,
    "opp_ned": False, "vri_points": 0, "no_knockout": False, "hints": False, "turn_seconds": None,
    "bidding": "together", "mover": "highest", "forehead": False, "middle": "twice", "lead": "first",
    "dealer": "left", "stake": None, "vri_off": False,
}  # fmt: skip


@pytest.mark.parametrize(
    ("notice", "promised"),
    [
        (notices.Listening("127.0.0.1:7580"), {"event": "listening", "address": "127.0.0.1:7580"}),
        (lobby(("Kari", "Bjørn")), {"event": "lobby", "players": ["Kari", "Bjørn"], "rules": USUAL_RULES}),
        (
            events.Start("ab12", ("A", "B"), HouseRules(knockout=False, missed=(-5,)), 1, (None, None)),
            {"event": "start", "table": "ab12", "players": ["A", "B"], "seat": None,
             "rules": USUAL_RULES | {"no_knockout": True, "missed": [-5]}},
        ),
        (
            events.Deal(3, 2, 1, (0, 1), cards("C2 SA"), cards("D9 HT")),
            {"event": "deal", "round": 3, "cards": 2, "dealer": 1, "seats": [0, 1], "trump": ["C2", "SA"],
             "hand": ["D9", "HT"]},
        ),
        (events.Deal(1, 1, 0, (0, 1), ()), {"event": "deal", "trump": [], "hand": None}),
        (
            events.Deal(1, 1, 0, (0, 1), (), (), cards("SK"), (None, HT)),
            {"event": "deal", "trump": [], "shown": ["SK"], "hand": [], "foreheads": [None, "HT"]},
        ),
        (structs.replace(lobby(), protocol=1, old_release=("Ola",)), {"protocol": 1, "old_release": ["Ola"]}),
        (events.Start("ab", ("A", "B"), HouseRules(), 1, (None, None), protocol=2), {"protocol": 2}),
        (events.Bid(1, 2), {"event": "bid", "seat": 1, "bid": 2}),
        (Ask("adjust", (0, 2)), {"event": "ask", "what": "adjust", "legal": [0, 2]}),
        (Ask("card", (HT,)), {"event": "ask", "what": "card", "legal": ["HT"]}),
        (events.Committed(2), {"event": "committed", "seat": 2}),
        (events.Bids((1, None, 0), "under"), {"event": "bids", "bids": [1, None, 0], "balance": "under"}),
        (events.Adjusted(1, 2), {"event": "adjusted", "seat": 1, "bid": 2}),
        (events.Play(0, HT), {"event": "play", "seat": 0, "card": "HT"}),
        (events.Trick(1), {"event": "trick", "winner": 1}),
        (events.Call("flat-out"), {"event": "call", "term": "flat-out", "seat": None}),
        (
            events.Score(2, (1, None), (1, None), (11, None), (21, 10)),
            {"event": "score", "round": 2, "tricks": [1, None], "points": [11, None], "totals": [21, 10]},
        ),
        (notices.Waiting(()), {"event": "waiting", "seats": []}),
        (events.Out(1, "left"), {"event": "out", "seat": 1, "why": "left"}),
        (events.Out(1, "cheated", "revoke"), {"why": "cheated", "offence": "revoke"}),
        (notices.Chat("Åse", "[b]hei"), {"event": "chat", "name": "Åse", "text": "[b]hei"}),
        (notices.Refused(Problem("plain.over")), {"event": "error", "message": "The game is over."}),
        (notices.Hint(HT, 0.25), {"event": "hint", "move": "HT", "chance": 0.25}),
        (notices.TableCode(cards("SA H2")), {"event": "code", "cards": ["SA", "H2"], "reliable": True}),
        (notices.BotPlaying((1,)), {"event": "bot_playing", "seats": [1]}),
        (notices.Voted(0, (2,)), {"event": "vote", "seat": 0, "without": [2]}),
        (notices.Voted(0, (2,), stand_in=True), {"stand_in": True}),
        (events.Start("ab", ("A", "B"), HouseRules(), 1, (None, None), hand_sizes=(2, 1)),
         {"hand_sizes": [2, 1]}),
        (
            events.Seated(2, "Ola", "normal", 31, 6, "stand-in", 0),
            {"event": "seated", "seat": 2, "name": "Ola", "bot": "normal", "total": 31, "round": 6,
             "how": "stand-in", "owner": 0},
        ),
        (events.Charged(0, 2), {"event": "charged", "seat": 0, "bot": 2}),
        (notices.Going("friend", "Per"), {"event": "going", "how": "friend", "friend": "Per"}),
        (notices.SeatHeld(1, True), {"event": "held", "seat": 1, "asked_for": True}),
        (
            notices.Evening(1, (("Ola", Fraction(11, 2)),), (Payment("Kari", "Ola", 550),)),
            {"event": "evening", "games": 1, "points": {"Ola": 5.5},
             "payments": [{"from": "Kari", "to": "Ola", "amount": 5.5}]},
        ),
        (notices.Answered(1, "clock"), {"event": "timeout", "move": 1}),
        (
            notices.End(RESULT, "ff", "a.selbu"),
            {"event": "end", "totals": [120, 131, 98], "winners": [1], "differences": [11, 0, 33],
             "margin": 44, "complete": True, "hash": "ff", "record": "a.selbu"},
        ),
    ],
)  # fmt: skip
def test_each_event_has_the_fields_of_the_contract(notice, promised):
    event = json.loads(writer.line(writer.of_notice(notice, Texts("en"))))
    assert {field: event[field] for field in promised} == promised


@pytest.mark.parametrize(
    "notice", [notices.Shuffling(1, 1, 3), notices.CatchingUp(True), notices.Answered(1, "bot"), RESULT]
)
def test_what_only_serves_the_eye_is_left_out(notice):
    assert writer.of_notice(notice, Texts("en")) is None


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ('{"bid": 2}', commands.Answer(2)),
        ('{"bid": 0, "why": ["unknown fields are ignored"]}', commands.Answer(0)),
        ('{"card": "HT"}', commands.Answer(HT)),
        (' {"card": " h 10 "} ', commands.Answer(HT)),
        ('{"start": true}', commands.Begin()),
        ('{"drop": 3}', commands.Drop(3)),
        ('{"sjobaep": 3}', commands.NameSjobaep(3)),
        ('{"auto": false}', commands.Auto(False)),
        ('{"chat": "blåbær"}', commands.Say("blåbær")),
        ('{"leave": true}', commands.LeaveTable()),
        ('{"hint": true}', commands.WantHint()),
        ('{"add_bot": true}', commands.AddBot(None)),
        ('{"add_bot": "strong"}', commands.AddBot("strong")),
        ('{"remove": 1}', commands.Remove(1)),
        ('{"admit": "Per"}', commands.Admit("Per")),
        ('{"refuse": "Per"}', commands.Admit("Per", yes=False)),
        ('{"retire": true}', commands.Retire()),
        ('{"retire": false}', commands.TakeSeat()),
        ('{"hand_over": true}', commands.HandOver()),
        ('{"hand_over": "Per"}', commands.HandOver("Per")),
        ('{"stand_in": 3}', commands.Drop(3, stand_in=True)),
        ('{"take_seat": true}', commands.TakeSeat()),
    ],
)
def test_each_line_gives_its_command(line, command):
    assert reader.read(line, HouseRules()) == command


def test_the_rules_of_an_event_can_be_sent_back():
    rules = HouseRules(rounds="down-up", made=(10, 15), opp_ned=True, knockout=False, turn_seconds=9)
    line = json.dumps({"rules": rule_values(rules)})
    assert reader.read(line, HouseRules(missed=(-1,))) == commands.SetRules(rules)


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ('{"bid": true}', "json.not-whole"),
        ('{"bid": 1.5}', "json.not-whole"),
        ('{"bid": 1.0}', "json.not-whole"),
        ('{"bid": "1"}', "json.not-whole"),
        ('{"bid": NaN}', "json.not-whole"),
        ('{"drop": null}', "json.not-whole"),
        ('{"card": "H1"}', "json.not-a-card"),
        ('{"card": ["HT"]}', "json.not-a-card"),
        ('{"leave": false}', "json.not-true"),
        ('{"start": 1}', "json.not-true"),
        ('{"auto": "false"}', "json.not-a-switch"),
        ('{"admit": true}', "json.not-a-name"),
        ('{"retire": 1}', "json.not-a-switch"),
        ('{"hand_over": 1}', "json.not-a-holder"),
        ('{"hand_over": " "}', "json.not-a-holder"),
        ('{"stand_in": "Ola"}', "json.not-whole"),
        ('{"chat": 5}', "json.not-text"),
        ('{"add_bot": []}', "option.not-a-choice"),
        ('{"rules": {"jokers": 2}}', "json.not-rules"),
        ('{"rules": {"max_cards": 14}}', "rules.out-of-range"),
        ('{"rules": {"max_cards": null}}', "json.not-whole"),
        ('{"rules": {"made": []}}', "rules.list-length"),
        ('{"bid": 1, "card": "HT"}', "json.several-commands"),
        ('{"bid": 1, "bid": 2}', "json.repeated-key"),
        ("{}", "json.no-command"),
        ("2", "json.not-an-object"),
        ("HT", "json.unreadable"),
        ('{"chat": "bl\udce5"}', "json.not-utf8"),
        ("[" * 15_000, "json.too-large"),
        ('{"bid": ' + "9" * 5000 + "}", "json.too-large"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_wrong_line_is_refused_with_its_reason(line, key):
    with pytest.raises(Problem) as caught:
        reader.read(line, HouseRules())
    assert caught.value.key == key
    assert Texts("nb").problem(caught.value)


def test_listening_comes_first_though_a_status_and_a_bad_line_were_earlier(perform):
    async def script(stage):
        stage.emit(notices.Status("plain.over"))
        stage.type("nonsense")
        await wait_all_tasks_blocked()
        stage.emit(notices.Listening("127.0.0.1:1"))
        await stage.sees("error")

    assert [event["event"] for event in perform(json_lines, script).events] == ["listening", "error"]


def test_lines_are_handed_on_at_once_and_in_order_until_input_ends(perform):
    async def script(stage):
        stage.emit(lobby(max_cards=3))
        stage.type(b'\xef\xbb\xbf{"bid": 1}\r\n\r\n{"bid": true}\n{"rules": {"hints": true}}')
        stage.keyboard.close()
        assert await stage.command() == commands.Answer(1)
        assert await stage.command() == commands.SetRules(HouseRules(max_cards=3, hints=True))
        assert await stage.command() == commands.InputEnded()

    assert [event["event"] for event in perform(json_lines, script).events] == ["lobby", "error"]


def test_each_rules_line_builds_on_the_one_before(perform):
    async def script(stage):
        stage.emit(lobby())
        stage.type('{"rules": {"max_cards": 1}}\n{"rules": {"hints": true}}')
        await stage.command()
        assert await stage.command() == commands.SetRules(HouseRules(max_cards=1, hints=True))

    perform(json_lines, script)


def test_a_rules_line_builds_past_an_unreadable_line_but_not_on_rules_that_were_refused(perform):
    async def script(stage):
        stage.emit(lobby())
        stage.type('{"rules": {"max_cards": 1}}\nnonsense\n{"rules": {"hints": true}}')
        await stage.command()
        assert await stage.command() == commands.SetRules(HouseRules(max_cards=1, hints=True))
        stage.emit(lobby(max_cards=1), notices.Refused(Problem("lobby.old-release", names=["Ola"])))
        stage.type('{"rules": {"max_cards": 2}}')
        assert await stage.command() == commands.SetRules(HouseRules(max_cards=2))

    perform(json_lines, script)


def test_each_knock_of_another_is_told_once_and_the_list_at_each_change(perform):
    ours, per = notices.Knock("Åse", ("Kari",), is_ours=True), notices.Knock("Per", ("Kari",))

    async def script(stage):
        for knocks in (ours,), (ours, per), (ours, structs.replace(per, waiting_for=())), (), (per,):
            stage.emit(notices.Knocks(knocks))

    told = perform(json_lines, script).events
    assert [event.get("name") for event in told] == [None, "Per", None, None, None, "Per", None]
    assert told[1] == {"event": "knock", "name": "Per"}
    assert told[0]["open"] == [
        {"name": "Åse", "waiting_for": ["Kari"], "answer": None, "yours": True, "room": True}
    ]


def test_a_knock_is_told_again_to_one_who_gets_a_seat_and_so_a_say(perform):
    watching = events.Start("ab12", ("Kari", "Ola"), HouseRules(), None, (None, None))
    seated = replace(watching, players=("Kari", "Eva"), seat=1)

    async def script(stage):
        stage.emit(watching, notices.Knocks((notices.Knock("Per", ("Ola",)),)), seated)
        stage.emit(*(notices.Knocks((notices.Knock("Per", names),)) for names in [("Kari", "Eva"), ("Eva",)]))

    told = [event["event"] for event in perform(json_lines, script).events]
    assert told == ["start", "knock", "knocks", "start", "knock", "knocks", "knocks"]


def test_output_is_utf8_on_any_console_and_end_is_its_last_line(perform):
    async def script(stage):
        stage.emit(notices.Chat("Bjørn", "♥"), notices.End(RESULT, "ff", "bad\udcff"), notices.Waiting((1,)))

    stage = perform(json_lines, script, encoding="cp1252")
    assert stage.shown.startswith('{"event": "chat", "name": "Bjørn", "text": "♥"}\n'.encode())
    assert stage.events[-1]["record"] == "bad\udcff"


def test_a_failure_comes_out_bare_after_the_lines_before_it(perform):
    async def script(stage):
        stage.emit(Ask("bid", (0, 1)))
        raise Problem("move.not-your-turn")

    with pytest.raises(Problem):
        perform(json_lines, script)
    assert perform.stage.events == [{"event": "ask", "what": "bid", "legal": [0, 1]}]
