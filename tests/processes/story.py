"""Checks the order of events that docs/reference/json.md promises, without the game's own code."""

import re

_LETTERS = {
    "start": "S", "deal": "D", "committed": "c", "bids": "B", "adjusted": "A", "play": "p", "trick": "T",
    "call": "k", "score": "R", "out": "O", "seated": "N", "end": "E",
}  # fmt: skip
_ROUND = r"Dc+BA?(p+Tk*)+Rk*"
_ABANDONED = r"(Dc*(BA?(p+Tk*)*p*)?)?O+"
_GAME = re.compile(rf"S({_ROUND}|{_ABANDONED}|N)*k*E")


def card_order(card):
    return "CDHS".index(card[0]), "23456789TJQKA".index(card[1])


def named(events, name):
    return [event for event in events if event["event"] == name]


def last_telling(events):
    """The game's own events since the latest `start`. A sjøbæp may be called at any moment."""
    start = max(at for at, event in enumerate(events) if event["event"] == "start")
    return [
        event for event in events[start:] if event["event"] in _LETTERS and event.get("term") != "sjobaep"
    ]


def check_story(events):
    """Gives the `end` of one seat's or spectator's whole output."""
    told = last_telling(events)
    letters = "".join(_LETTERS[event["event"]] for event in told)
    assert _GAME.fullmatch(letters), letters
    assert events[-1]["event"] == "end"
    me, totals, sealed = told[0]["seat"], [0] * len(told[0]["players"]), 0
    # Of a seat that changed hands, each holder is told the hands of their own rounds.
    changes = [each["seat"] for each in named(told, "seated") if each["how"] not in ("late", "moved")]
    is_shared = me in changes or (me is None and bool(changes))
    for event in told:
        match event["event"]:
            case "deal":
                deal, committed, played, won = event, [], [], []
                assert deal["round"] == sealed + 1
                assert is_shared or (deal["hand"] is not None) == (me in deal["seats"])
            case "seated":
                assert event["round"] == sealed + 1
                assert event["how"] == "late" or event["total"] == totals[event["seat"]]
                totals[event["seat"]] = event["total"]
            case "committed":
                committed.append(event["seat"])
            case "bids":
                assert sorted(committed) == sorted(deal["seats"])
                assert {seat for seat, bid in enumerate(event["bids"]) if bid is not None} == set(committed)
            case "play":
                played.append(event)
            case "trick":
                won.append(event["winner"])
            case "score":
                sealed += 1
                assert len({play["card"] for play in played}) == deal["cards"] * len(deal["seats"])
                mine = sorted((play["card"] for play in played if play["seat"] == me), key=card_order)
                assert mine == (deal["hand"] or []) or (is_shared and (me is None or not deal["hand"]))
                assert event["tricks"] == [
                    won.count(s) if s in deal["seats"] else None for s in range(len(totals))
                ]
                totals = [
                    total + (points or 0) for total, points in zip(totals, event["points"], strict=True)
                ]
                assert (event["round"], event["totals"]) == (sealed, totals)
    assert told[-1]["totals"] == totals
    return told[-1]


def check_same_game(*outputs):
    ends = [check_story(events) for events in outputs]
    assert len({end["hash"] for end in ends}) == 1
    scores = [named(last_telling(events), "score") for events in outputs]
    assert all(each == scores[0] for each in scores)
    return ends[0]


def check_same_seat(before, after):
    """A seat that came back was told again all that it had been told, its hands included."""
    if named(before, "start"):
        old, new = (
            [e for e in last_telling(events) if e["event"] != "committed"] for events in (before, after)
        )
        old = [event for event in old if event["event"] != "end"]
        assert new[: len(old)] == old
