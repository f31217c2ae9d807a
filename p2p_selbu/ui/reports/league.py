"""`selbu-p2p history`: past games, the all-time-highs and -lows, and the league table."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from fractions import Fraction
from pathlib import Path

from p2p_selbu.game.standings import ranking
from p2p_selbu.game.state import Game
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history import stats
from p2p_selbu.store.home import records_folder
from p2p_selbu.ui import describe
from p2p_selbu.ui.reports import sheet_csv
from p2p_selbu.ui.rule_options import rule_values
from p2p_selbu.ui.terminal.columns import aligned, packed
from p2p_selbu.ui.terminal.progress import meter
from p2p_selbu.ui.texts import Texts

_LEAGUE_COLUMNS = ("name", "games", "wins", "mean", "made", "balance", "titles")


def show(home: Path, texts: Texts, *, as_json: bool, as_csv: bool) -> None:
    with meter("history.verifying", texts) as progress:
        found = history.load(home, progress)
    for problem in found.skipped.values():
        print(texts.problem(problem), file=sys.stderr)
    if as_json:
        print(json.dumps(_as_json(found)))
    elif as_csv:
        # Bytes, or Windows would re-encode them and double each carriage return.
        sys.stdout.buffer.write(sheet_csv.export(((_when(p.started), p.game) for p in found.games), texts))
    elif found.games:
        print("\n".join([*_games(found, texts), *_extremes(found, texts), *_league(found, texts)]))
    else:
        print(texts("history.empty", folder=records_folder(home)))
    sys.stdout.flush()


def _games(found: history.History, texts: Texts) -> Iterator[str]:
    yield texts("history.heading.games")
    digits = len(str(len(found.games)))
    for number, past in enumerate(found.games, 1):
        yield from packed(f"{number:>{digits}}  {_when(past.started)} ", _standings(past.game, texts))
        yield " " * (digits + 2) + texts.listed([found.paths[past.hash]])


def _standings(game: Game, texts: Texts) -> list[str]:
    end = stats.result(game)
    entries = []
    for _, seat in ranking(game):
        entry = f"{game.players[seat]} {end.totals[seat]}"
        if seat in end.winners:
            entry += f" ({texts('history.won')})"
        elif gone := game.why_out(seat):
            entry += f" ({texts(f'describe.end.{gone.why}')})"
        entries.append(entry)
    return entries if end.complete else [*entries, texts("history.incomplete")]


def _extremes(found: history.History, texts: Texts) -> Iterator[str]:
    contests = stats.extremes(found.games)
    if contests:
        yield from ("", texts("history.heading.all-time"))
    for contest, extremes in contests.items():
        lead = texts("history.contest", players=contest.players)
        yield from packed(lead, describe.house_rules(contest.rules, texts))
        rows = [
            ("", label, str(mark.total), _when(mark.past.started), texts.listed(_holders(mark)))
            for label, mark in (("ATH", extremes.high), ("ATL", extremes.low))
        ]
        yield from aligned(rows, left=(4,))


def _league(found: history.History, texts: Texts) -> Iterator[str]:
    rows = [
        (
            player.name,
            str(player.games),
            str(player.wins),
            describe.decimal(player.mean_total, texts),
            texts("history.percent", percent=round(100 * player.share_made)),
            _signed(player.balance, texts),
            ", ".join(f"{count}× {title}" for title, count in player.titles.most_common()),
        )
        for player in stats.league(found.games)
    ]
    if rows:
        yield from ("", texts("history.heading.league"))
        heading = [texts(f"history.league.{column}") for column in _LEAGUE_COLUMNS]
        yield from aligned([heading, *rows], left=(0, 6))


def _signed(balance: Fraction, texts: Texts) -> str:
    amount = str(balance) if balance.denominator == 1 else describe.decimal(float(balance), texts)
    return f"+{amount}" if balance > 0 else amount


def _holders(mark: stats.Mark) -> list[str]:
    return [mark.past.game.players[seat] for seat in mark.seats]


def _when(started: int) -> str:
    return datetime.fromtimestamp(started).isoformat(" ", "minutes")


def _as_json(found: history.History) -> dict[str, object]:
    def mark(mark: stats.Mark) -> dict[str, object]:
        return {"total": mark.total, "names": _holders(mark), "hash": mark.past.hash}

    games = [
        {
            "players": past.game.players,
            **asdict(stats.result(past.game)),
            "hash": past.hash,
            "table": past.table,
            "started": past.started,
            "rules": rule_values(past.game.rules),
            "record": str(found.paths[past.hash]),
        }
        for past in found.games
    ]
    league = [
        {
            "name": player.name,
            "games": player.games,
            "wins": player.wins,
            "mean_total": player.mean_total,
            "bids": player.bids,
            "bids_made": player.bids_made,
            "titles": player.titles,
            "balance": float(player.balance),
        }
        for player in stats.league(found.games)
    ]
    all_time = [
        {
            "players": contest.players,
            "rules": rule_values(contest.rules),
            "high": mark(e.high),
            "low": mark(e.low),
        }
        for contest, e in stats.extremes(found.games).items()
    ]
    skipped = list(map(str, found.skipped))
    return {"games": games, "league": league, "all_time": all_time, "skipped": skipped}
