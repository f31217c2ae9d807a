"""A bot's cheating is that of the person whose program signed, and never of one whose seat it holds."""

import json
from functools import cache

import pytest

from p2p_selbu.client.notices import End
from p2p_selbu.game.events import Out
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.wire.messages import Muster, Seal
from p2p_selbu.protocol.wire.request import read_request
from p2p_selbu.store import records
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.texts import Texts
from scripts.vectors.signed_game import SignedGame, record
from tests.cli.test_endings import as_an_older_release_rewrites
from tests.sim.shortcuts import shortcuts
from tests.ui.scripted import new_visit
from tests.ui.tui.player import Player

KARI, OLA, BJORN, AASE = range(4)


@pytest.fixture(autouse=True, scope="module")
def small_deck():
    with shortcuts(12):
        yield


def cheat(game, member):
    game.play("commit", sealed=game.position.sealed)
    return game.put_out(game.cheated("out-of-turn", game.step(member, Seal())))


@cache
def framed(how):
    """Kari's program runs Åse's seat, and breaks a rule there. Later Kari gives her own seat to Per."""
    game = SignedGame(
        4, HouseRules(rounds="up", max_cards=3), version=2, owners={AASE: KARI} if how == "own bot" else {}
    )
    if how != "own bot":
        game.play("muster").muster(by={AASE: Muster(going="bot")}).move_on()
    if how == "comes back":
        game.play("muster", sealed=1)
    cheat(game, AASE)
    if how == "comes back":
        game.muster().move_on()
    asked = (game.play("muster", sealed=2).request(4),)
    friend = Muster(going="friend", friend=read_request(asked[0]).key, requests=asked)
    return record(game.muster(Muster(requests=asked), by={KARI: friend}).move_on().play().parts, 2)


@pytest.fixture(params=["stays out", "comes back", "own bot"])
def path(request, tmp_path):
    (path := tmp_path / f"{request.param}.selbu").write_bytes(framed(request.param))
    return path


def check_blame(text, language):
    words = " ".join(text.split())
    cheating, cheated = ("Cheating", "cheated") if language == "en" else ("Juks", "jukset")
    assert words.count(f"{cheating}: ") == words.count(f"{cheating}: Kari,")
    assert words.count(cheated) == words.count(f"Kari {cheated}")
    return f"{cheating}: Kari," in words, f"Kari {cheated}" in words


@pytest.mark.parametrize("language", ["en", "nb"])
def test_the_reports_name_the_runner(selbu, path, language):
    is_out = path.stem != "comes back"
    for line in "verify", "replay --ui plain":
        assert check_blame(selbu(f"{line} --lang {language}", path)[1], language) == (True, is_out)
    assert check_blame(selbu(f"history --lang {language}")[1], language) == (False, is_out)


def test_an_older_releases_index_does_not_bring_the_blame_back(selbu, path):
    before = selbu("history")
    as_an_older_release_rewrites(path.parent / "history.index")
    assert selbu("history") == before


def test_json_gives_the_runners_seat(selbu, path):
    *told, end = map(json.loads, selbu("replay --ui json", path)[1].splitlines())
    seat, by = map(end["players"].index, ("Åse", "Per"))
    out = {"seat": seat, "why": "cheated", "offence": "out-of-turn", "by": by}
    assert [each for each in told if each["event"] == "out"] == [{"event": "out", **out}]
    assert end == json.loads(selbu("verify --json", path)[1])
    came_back = path.stem == "comes back"
    assert (end["out"], end["cheats"]) == ([] if came_back else [out], [{"round": 1 + came_back, **out}])


@pytest.mark.parametrize("language", ["en", "nb"])
def test_the_screens_name_the_runner(path, language):
    events, is_out = records.read(path).events, path.stem != "comes back"
    story = *events, End(events[-1], "ff", "a.selbu")
    narrator = Narrator(Texts(language), new_visit())
    lines = [line for notice in story for line in narrator.tell(notice)]
    assert check_blame("\n".join(lines), language) == (True, is_out)
    until_out = events[: 1 + next(at for at, event in enumerate(events) if isinstance(event, Out))]
    assert check_blame(Player(*until_out, language=language).look((140, 40)), language) == (True, True)
    assert check_blame(Player(*story, language=language).look(), language) == (False, is_out)
