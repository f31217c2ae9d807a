"""One view of each state that the page can be in."""

import json
from dataclasses import replace
from fractions import Fraction

from p2p_selbu.client import notices
from p2p_selbu.game.events import Bids, Call, Committed, Deal, Play, Score, Trick
from p2p_selbu.game.settlement import Payment
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.web import sheets
from p2p_selbu.ui.web.view import encode
from tests.ui.tui.stories import AWKWARD_NAMES, NAMES, cards, deal, lobby, start, until, whole_game
from tests.ui.web.phone import Phone

THIRTEEN = "C2 C7 CJ CK D3 D9 DQ H4 HT HA S5 S8 SK"


def states(language):
    """Map a name for each state to its view."""
    found, texts = {}, Texts(language)

    def phone(*told, **more):
        return Phone(*told, language=language, **more)

    def note(name, shown, *taps):
        found[name] = shown.tap(*map(texts, taps)).view
        return shown

    def game(seats, **rules):
        return whole_game(replace(start(seats, **rules), protocol=3), seed=3)

    def is_asked(view, cards, laid):
        round_ = view.game.round
        return view.ask and view.ask.what == "card" and round_.cards == cards and len(round_.trick) >= laid

    found["welcome"] = json.loads(encode(sheets.welcome(sheets.texts_for(language), "Ola")))
    note("arriving", phone())
    note("lobby", phone(lobby(NAMES[:4], you=2, hints=True, trump="setesdal")))
    note("lobby-host", phone(lobby(AWKWARD_NAMES, you=0)))
    four = game(4, hints=True)
    code = notices.TableCode(cards("C2 HT SA DQ H4"))
    note("shuffling", phone(four[0], code, notices.Fingerprint("7F3K-92QD"), notices.Shuffling(1, 1, 4)))
    dealt = until(four, lambda view, event: isinstance(event, Deal) and event.cards == 5)
    bidding = note("bid", phone(*dealt, Committed(2)).ask())
    bids = next(each for each in four[len(dealt) :] if isinstance(each, Bids))
    bidding.answer(bids.bids[0]).tell(Committed(0), Committed(1), Committed(3), bids)
    while bidding.view["table"].get("shout") != "ÉN, TO, TRE!":
        bidding.step()
    note("count", bidding)
    note("bids", bidding.settle())
    turn = until(
        four, lambda view, _: (is_asked(view, 7, 2) and len(view.ask.legal) > 1) or is_asked(view, 8, 2)
    )
    note("turn", phone(*turn).ask())
    hinted = phone(*turn).ask()
    note("hint", hinted.tell(notices.Hint(hinted.visit.state.ask.legal[0], 0.62)))
    note(
        "trick", phone(*until(four, lambda view, event: event == Call("ryk", 1) and len(view.game.sheet) > 5))
    )
    note(
        "score",
        phone(
            *until(four, lambda view, event: isinstance(event, Score) and event.round > 6 and event.made(0))
        ),
    )
    knocks = notices.Knocks((notices.Knock("Per", ("Kari", "Ola")),))
    note("alerts", phone(*turn, knocks, notices.Waiting((1,))).ask())
    note("knock", phone(*turn, knocks), "phone.answer")
    note("vote", phone(*turn, notices.Waiting((1,))), "phone.vote")
    note("finish", phone(*turn, notices.Finishing(("Ola",), ("Kari",))), "phone.answer")
    note("offer", phone(replace(four[0], seat=None), notices.SeatOffer("Ola", True)))
    talk = notices.Chat("Ola", "Who has the ace? <b>Not me</b> ♥")
    note("toast", phone(*turn, talk, notices.AutoChanged(True)))
    for name, key in (
        ("chat", "tui.title.talk"),
        ("scores", "tui.title.standings"),
        ("last", "draw.last-trick"),
    ):
        note(name, phone(*turn, talk).ask(), key)
    menu = note("menu", phone(*turn, code, notices.Fingerprint("7F3K-92QD")), "tui.menu.title")
    note("code", menu, "draw.code")
    note("help", menu, "phone.close", "tui.menu.title", "tui.title.help")
    note("leave", menu, "phone.close", "tui.menu.title", "finish.tui.or-go")
    note("sure", menu, "tui.leave.retire")
    forehead = game(5, seat=2, forehead=True, bidding="in-turn", max_cards=2)
    note(
        "forehead", phone(*until(forehead, lambda view, _: view.ask and len(view.game.round.heard) > 1)).ask()
    )
    for seats in 2, 3, 6, 7:
        is_taken = lambda view, event: isinstance(event, Trick) and view.game.round.cards == 4  # noqa: E731
        note(f"seats-{seats}", phone(*until(game(seats, max_cards=4), is_taken)))
    # More than a deck holds: the most seats and the most cards at once.
    crowd = [
        start(10, names=("Kari", *AWKWARD_NAMES[1:5], *NAMES[5:])),
        replace(deal(THIRTEEN, seats=10, trump="S7 H2"), dealer=0),
    ]
    note("most-bid", phone(*crowd, Committed(3), Committed(8)).ask())
    laid = [Play(seat, card) for seat, card in enumerate(cards("D2 D4 DT DK S2 HQ DJ C9 DA"), 1)]
    last = note("most-turn", phone(*crowd, Bids((3, 0, 1, 10, 2, 0, 1, 1, 0, 2), "over"), *laid).ask())
    note("most-played", last.answer(*cards("DQ")).tell(Play(0, *cards("DQ"))))
    ten = game(10, names=AWKWARD_NAMES, max_cards=3)
    note("most-scores", phone(*ten[:-20]), "tui.title.standings")
    points = ("Ola", Fraction(12)), ("Kari", Fraction(-12))
    evening = notices.Evening(2, points, (Payment("Kari", "Ola", 1200),))
    note(
        "end",
        phone(*four[:-1], evening, four[-1], notices.RematchAnswers(("Ola",), ("Bjørn",), ()), rematches=1),
    )
    return found
