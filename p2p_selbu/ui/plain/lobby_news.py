"""Says in sentences what has changed in a lobby."""

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.notices import Listening, Lobby
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui import lobby_text, rules_text
from p2p_selbu.ui.texts import Texts


def lobby_news(before: Lobby | None, lobby: Lobby, listening: Listening | None, texts: Texts) -> list[str]:
    """Describe what has changed in the lobby since `before`, or all of it if there is no `before`."""
    lines = []
    if (before is None or before.address != lobby.address) and not (listening and not listening.has_network):
        key = "plain.lobby.invite-password" if lobby.password else "plain.lobby.invite"
        lines.append(texts(key, address=lobby.address))
        if listening and listening.others and lobby.you == 0:
            lines.append(texts("plain.lobby.other-addresses", addresses=listening.others))
    rules = lobby_rules(lobby, texts)
    if before is None or before.rules != lobby.rules or rules != lobby_rules(before, texts):
        lines.append(rules)
    if before is None or before.players != lobby.players:
        players = [_player(lobby, place, texts) for place in range(len(lobby.players))]
        lines.append(texts("plain.lobby.players", players=players))
    if older := lobby_text.older_releases(before, lobby, texts):
        lines.append(older)
    if numbered := lobby_text.numbered_name(before, lobby, texts):
        lines.append(f"{numbered} {texts('plain.lobby.rename')}")
    lines += _evening_news(before, lobby, texts)
    if before is None or _length(before, texts) != _length(lobby, texts):
        lines.append(_length(lobby, texts))
    if before is None or (before.you == 0) != (lobby.you == 0):
        if lobby.starts_at:
            lines.append(texts("describe.starts-at", count=lobby.starts_at))
        lines.append(texts("plain.lobby.host" if lobby.you == 0 else "plain.lobby.guest"))
    return lines


def _evening_news(before: Lobby | None, lobby: Lobby, texts: Texts) -> list[str]:
    """Tell of a change of club, and of each game that is new or has gone in or out."""
    lines = []
    if (lobby.club, lobby.club_label) != ((before.club, before.club_label) if before else (None, None)):
        lines += [
            lobby_text.club(lobby, texts) or texts("lobby.club.gone"),
            lobby_text.other_club(lobby, texts),
        ]
    told = {(game.name, game.is_in, game.players) for game in (before.games if before else ())}
    games = zip(lobby.games, lobby_text.game_lines(lobby, texts), strict=True)
    news = [line for game, line in games if (game.name, game.is_in, game.players) not in told]
    brief = lobby_text.games_in_brief(lobby, texts)
    if news or brief != (lobby_text.games_in_brief(before, texts) if before else ""):
        lines += [brief or texts("lobby.games.empty"), *news]
    return [line for line in lines if line]


def rules_line(rules: HouseRules, seats: int, texts: Texts) -> str:
    return texts("cli.house-rules", rules="; ".join(rules_text.house_rules(rules, texts, seats)))


def lobby_rules(lobby: Lobby, texts: Texts) -> str:
    return rules_line(lobby.rules, _seats(lobby), texts)


def _length(lobby: Lobby, texts: Texts) -> str:
    to_come = (None,) * (_seats(lobby) - len(lobby.bots))
    return texts("plain.lobby.length", length=rules_text.length(lobby.rules, lobby.bots + to_come, texts))


def _player(lobby: Lobby, place: int, texts: Texts) -> str:
    notes = [texts("describe.you")] if place == lobby.you else []
    notes += [texts("describe.host")] if place == 0 else []
    if level := lobby.bots[place]:  # which another release may know, and we not
        notes.append(
            texts("plain.lobby.bot", level=texts(f"tui.level.{level}") if level in LEVELS else level)
        )
    notes += [texts("phones.via", name=via) for via in lobby.via[place : place + 1] if via]
    return f"{place + 1} {lobby.players[place]}" + (f" ({', '.join(notes)})" if notes else "")


def _seats(lobby: Lobby) -> int:
    """Count how many will play, as far as is known."""
    return max(len(lobby.players), lobby.starts_at or 0)
