"""Games and musters with no cryptography, for rules that a record would need many shuffles to show."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any
from unittest.mock import patch

from p2p_selbu.game import engine
from p2p_selbu.game.events import Charged, Out
from p2p_selbu.game.story import retold
from scripts.make_game_vectors import events_as_json
from tests.game.playing import game_after, play_game
from tests.protocol.musters import Musters, says

# Each game's seed was picked so that the rules in its name decide something.
_GAMES: dict[str, tuple[int, int, dict[str, Any]]] = {
    "pictures-and-squares": (
        66,
        2,
        {"rounds": "up-down", "max_cards": 3, "trump": "pictures-none", "scoring": "squares"},
    ),
    "setesdal": (
        60,
        4,
        {"rounds": "up", "max_cards": 3, "trump": "setesdal", "scoring": "zero-five", "dealer": "worst-miss"},
    ),
    "lists": (
        4,
        2,
        {"rounds": "up", "max_cards": 4, "trump": "spades,none", "made": (7,), "missed": (-5, -15)},
    ),
    "vri-with-tricks": (20, 2, {"rounds": "up", "max_cards": 4, "scoring": "tricks", "vri_points": 7}),
    "vri-with-missed": (
        12,
        2,
        {"rounds": "up", "max_cards": 4, "scoring": "tricks", "vri_points": 7, "missed": (-1,)},
    ),
    "charged-vri": (6, 3, {"rounds": "down", "max_cards": 3, "vri_points": 7, "charged": 1}),
    "charged-and-made": (8, 4, {"rounds": "down", "max_cards": 3, "vri_points": 7, "charged": 1}),
    "lead-after-opp-ned": (3, 2, {"rounds": "up", "max_cards": 2, "opp_ned": True, "lead": "highest-bid"}),
    "knockout-by-the-last-round": (8, 9, {"rounds": "up", "max_cards": 6}),
    "knockout-ties": (0, 10, {"rounds": "up", "max_cards": 6, "made": (1,)}),
    "knockout-bids-made": (10, 10, {"rounds": "up", "max_cards": 6, "made": (0,), "charged": 2}),
    "knockout-and-losses": (0, 9, {"rounds": "up", "max_cards": 6, "made": (-101,), "missed": (-100,)}),
}


def game(name: str, seed: int, seats: int, rules: dict[str, Any], version: int = 2) -> dict[str, Any]:
    """Play random moves. `charged` is a round before which the last seat, a bot of seat 0, is voted out."""
    rules, bot = dict(rules), seats - 1
    outs = {rules.pop("charged"): [Out(bot, "voted"), Charged(0, bot)]} if "charged" in rules else {}
    with patch.object(engine, "score", wraps=engine.score) as score:
        start, *events = play_game(seed, seats, outs=outs, **rules)
    start = replace(start, owners=(*[None] * bot, 0 if outs else None))
    return _row(name, [start, *events], [call.args[1] for call in score.call_args_list], version)


def _row(name: str, events: list[Any], lots: list[Any], version: int) -> dict[str, Any]:
    told = [e for e in events_as_json(events, version) if e["event"] not in ("call", "committed")]
    return {"name": name, "lots": lots, "events": told}


def _handed_over() -> dict[str, Any]:
    """Nobody scores, and a seat goes to a bot just before the knockout. Its bids made keep it in."""
    table = Musters(9, rounds="up", max_cards=6, made=(0,)).play(4)
    table.muster(by={1: says("bot")})
    final = table.play(2).position.seated_game
    events = [*(retold(event, final) for event in table.events), *engine.finish(final)]
    return _row("bids-made-carry-over", events, table.lots, 2)


def games() -> list[dict[str, Any]]:
    return [*(game(name, *row) for name, row in _GAMES.items()), _handed_over()]


def _early_after_a_knockout() -> dict[str, Any]:
    """Finish early after the round that knocks out two of ten. Nobody scores, so all have the best total."""
    with patch.object(engine, "score", wraps=engine.score) as score:
        events = play_game(0, 10, rounds="up", max_cards=6, made=(0,), vri_points=None)
    played = events[: max(n for n, event in enumerate(events) if isinstance(event, Out)) + 1]
    ending = engine.finish(replace(game_after(played), ends_early=True))
    return _row(
        "knockout-before-early-finish",
        [*played, *ending],
        [call.args[1] for call in score.call_args_list[:5]],
        3,
    )


def games_of_version_3() -> list[dict[str, Any]]:
    """Play the game of `vri-with-missed` with no points for its perfect vri, and one that ends early."""
    seed, seats, rules = _GAMES["vri-with-missed"]
    return [game("no-vri-points", seed, seats, rules | {"vri_points": None}, 3), _early_after_a_knockout()]


class _History:
    """A game of musters, which writes down each thing that bears on the roster."""

    def __init__(self, name: str, about: str, game: Musters) -> None:
        self.game, self._steps = game, list[dict[str, Any]]()
        self.row = {"name": name, "about": about, "roster": game.roster}
        self.row |= {"seating": game.position.seating, "history": self._steps}

    def play(self, rounds: int = 1) -> "_History":
        for _ in range(rounds):
            before = self.game.position.members
            self._steps.append({"knocked_out": sorted(before - self.game.play().position.members)})
        return self

    def put_out(self, why: str, *members: int) -> "_History":
        told = len(self.game.events)
        after = self.game.put_out(why, *members).position
        charges = (event for event in self.game.events[told:] if isinstance(event, Charged))
        charged = [[after.seating[each.seat], after.seating[each.bot]] for each in charges]
        self._steps.append({"out": sorted(after.gone), "members": members, "why": why, "charged": charged})
        return self

    def muster(self, usual: Any = None, by: dict[int, Any] | None = None) -> "_History":
        said = {member: (by or {}).get(member, usual or says()) for member in self.game.position.owing}
        self.game.muster(by=said)
        musters = [
            [
                member,
                s.muster.going,
                s.muster.friend,
                [[r.key, r.name] for r in s.requests],
                s.muster.stand_ins,
            ]
            for member, s in said.items()
        ]
        after = self.game.position
        self._steps.append(
            {
                "musters": musters,
                "roster": self.game.roster,
                "in": sorted(after.members),
                "gone": sorted(after.gone),
            }
        )
        return self


def _knocking_out(
    member: int, name: str, about: str, owners: dict[int, int], seats: tuple[int, ...] = ()
) -> _History:
    """Play nine members' first five rounds, which knock this one out. Those in `seats` sit in that order."""
    tries = (Musters(9, owners, seed=seed, rounds="up", max_cards=7) for seed in count())
    seated = (each for each in tries if tuple(sorted(seats, key=each.position.seat)) == seats)
    played = (_History(name, about, each).play(5) for each in seated)
    return next(history for history in played if member not in history.game.position.members)


