"""Measure the bots: against each other, against OpenSpiel's ISMCTS, as saboteurs, and by the clock."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.game.cards import DECK
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import MAX_CARDS, MAX_CLASSIC_SEATS, USUAL_CARDS
from scripts.arena import contests
from scripts.arena.contests import SEATS, Row
from scripts.arena.rounds import Board, Player, bot

REPORT_DEALS = 50
JOURNAL_VERSION = 1


def main() -> None:
    options = _parser().parse_args()
    if options.deals < 2:
        sys.exit("An interval needs at least 2 deals.")

    def board(number: int, seats: int = SEATS, cards: int | None = None) -> Board:
        size = options.cards or cards or number % USUAL_CARDS + 1
        rules = replace(PRESETS[options.preset], forehead=options.forehead)
        return Board.deal(f"{options.seed}/{number}", min(seats, len(DECK) // size), size, rules)

    contest: Callable[[int], Row]
    match options.contest:
        case "duel":
            names, sides = zip(_player(options.ours), _player(options.theirs), strict=True)
            if not set(names) <= set(LEVELS) and (options.preset != "selbu" or options.forehead):
                sys.exit("ISMCTS plays only the classic rules.")
            title = " against ".join(names)
            contest, summary = (lambda n: contests.duel(board(n), *sides)), contests.duel_summary
        case "coach":
            title = "the coach's chance"
            contest, summary = (lambda n: contests.coach(board(n))), contests.coach_summary
        case "sabotage":
            title = "sabotage"
            contest, summary = (lambda n: contests.sabotage(board(n))), contests.sabotage_summary
        case _:
            title = f"thinking of {options.level}"
            contest = lambda n: contests.thinking(board(n, MAX_CLASSIC_SEATS, USUAL_CARDS), options.level)  # noqa: E731
            summary = contests.thinking_summary

    changes = (
        options.preset != "selbu" and options.preset,
        options.forehead and "forehead",
        options.cards and f"{options.cards} cards",
    )
    title = ", ".join([title, *filter(None, changes), f"seed {options.seed}"])
    rows = _read_journal(options.journal, title)[: options.deals]
    while len(rows) < options.deals:
        rows.append(contest(len(rows)))
        if options.journal:
            with options.journal.open("a", encoding="utf-8") as file:
                print(json.dumps(rows[-1]), file=file)
        if len(rows) % REPORT_DEALS == 0:
            print(f"so far, {summary(rows)}", file=sys.stderr, flush=True)
    print(f"{title}: {summary(rows)}")


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--deals", type=int, default=100, help="a multiple of 10 has every hand size as often"
    )
    common.add_argument("--seed", default="trial", help="any word")
    common.add_argument(
        "--journal", type=Path, help="keep each deal's result here, and go on from those in it"
    )
    common.add_argument("--preset", choices=PRESETS, default="selbu", help="the house rules")
    common.add_argument("--forehead", action="store_true", help="in rounds of one card")
    common.add_argument(
        "--cards", type=int, choices=range(1, MAX_CARDS + 1), metavar="N", help="in every hand"
    )
    parser = argparse.ArgumentParser(prog="python -m scripts.arena", description=__doc__)
    commands = parser.add_subparsers(dest="contest", required=True)
    duel = commands.add_parser("duel", parents=[common], help="two against two; each deal is played twice")
    for side in ("ours", "theirs"):
        duel.add_argument(side, help=f"{', '.join(LEVELS)}, ismcts-N or greedy-ismcts-N, for N simulations")
    commands.add_parser("coach", parents=[common], help="the chance that a hint gives, against what happens")
    commands.add_parser("sabotage", parents=[common], help="what each level does to the others' bids")
    thinking = commands.add_parser("thinking", parents=[common], help="time a move at ten cards, five seats")
    thinking.add_argument("level", choices=LEVELS)
    return parser


def _player(name: str) -> tuple[str, Player]:
    """Make the player of this name, and give it with its label in the results."""
    if name in LEVELS:
        return name, bot(name)
    kind, _, simulations = name.rpartition("-")
    if kind not in ("ismcts", "greedy-ismcts") or not simulations.isdecimal() or int(simulations) < 2:
        sys.exit(f"No player is called {name!r}. Choose {', '.join(LEVELS)}, or one such as ismcts-1000.")
    advice = "pip install open-spiel==1.6.15"
    try:
        from scripts.arena.ismcts import ismcts, peeks
    except ModuleNotFoundError:
        sys.exit(f"ISMCTS needs OpenSpiel: {advice}")
    if peeks():
        print(
            f"This OpenSpiel's ISMCTS knows which cards were dealt. For a fair match: {advice}",
            file=sys.stderr,
        )
        name += " (peeking)"
    return name, ismcts(int(simulations), greedy=kind != "ismcts")


def _read_journal(path: Path | None, title: str) -> list[Row]:
    if path is None:
        return []
    heading = json.dumps({"version": JOURNAL_VERSION, "contest": title})
    if not path.exists():
        path.write_text(heading + "\n", encoding="utf-8")
    lines = path.read_text(encoding="utf-8").splitlines()
    if lines[:1] != [heading]:
        sys.exit(f"{path} is not a journal of {title}.")
    return [json.loads(line) for line in lines[1:]]


if __name__ == "__main__":
    main()
