"""A club's evening and its next meeting, among real processes on a LAN of network namespaces."""

import sys
from collections import Counter
from fractions import Fraction

import pytest

from tests.netns import open_lan
from tests.processes.story import named

WEEK = 7 * 24 * 3600
YEAR = 52 * WEEK
STAKE = Fraction(3, 2)
# Linux has no namespace for the wall clock, so this moves Python's before the program starts.
WITH_CLOCK = """
import runpy, sys, time
ahead, seconds, nanoseconds = int(sys.argv.pop(1)), time.time, time.time_ns
time.time, time.time_ns = lambda: seconds() + ahead, lambda: nanoseconds() + ahead * 10**9
runpy.run_module("p2p_selbu", run_name="__main__")
"""


def won(player):
    """Each one's points from a game, by the manual, from what one who stayed was told of it."""
    names, final = named(player.events, "start")[-1]["players"], player.saw("end")["totals"]
    retired = {event["seat"] for event in named(player.events, "out")}
    then = player.saw("score", round=1)["totals"]
    stayed = {seat: total for seat, total in enumerate(final) if seat not in retired}
    best = max(stayed.values())
    owes = {seat: best - total for seat, total in stayed.items()} | {s: max(then) - then[s] for s in retired}
    winners = [seat for seat, total in stayed.items() if total == best]
    share = Fraction(sum(owes.values()), len(winners))
    return {names[seat]: share if seat in winners else -points for seat, points in owes.items()}


def the_one(values):
    first, *others = values
    assert others and all(other == first for other in others), [first, *others]
    return first


@pytest.mark.slow
def test_a_club_has_one_bill_tonight_and_one_league_next_week_whoever_comes_and_goes(party):
    with open_lan() as lan:
        laptops = {name: lan.add_host() for name in ("Kari", "Ola", "Liv", "Per")}
        ahead = {"Kari": 0, "Ola": YEAR, "Liv": 0, "Per": 0}

        def start(name, *words):
            words = sys.executable, "-c", WITH_CLOCK, ahead[name], *words, "--home", party.home(name)
            return party.start(laptops[name].command(words))

        def report(name, *words):
            process = start(name, *words, "--json")
            [result] = process.finish()
            return result

        def table(host, *guests, rules=()):
            def seat(name, *words):
                return start(name, *words, "--ui", "json", "--name", name, "--password", "multer")

            first = seat(host, "host", "--club", "Torsdag", "--players", 1 + len(guests), *rules)
            players = [first, *(seat(name, "join", first.address) for name in guests)]
            for player in players:
                told = player.saw("start")
                assert (told["club"], told["rules"]["stake"], told["protocol"]) == ("Torsdag", STAKE, 3)
                player.saw("ask")
            return players

        def play_out(*players):
            for player in players:
                player.play_on()
            for player in players:
                player.finish()
            bill = the_one(named(player.events, "evening")[-1] for player in players)
            assert bill["agreed"]
            return bill, the_one(player.saw("end")["hash"] for player in players)

        def check(bill, *games):
            points = Counter()
            for game in games:
                points.update(game)
            assert bill["games"] == len(games)
            assert bill["points"] == pytest.approx({name: float(n) for name, n in points.items()}, abs=0.01)
            paid = dict.fromkeys(points, 0)
            for payment in bill["at_stakes"]["payments"]:
                paid[payment["from"]] -= payment["amount"]
                paid[payment["to"]] += payment["amount"]
            assert paid == pytest.approx({name: float(n * STAKE) for name, n in points.items()}, abs=0.01)

        # Game 1: Kari founds the club.
        players = table("Kari", "Ola", "Liv", rules=("--stake", "1,50", "--max-cards", 2))
        bill, first = play_out(*players)
        check(bill, one := won(players[0]))

        # Game 2: Ola hosts, with a clock that is a year ahead. Kari goes home after one round.
        ola, kari, liv = table("Ola", "Kari", "Liv")
        kari.send(retire=True)
        kari.saw("going", how="retire")
        bill, second = play_out(ola, liv)
        assert not named(kari.finish(), "end")
        check(bill, one, two := won(liv))
        early = report("Kari", "settle")
        assert (early["missing"], early["payments"]) == ([kari.saw("start")["table"]], [])

        # Game 3: Per arrives with no game, and all agree that the first round is the last.
        players = table("Liv", "Ola", "Per")
        for player in players:
            assert player.saw("start")["tonight"] == [first, second]
            player.send(finish=True)
        for player in players:
            player.saw("finish", waiting_for=[])
        bill, third = play_out(*players)
        assert all(player.saw("end")["early"] for player in players)
        check(bill, one, two, won(players[0]))
        settled = the_one(report(name, "settle") for name in ("Liv", "Ola", "Per"))
        assert (settled["games"], settled["missing"]) == ([first, second, third], [])
        assert {key: settled[key] for key in ("balances", "payments")} == bill["at_stakes"]

        # Next week Kari sits down with Per alone, who was in neither of her games.
        ahead = {name: seconds + WEEK for name, seconds in ahead.items()}
        players = table("Kari", "Per")
        bill, fourth = play_out(*players)
        check(bill, won(players[0]))
        histories = [report(name, "history", "--club", "Torsdag") for name in ("Kari", "Per")]

    for history in histories:
        assert [game["hash"] for game in history["games"]] == [first, third, fourth, second]  # Ola's clock
        for game in history["games"]:
            del game["record"]
    league = the_one(histories)["people"]
    assert {row["name"]: row["games"] for row in league} == {"Kari": 2, "Ola": 3, "Liv": 3, "Per": 2}
