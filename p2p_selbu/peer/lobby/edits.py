"""Works out a table's settings after its host has changed the rules, the club or an earlier game. No I/O.

Each function raises a `Problem` if the change cannot be made. `speakers` are those who must be able to stay,
each as a name and the newest version that their program speaks.
"""

from collections.abc import Sequence
from dataclasses import replace

from p2p_selbu.client.clubs import KnownClub, check_club_name, find_club
from p2p_selbu.client.commands import TickGame
from p2p_selbu.client.notices import LobbyGame
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.crypto.hashing import digest
from p2p_selbu.errors import CommandRefused
from p2p_selbu.game.evening import CLUB_ID_BYTES, MAX_TONIGHT, Club
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.versions import VERSIONS, unknown_rules
from p2p_selbu.text import same_name


def with_rules(
    settings: TableSettings, rules: HouseRules, speakers: Sequence[tuple[str, int]]
) -> TableSettings:
    """Set the rules, unless somebody's release is too old to play by them."""
    rules.check()
    if shut_out := [(name, version) for name, version in speakers if unknown_rules(version, rules)]:
        is_release_1 = all(VERSIONS[version].is_release_1 for _, version in shut_out)
        names = list(dict.fromkeys(name for name, _ in shut_out))
        raise CommandRefused("lobby.old-release" if is_release_1 else "lobby.rule-too-new", names=names)
    return replace(settings, rules=rules)


def with_club(
    settings: TableSettings, typed: str | None, known: Sequence[KnownClub], seed: bytes
) -> tuple[TableSettings, HouseRules]:
    """Choose a known club, or make one whose id follows from our `seed`. Also gives the club's rules."""
    club, rules = settings.club, settings.rules
    if typed is None:
        club = None
    elif found := find_club(known, typed):
        club, rules = found.club, rules if found.club == club else found.rules
    elif not (club and same_name(club.name, typed)):
        name = check_club_name(typed)
        club = Club(digest("club", seed, name.encode())[:CLUB_ID_BYTES], name)
    return replace(settings, club=club), rules


def with_tick(settings: TableSettings, tick: TickGame, games: Sequence[LobbyGame]) -> TableSettings:
    """Put one of the lobby's earlier games in or out of the evening, whatever the majority brings."""
    meant = [game.name for game in games if tick.game in (game.name, game.name.hash.hex())]
    if not meant:
        raise CommandRefused("lobby.game.no-such")
    ticks = {**settings.ticks, **dict.fromkeys(meant, tick.on)}
    if sum(ticks.get(game.name, game.is_in) for game in games) > MAX_TONIGHT:
        raise CommandRefused("lobby.games.too-many", most=MAX_TONIGHT)
    return replace(settings, ticks=ticks)
