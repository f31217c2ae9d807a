"""Games and musters with no cryptography, for rules that a record would need many shuffles to show."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any
from unittest.mock import patch

from p2p_selbu.game import engine
from p2p_selbu.game.events import Charged, Out
from scripts.make_game_vectors import events_as_json
from tests.game.playing import play_game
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
    told = [e for e in events_as_json([start, *events], version) if e["event"] not in ("call", "committed")]
    return {"name": name, "lots": [call.args[1] for call in score.call_args_list], "events": told}


def games() -> list[dict[str, Any]]:
    return [game(name, *row) for name, row in _GAMES.items()]


def games_of_version_3() -> list[dict[str, Any]]:
    """Play the game of `vri-with-missed` with no points for its perfect vri."""
    seed, seats, rules = _GAMES["vri-with-missed"]
    return [game("no-vri-points", seed, seats, rules | {"vri_points": None}, 3)]


class _History:
    """A game of musters, which writes down each thing that bears on the roster."""

    def __init__(self, name: str, about: str, game: Musters) -> None:
        self.game, self._steps = game, list[dict[str, Any]]()
        self.row = {"name": name, "about": about, "roster": game.roster, "history": self._steps}

    def play(self, rounds: int = 1) -> "_History":
        for _ in range(rounds):
            before = self.game.position.members
            self._steps.append({"knocked_out": sorted(before - self.game.play().position.members)})
        return self

    def put_out(self, why: str, member: int) -> "_History":
        self._steps.append(
            {"out": sorted(self.game.put_out(why, member).position.gone), "member": member, "why": why}
        )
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
        tries = (Musters(9, owners, seed=seed, rounds="up", max_cards=7) for seed in count())
        history = next(
            h for each in tries if 0 not in (h := _History(name, about, each).play(5)).game.position.members
        )
        history.muster(by=wishes[0])
        for wish in wishes[1:]:
            history.play().muster(by=wish)
        yield history.row
