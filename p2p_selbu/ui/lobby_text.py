"""Puts a lobby's club, earlier games, older releases and numbered names into words, for every screen."""

import re
from collections import Counter

from p2p_selbu.client.notices import Lobby, LobbyGame
from p2p_selbu.text import fold, same_name
from p2p_selbu.ui import rules_text
from p2p_selbu.ui.texts import Texts


def headline(lobby: Lobby, texts: Texts) -> str:
    """Name the club, and sum up the earlier games. It is empty if there is neither."""
    return " ".join(filter(None, [club(lobby, texts), games_in_brief(lobby, texts)]))


def club(lobby: Lobby, texts: Texts) -> str:
    if lobby.club is None:
        return ""
    is_new = lobby.you == 0 and lobby.club_label is None
    return texts("lobby.club.new" if is_new else "lobby.club.is", name=lobby.club_label or lobby.club)


def other_club(lobby: Lobby, texts: Texts) -> str:
    """Warn that the table's club is not the one that this laptop knows by its name, if that is so."""
    name = fold(lobby.club or "")
    is_other = name in map(fold, lobby.known_clubs) and fold(lobby.club_label or "") != name
    return texts("lobby.club.other", name=lobby.club) if is_other else ""


def games_in_brief(lobby: Lobby, texts: Texts) -> str:
    """Count the games that are in and out, and name whoever alone has brought one in."""
    counted = [game for game in lobby.games if game.is_in]
    if not counted:
        return texts("lobby.games.none", count=len(lobby.games)) if lobby.games else ""
    parts = [texts("lobby.games.in", count=len(counted))]
    own = () if lobby.you is None else (lobby.players[lobby.you],)
    for names, count in Counter(game.brought_by for game in counted).items():
        if not names:
            parts.append(texts("lobby.games.nobody", count=count))
        elif len(names) == 1 and names != own and not _are_checked(counted, names):
            parts.append(texts("lobby.games.only", count=count, name=names[0]))
    if left_out := len(lobby.games) - len(counted):
        parts.append(texts("lobby.games.out", count=left_out))
    return " ".join(parts)


def _are_checked(games: list[LobbyGame], brought_by: tuple[str, ...]) -> bool:
    return all(game.is_checked for game in games if game.brought_by == brought_by)


def game_lines(lobby: Lobby, texts: Texts) -> list[str]:
    """Describe each game: whether it is in, its players, its stake and who brings it."""
    return [
        texts(
            "lobby.game.line",
            number=number,
            state=texts("lobby.game.in" if game.is_in else "lobby.game.out"),
            game=texts("lobby.game.what", names=game.players, stake=stake(game, texts))
            if game.players
            else texts("lobby.game.unknown"),
            source=brought_by(game, texts),
        )
        + ("" if game.is_checked or not game.players else f" {texts('lobby.game.unchecked')}")
        for number, game in enumerate(lobby.games, 1)
    ]


def stake(game: LobbyGame, texts: Texts) -> str:
    if game.stake is None:
        return texts("lobby.game.no-stake")
    return texts("rules.stake.is", amount=rules_text.stake(game.stake, texts))


def brought_by(game: LobbyGame, texts: Texts) -> str:
    return texts("lobby.game.brought", names=game.brought_by or [texts("lobby.game.nobody")])


def older_releases(before: Lobby | None, lobby: Lobby, texts: Texts) -> str | None:
    """Say who in the lobby has an older release and what that switches off, if it is not as `before`."""
    was = (before.old_release, before.release_2) if before else ((), ())
    if (lobby.old_release, lobby.release_2) == was:
        return None
    older = {"describe.old-release": lobby.old_release, "describe.release-2": lobby.release_2}
    sentences = [texts(key, count=len(names), names=names) for key, names in older.items() if names]
    return " ".join(sentences) or texts("describe.old-release.none")


def numbered_name(before: Lobby | None, lobby: Lobby, texts: Texts) -> str:
    """Say why we have a number after our name, if we have just been given one."""
    if lobby.you is None or (before and before.you is not None):
        return ""
    own = lobby.players[lobby.you]
    stem = re.sub(r" \d+$", "", own)
    is_numbered = stem != own and any(same_name(stem, name) for name in lobby.players)
    return texts("lobby.name.numbered", name=stem, own=own) if is_numbered else ""
