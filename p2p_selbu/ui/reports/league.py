"""`selbu-p2p history`: games among people and their league table, practice, and the all-time marks."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from fractions import Fraction
from pathlib import Path

from p2p_selbu.client.clubs import find_club
from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.standings import ranking
from p2p_selbu.game.state import Game
from p2p_selbu.store import clubs
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history import names, stats
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.people import Spellings, name_key
from p2p_selbu.store.home import real_path, records_folder
from p2p_selbu.ui import describe, rules_text
from p2p_selbu.ui.options.house_rules import rule_values
from p2p_selbu.ui.reports import disputes, sheet_csv
from p2p_selbu.ui.terminal.columns import aligned, packed
from p2p_selbu.ui.terminal.progress import meter
from p2p_selbu.ui.texts import Texts

_LEAGUE_COLUMNS = ("name", "games", "wins", "mean", "made", "balance", "titles")


def load(home: Path, texts: Texts) -> history.History:
    """Load the finished games, with a progress bar while new records are verified."""
    with meter("history.verifying", texts) as progress:
        return history.load(home, progress)


def show(
    home: Path,
    texts: Texts,
    *,
    as_json: bool,
    as_csv: bool,
    club: str | None = None,
    since: datetime | None = None,
) -> None:
    found, same, complaints, heading = _select(home, texts, club, since)
    for complaint in complaints:
        print(complaint, file=sys.stderr)
    if as_json:
        print(json.dumps(_as_json(found, same)))
    elif as_csv:
        # Bytes, or Windows would re-encode them and double each carriage return.
        sys.stdout.buffer.write(
            sheet_csv.export(((texts.when(p.started), p.game) for p in found.games), texts)
        )
        # The columns have no place for a mark, and a script may take a line on standard error for a failure.
        told = (each for each in found.disputes(found.games) if each.rivals or sys.stderr.isatty())
        for note in disputes.notes(told, texts):
            print(note, file=sys.stderr)
    else:
        print("\n".join(_listing(home, found, same, texts, heading)))


def lines(home: Path, texts: Texts, club: str | None = None, since: datetime | None = None) -> list[str]:
    """Give the history's listing and then what was skipped, as lines for a screen to show."""
    found, same, complaints, heading = _select(home, texts, club, since)
    return [*_listing(home, found, same, texts, heading), *complaints]


def read(home: Path, texts: Texts) -> tuple[history.History, Spellings, list[str]]:
    """Load the games and the merged names, and give a line for each file that was not used."""
    found = load(home, texts)
    complaints = [texts.problem(problem) for problem in found.skipped.values()]
    try:
        return found, names.read(home), complaints
    except Problem as problem:
        return found, {}, [*complaints, texts.problem(problem)]


def _select(
    home: Path, texts: Texts, club: str | None, since: datetime | None
) -> tuple[history.History, Spellings | None, list[str], list[str]]:
    """Do as `read` for one club or season, and give its heading too. A club takes no merged names."""
    found, same, complaints = read(home, texts)
    heading = []
    if club is not None:
        unusable = clubs.FILE.problems(home)
        complaints += map(texts.problem, unusable)
        if not (chosen := find_club(known := clubs.known(home, found.games), club)):
            key = "history.no-such-club" if known else "history.no-clubs"
            raise next(iter(unusable), InvalidInput(key, name=club, names=[each.label for each in known]))
        found = found.of_club(chosen.club.id, clubs.games(home, chosen.club.id))
        heading.append(texts("history.of-club", name=chosen.label))
    if since:
        found = found.since(since)
        heading.append(texts("history.since", since=format(since, texts("describe.date-format"))))
    return found, same if club is None else None, complaints, heading


def _listing(
    home: Path, found: history.History, same: Spellings | None, texts: Texts, heading: Sequence[str]
) -> list[str]:
    if not found.games:
        return [
            *heading,
            texts("history.none-chosen" if heading else "history.empty", folder=records_folder(home)),
        ]
    sections = [heading, *(section for section in _sections(found, same, texts) if len(section) > 1)]
    return [line for section in sections if section for line in ("", *section)][1:]


def _sections(found: history.History, same: Spellings | None, texts: Texts) -> Iterator[list[str]]:
    """Yield the sections of the history, each as a heading and its lines."""
    people, practice = _split(found.games)
    league = stats.league(people, same, bots=False)
    yield [texts("history.heading.games"), *_games(found, texts, practice=False)]
    hints = () if same is None else _merge_hints(league, people, texts)
    yield [texts("history.heading.league"), *_league(league, texts), *hints]
    yield [texts("history.heading.practice"), *_games(found, texts, practice=True)]
    yield [texts("history.heading.practice-league"), *_league(stats.league(practice, same), texts)]
    yield [texts("history.heading.all-time"), *_extremes(found, texts)]


def _split(games: Sequence[PastGame]) -> tuple[list[PastGame], list[PastGame]]:
    people = [past for past in games if not past.game.is_solo]
    return people, [past for past in games if past.game.is_solo]