def musters() -> Iterator[dict[str, Any]]:
    to_bot, retires = says("bot"), says("retire")
    about = "A held seat is no longer fresh after a round. It is lost, and goes to another than its owner."
    history = _History("fresh-ends", about, Musters(4, {3: 2})).muster(by={1: to_bot})
    yield history.play().put_out("voted", 1).muster().row
    about = "A round has been scored since the vote, so there is no stand-in."
    yield (
        _History("put-out-ends", about, Musters(3))
        .put_out("voted", 1)
        .play()
        .muster(says(stand_ins=(1,)))
        .row
    )

    for name, about, wishes in (
        (
            "knocked-out-owner",
            "Kari is knocked out, and is the last to be given a bot.",
            [{2: to_bot}, {1: retires}],
        ),
        ("knocked-out-owner-goes", "Her bot says that she retires, and she is then gone.", [{8: retires}]),
    ):
        owners = dict.fromkeys(range(3, 8), 1) | {8: 0}
        history = _knocking_out(0, name, about, owners)
        history.muster(by=wishes[0])
        for wish in wishes[1:]:
            history.play().muster(by=wish)
        yield history.row
    yield from _putting_out_the_knocked_out()


def _putting_out_the_knocked_out() -> Iterator[dict[str, Any]]:
    about = "A knocked-out bot is put out with two that are in. Its owner is charged too, and last."
    history = _knocking_out(8, "knocked-out-bot", about, {6: 0, 7: 1, 8: 2}, seats=(8, 7, 6))
    yield history.put_out("voted", 6, 7, 8).put_out("left", 5).row
    about = "It has moved since its knockout, so its new owner is charged."
    history = _knocking_out(8, "knocked-out-bot-moves", about, {8: 2})
    yield history.muster(by={2: says("retire")}).put_out("voted", 8).row
    about = "Its owner is knocked out, and is not charged."
    yield _knocking_out(0, "knocked-out-owner-is-not-charged", about, {8: 0}).put_out("voted", 8).row
    about = "One who is knocked out and then voted out gets no stand-in."
    history = _knocking_out(0, "knocked-out-gets-no-stand-in", about, {})
    yield history.put_out("voted", 0).muster(says(stand_ins=(0,))).row
