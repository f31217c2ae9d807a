"""One evening among real processes on a LAN of network namespaces, with people coming and going."""

from contextlib import ExitStack, closing

import pytest

from tests.netns import open_lan
from tests.processes.party import PATIENCE, PROGRAM
from tests.processes.story import named
from tests.processes.typist import Typist

FOUR_ROUNDS = "--max-cards", 1, "--middle", "each"
PASSWORD = "--password", "multer"


@pytest.mark.slow
def test_an_evening_with_a_latecomer_a_handover_a_dead_battery_a_retirement_and_a_rematch(party):
    with open_lan() as lan, ExitStack() as terminals:
        laptops = {name: lan.add_host() for name in ("Kari", "Ola", "Liv", "Per")}

        def program(name, *words):
            return party.seat(name, *words, on=laptops[name])

        def person(name, *words):
            words = *PROGRAM, *words, "--ui", "plain", "--name", name, "--home", party.home(name)
            return terminals.enter_context(closing(Typist(laptops[name].command(words))))

        kari = program("Kari", "host", "--players", 4, "--bots", 1, *FOUR_ROUNDS, *PASSWORD)
        ola, liv = (program(name, "join", kari.address, *PASSWORD) for name in ("Ola", "Liv"))
        [bot] = set(kari.saw("start")["players"]) - set(laptops)

        # Round 1: Per arrives and finds the table, and Kari must catch a bus.
        per = person("Per", "join", "--late", *PASSWORD)
        for player in kari, ola, liv:
            player.saw("knock", name="Per")
            player.send(admit="Per")
        per.next("All have said yes")
        kari.send(hand_over=True)
        for player in ola, liv:
            player.play_cards()
            player.saw("ask")
            player.send(bid=0)
        assert not named(kari.finish(), "end")
        per.next("You play from round 2")
        per.next("Your bid")
        assert liv.saw("seated", name=bot)["how"] == "moved"

        # Round 2: Ola's battery dies, and a bot stands in until he has found a charger. Liv retires.
        ola.saw("deal", round=2)
        laptops["Ola"].ip("link set eth0 down")
        ola.process.kill()
        per.next("stand in for Ola")
        per.type("stand in for Ola")
        while ola.seat not in liv.next("waiting")["seats"]:
            pass
        liv.send(stand_in=ola.seat)
        per.next("A bot stands in for Ola from round 2")
        per.next("Your bid")
        per.type("auto")
        laptops["Ola"].ip("link set eth0 up")
        ola = person("Ola", "resume")
        ola.next("next round")
        [table] = party.report("tables", on=laptops["Kari"])["tables"]
        assert (table["host"], table["players"], table["password"]) == ("Kari", 5, True)
        assert {laptops[name].address for name in ("Liv", "Per")} == {
            address.rpartition(":")[0] for address in table["addresses"] if "[" not in address
        }
        liv.send(retire=True)
        assert not named(liv.finish(), "end")

        # Rounds 3 and 4, and a rematch for the two who are left.
        ola.next("You have your seat back from round 3")
        ola.next("Your bid")
        ola.type("auto")
        for typist in ola, per:
            typist.next("Play again")
            typist.type("yes")
        for typist in ola, per:
            typist.next("The evening after one game")
            typist.next("Your bid")
            typist.type("auto")
        for typist in ola, per:
            typist.next("The evening after 2 games")
            typist.next("Play again")
            typist.type("no")
        assert [typist.process.wait(PATIENCE) for typist in (ola, per)] == [0, 0]

    first, second = party.report("history", home="Ola")["games"]
    assert (first["roster_changed"], first["complete"], second["roster_changed"]) == (True, True, False)
    assert sorted(second["players"]) == sorted(["Ola", "Per", bot])
    holders = party.report("verify", first["record"])["holders"]
    assert {
        name: [
            (each["how"], each["rounds"])
            for each in holders
            if each["name"] == name and each["how"] != "moved"
        ]
        for name in ("Ola", "Liv", "Per")
    } == {
        "Ola": [("start", [1]), ("stand-in", [2]), ("back", [3, 4])],
        "Liv": [("start", [1, 2])],
        "Per": [("late", [2, 3, 4])],
    }
    settled = party.report("settle", "--rate", "0.50", home="Per")
    assert settled["games"] == [first["hash"], second["hash"]]
    assert set(settled["balances"]) == set(laptops) and round(sum(settled["balances"].values()), 2) == 0
    assert [name for name in laptops if list(party.home(name).glob("journals*/*.journal"))] == ["Kari"]