def _games(found: history.History, texts: Texts, *, practice: bool) -> Iterator[str]:
    # `replay N` counts in the whole history.
    numbers = {past.table: number for number, past in enumerate((found.whole or found).games, 1)}
    digits = len(str(len(numbers)))
    for past in found.games:
        if past.game.is_solo == practice:
            yield from packed(
                f"{numbers[past.table]:>{digits}}  {texts.when(past.started)} ", _standings(past.game, texts)
            )
            yield " " * (digits + 2) + texts.listed([found.paths[past.hash]])
            yield from (" " * (digits + 2) + note for note in disputes.notes(found.disputes([past]), texts))


def _merge_hints(league: Iterable[stats.LeagueRow], games: Sequence[PastGame], texts: Texts) -> Iterator[str]:
    for group in names.alike(player.name for player in league):
        if not names.two_people(set(map(name_key, group)), games):
            # The names are other people's text, and this line may be pasted into a shell.
            is_plain = all(name.replace(" ", "").replace("-", "").isalnum() for name in group)
            # The spelling with æ, ø or å goes last, and so is the one that is kept.
            typed = [f'"{name}"' if " " in name else name for name in sorted(group, key=str.isascii)[::-1]]
            if is_plain:
                yield texts("history.alike", names=texts.listed(group), typed=" ".join(typed))


def _standings(game: Game, texts: Texts) -> list[str]:
    end = stats.result(game)
    entries = []
    for _, seat in ranking(game):
        notes = [texts("history.won")] if seat in end.winners else []
        if gone := game.why_out(seat):
            notes.append(describe.why_out(gone, texts))
        notes += (
            texts(f"history.{each.how}", round=each.round, before=each.before)
            for each in game.seated
            if each.seat == seat and (each.how == "late" or each.changes_person)
        )
        entries.append(f"{game.players[seat]} {end.totals[seat]}" + f" ({', '.join(notes)})" * bool(notes))
    entries += [texts("finish.history")] if end.early else []
    return entries if end.complete else [*entries, texts("history.incomplete")]


def _extremes(found: history.History, texts: Texts) -> Iterator[str]:
    for contest, extremes in stats.extremes(found.games).items():
        lead = texts("history.contest", players=contest.players)
        yield from packed(lead, rules_text.house_rules(contest.rules, texts, contest.players))
        rows = [
            (
                "",
                label,
                str(mark.total),
                texts.when(mark.past.started),
                texts.listed(_holders(mark)) + f" ({texts('dispute.word')})" * bool(mark.past.disputed),
            )
            for label, mark in (("ATH", extremes.high), ("ATL", extremes.low))
        ]
        yield from aligned(rows, left=(4,))


def _league(players: Iterable[stats.LeagueRow], texts: Texts) -> Iterator[str]:
    rows = [
        (
            player.name,
            str(player.games),
            str(player.wins),
            describe.decimal(player.mean_total, texts),
            texts("history.percent", percent=round(100 * player.share_made)),
            signed(player.balance, texts),
            ", ".join(f"{count}× {title}" for title, count in player.titles.most_common()),
        )
        for player in players
    ]
    if rows:
        heading = [texts(f"history.league.{column}") for column in _LEAGUE_COLUMNS]
        yield from aligned([heading, *rows], left=(0, 6))


def signed(balance: Fraction, texts: Texts) -> str:
    amount = str(balance) if balance.denominator == 1 else describe.decimal(float(balance), texts)
    return f"+{amount}" if balance > 0 else amount


def _holders(mark: stats.Mark) -> list[str]:
    return [mark.past.game.players[seat] for seat in mark.seats]


def _as_json(found: history.History, same: Spellings | None) -> dict[str, object]:
    def mark(mark: stats.Mark) -> dict[str, object]:
        return {"total": mark.total, "names": _holders(mark), "hash": mark.past.hash}

    def ending(past: PastGame) -> dict[str, object]:
        return {
            "hash": past.hash,
            "record": str(real_path(found.paths[past.hash])),
            "disputed": past.disputed,
        }

    games = [
        {
            "players": past.game.players,
            **asdict(stats.result(past.game)),
            **ending(past),
            "rivals": list(map(ending, found.rivals.get(past.table, ()))),
            "roster_changed": past.game.roster_changed,
            "practice": past.game.is_solo,
            "club": past.club.name if past.club else None,
            "table": past.table,
            "started": past.started,
            "rules": rule_values(past.game.rules),
        }
        for past in found.games
    ]
    league = list(map(_row, stats.league(found.games, same)))
    people = list(map(_row, stats.league(_split(found.games)[0], same, bots=False)))
    all_time = [
        {
            "players": contest.players,
            "rules": rule_values(contest.rules),
            "high": mark(e.high),
            "low": mark(e.low),
        }
        for contest, e in stats.extremes(found.games).items()
    ]
    skipped = [str(real_path(path)) for path in found.skipped]
    return {"games": games, "league": league, "people": people, "all_time": all_time, "skipped": skipped}


def _row(player: stats.LeagueRow) -> dict[str, object]:
    return {
        "name": player.name,
        "games": player.games,
        "wins": player.wins,
        "mean_total": player.mean_total,
        "bids": player.bids,
        "bids_made": player.bids_made,
        "titles": player.titles,
        "balance": float(player.balance),
    }
