"""A warning about a way of leaving comes before it is carried out, and only once."""

import pytest

from p2p_selbu.client.commands import HandOver, Retire
from p2p_selbu.client.notices import Caution, Cautions, Going, Knocks, RelayCaution, Status
from p2p_selbu.ui.plain import screen as plain
from p2p_selbu.ui.texts import Texts
from tests.ui.plain.test_seats import PER, leading
from tests.ui.plain.test_slips import Player
from tests.ui.scripted import needs_pty


@pytest.mark.parametrize(
    ("answer", "way", "command"),
    [("retire", "retire", Retire()), ("bot", "bot", HandOver()), ("hand over", "bot", HandOver()),
     ("per", "friend", HandOver("Per")), ("hand over to Per", "friend", HandOver("Per"))],
)  # fmt: skip
def test_a_way_that_is_chosen_from_the_leave_menu_gives_its_warning_first(answer, way, command):
    caution = RelayCaution(way, "leaving.relay.seated", ("Ola", "Bjørn"))
    player = Player(leading(), Knocks((PER,)), Cautions((caution,)))
    for last, done in ("no", []), ("yes", [command]):
        assert player.types("leave") == player.types(answer) == []
        assert player.told.startswith(Texts("en")(caution.key, names=caution.names))
        assert player.types(last) == done


@needs_pty
def test_a_warning_that_has_had_a_yes_is_not_repeated_but_a_new_one_is_told(perform):
    async def script(stage):
        stage.ask(leading())
        stage.emit(Cautions((Caution("bot", "leaving.one-left", ("Ola",)),)))
        await stage.sees("Your card?")
        stage.type("hand over")
        await stage.sees("Only Ola would be left")
        stage.type("yes")
        assert await stage.command() == HandOver()
        stage.emit(Going("bot"))
        for name in "Ola", "Bjørn":
            stage.emit(Status("leaving.one-left", names=(name,)))
        await stage.sees("Only Bjørn would be left")

    assert perform(plain, script, terminal=True).text.count("Only Ola would be left") == 1
