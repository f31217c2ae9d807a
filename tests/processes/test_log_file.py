"""The log of a whole game between real processes."""

import re
import signal

import pytest

from p2p_selbu.store.journal.format import parse
from tests.processes.story import check_same_game, named


@pytest.mark.slow
def test_the_log_of_a_game_with_a_crash_and_a_wrong_password_holds_no_secret(party, tmp_path):
    def seat(name, *words):
        return party.seat(name, *words, "--log", tmp_path / f"{name}.log")

    kari = seat("Kari", "host", "--players", 2, "--max-cards", 1, "--password", "sjokolade", "--bot", "easy")
    seat("Per", "join", kari.address, "--password", "lakris").refusal()
    ola = seat("Ola", "join", kari.address, "--password", "sjokolade")
    ola.next("ask", what="bid")
    ola.send(bid=7654321)
    ola.next("error")
    seeds = [parse(path.read_bytes()).owner.seed for path in tmp_path.glob("*/journals*/*.journal")]
    ola.stop(signal.SIGTERM)
    ola = seat("Ola", "resume", "--bot", "easy")
    check_same_game(kari.finish(), ola.finish())

    text = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("*.log"))
    assert (
        "link.password-wrong" in text and "knock to sit as 'Ola'" in text and "has ended: they closed" in text
    )
    assert len(seeds) == 2
    secrets = ["sjokolade", "lakris", "7654321", *(seed.hex()[:16] for seed in seeds)]
    assert [each for each in secrets if each in text] == []
    cards = {card for each in (kari, ola) for deal in named(each.events, "deal") for card in deal["hand"]}
    assert cards and not cards & set(re.findall(r"\w+", text))
    # No repr of bytes, a card or a message, and no number that is called a bid.
    assert not re.search(r"\bb['\"]|[A-Z]\w+\(|[♠♥♦♣]|\bbid\W+\d", text)
