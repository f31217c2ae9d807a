"""Finds or founds the club that `host` opens a table for."""

import secrets
from contextlib import suppress
from pathlib import Path

from p2p_selbu.client.clubs import find_club
from p2p_selbu.errors import Problem
from p2p_selbu.game.evening import CLUB_ID_BYTES, Club
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store import clubs
from p2p_selbu.store.history import games as history
from p2p_selbu.text import fold
from p2p_selbu.ui.texts import Texts


def choose_club(
    typed: str | None, home: Path, texts: Texts, *, again: bool
) -> tuple[Club | None, HouseRules, list[Problem]]:
    """Gives the club that is named or made, the rules that it last had, and a note if it has a namesake.

    With `again` and no name, it is the last game's club.
    """
    known = clubs.known(home) if typed or again else ()
    if typed and not find_club(known, typed):  # a second club of its name would split the league
        from p2p_selbu.ui.reports import league

        with suppress(Problem):
            known = clubs.known(home, league.load(home, texts).games)
    if typed is None and again:  # after practice, those are not the rules of the last table
        found = next(
            (each for each in known if each.is_last and each.rules == history.last_rules(home)), None
        )
    else:
        found = find_club(known, typed or "")
    if found is None:
        return Club(secrets.token_bytes(CLUB_ID_BYTES), typed) if typed else None, HouseRules(), []
    name = found.club.name
    namesakes = [each.label for each in known if each != found and fold(each.club.name) == fold(name)]
    notes = [
        Problem("lobby.club.namesake", name=name, names=found.people, other=label) for label in namesakes
    ]
    return found.club, found.rules, notes
