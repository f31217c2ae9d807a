"""The sentences that every screen shares: house rules, calls, who went out, and the end."""

from typing import TYPE_CHECKING

from p2p_selbu.client.notices import FoundTable
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Call, Out, Result
from p2p_selbu.game.rules import USUAL_CARDS, HouseRules
from p2p_selbu.game.standings import AllTime, ranking
from p2p_selbu.game.state import Game
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.bots.coach import Mistake


def house_rules(rules: HouseRules, texts: Texts) -> list[str]:
    """Short phrases: always the rounds, the trump and the scoring, then whatever else is on."""
    phrases = [texts(f"describe.rounds.{rules.rounds or 'unsettled'}")]
    if rules.max_cards != USUAL_CARDS:
        phrases.append(texts("describe.max-cards", count=rules.max_cards))
    phrases.append(texts(f"describe.trump.{rules.trump}"))
    if rules.made:
        phrases.append(texts("describe.made", points=_points(rules.made)))
    else:
        phrases.append(texts(f"describe.scoring.{rules.scoring}"))
    if rules.missed:
        phrases.append(texts("describe.missed", points=_points(rules.missed)))
    if rules.opp_ned:
        phrases.append(texts("describe.opp-ned"))
    if rules.vri_points:
        phrases.append(texts("describe.vri-points", points=rules.vri_points))
    if not rules.knockout:
        phrases.append(texts("describe.no-knockout"))
    if rules.hints:
        phrases.append(texts("describe.hints"))
    if rules.turn_seconds:
        phrases.append(texts("describe.turn-seconds", seconds=rules.turn_seconds))
    return phrases


def call(call: Call, game: Game, texts: Texts) -> str:
    return texts(f"describe.call.{call.term}", name="" if call.seat is None else game.players[call.seat])


def out(out: Out, game: Game, texts: Texts) -> str:
    name = game.players[out.seat]
    if out.offence:
        return texts("describe.out.offence", name=name, offence=texts(f"offence.{out.offence}"))
    return texts(f"describe.out.{out.why}", name=name)


def ending(game: Game, texts: Texts) -> list[str]:
    """For a game that has its result: the winner, everybody's standing, the margin and the titles."""
    result = game.result
    assert result is not None
    titles = [call(title, game, texts) for title in game.titles]
    if not result.complete:
        return [texts("describe.end.incomplete"), *_standings(game, result, texts), *titles]
    names = texts.listed(game.players[seat] for seat in result.winners)
    best = result.totals[result.winners[0]]
    return [
        texts("describe.end.winners", count=len(result.winners), names=names, total=best),
        *_standings(game, result, texts),
        texts("describe.end.margin", margin=result.margin),
        *titles,
    ]


def all_time(all_time: AllTime, game: Game, texts: Texts) -> str:
    return texts(
        f"describe.all-time.{all_time.kind}",
        names=texts.listed(game.players[seat] for seat in all_time.seats),
        total=all_time.total,
        previous=all_time.previous,
    )


def mistake(mistake: "Mistake", game: Game, texts: Texts) -> str:
    return texts(
        "describe.mistake.card" if isinstance(mistake.move, Card) else "describe.mistake.bid",
        name=game.players[mistake.seat],
        move=mistake.move,
        better=mistake.better,
        cost=decimal(mistake.cost, texts),
    )


def found_notes(table: FoundTable, texts: Texts) -> list[str]:
    """How many players a table on the LAN has, and whether it has started or wants a password."""
    notes = [texts("describe.found.players", count=table.players)]
    notes += [texts("describe.found.started")] if table.started else []
    return notes + ([texts("describe.found.password")] if table.password else [])


def decimal(number: float, texts: Texts) -> str:
    """To one place, with the language's own decimal sign."""
    return f"{number:z.1f}".replace(".", texts("describe.decimal-sign"))


def _points(values: tuple[int, ...]) -> str:
    return "/".join(map(str, values)) + ("/…" if len(values) > 1 else "")


def _standings(game: Game, result: Result, texts: Texts) -> list[str]:
    lines = []
    for _, seat in ranking(game):
        difference, gone = result.differences[seat], game.why_out(seat)
        notes = [texts("describe.end.total", count=result.totals[seat])]
        if difference is not None and seat not in result.winners:
            notes.append(texts("describe.end.difference", difference=difference))
        if gone:
            notes.append(texts(f"describe.end.{gone.why}"))
        lines.append(f"{game.players[seat]}: {', '.join(notes)}")
    return lines
