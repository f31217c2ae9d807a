"""Those whose own value is not in the first lot compare the long code, on every screen."""

import pytest

from p2p_selbu.client.notices import TableCode
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.texts import Texts, card_label
from p2p_selbu.ui.tui.draw import code
from tests.processes.story import named
from tests.session.room import admit, reach, until
from tests.ui.scripted import new_visit
from tests.ui.tui.player import Player

pytestmark = pytest.mark.usefixtures("small_deck")


def check_screens(person, long_code, *, has_cards):
    cards = next(each.cards for each in person.notices if isinstance(each, TableCode))
    assert {(len(each["cards"]), each["reliable"]) for each in named(person.events, "code")} == {
        (5, has_cards)
    }
    for texts in Texts("en"), Texts("nb"):
        narrator = Narrator(texts, new_visit())
        told = [line for notice in person.notices for line in narrator.tell(notice)]
        assert told.count(texts("plain.long-code", text=long_code)) == 1
        assert long_code in narrator.codes()[-1]
        for lines in told, narrator.codes():
            assert any(line.startswith(texts("plain.code", cards="")[:12]) for line in lines) == has_cards
        page = "".join(text for line in code.lines(narrator.state, texts, 60) for text, _ in line)
        assert long_code in page and (card_label(cards[0]) in page) == has_cards
    player = Player(*person.notices)
    player.live._catch_up()
    assert long_code in player.look() and bool(player.live.state.table_code) == has_cards


@pytest.mark.parametrize("how", ["late", pytest.param("friend", marks=pytest.mark.slow)])
async def test_a_newcomer_and_a_watcher_see_no_cards_and_the_players_see_their_long_code(room, how):
    kari = room.host("Kari", 2)
    watcher = room.join("Nils", await kari.address(), watch=True)
    first = (await watcher.saw("lobby"))["fingerprint"]
    ola = room.join("Ola", await kari.address())
    await reach(1, kari, ola)
    await watcher.saw("deal")
    check_screens(watcher, (await kari.saw("fingerprint"))["text"], has_cards=False)
    per = room.join("Per", await kari.address(), late=True)
    if how == "late":
        await admit("Per", kari, ola)
    else:
        await ola.hears_knock("Per")
        ola.send(hand_over="Per")
        await admit("Per", kari)
    ola.play_through(1)
    await reach(2, kari, per)
    await until(lambda: len(named(watcher.events, "fingerprint")) == 2)
    long_code = named(kari.events, "fingerprint")[-1]["text"]
    assert long_code != first
    for person in kari, per, watcher:
        check_screens(person, long_code, has_cards=person is kari)
