"""Reads what this laptop brings to a lobby, and notes the club and the rules of a table that has started."""

import time
from pathlib import Path

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client.notices import Status
from p2p_selbu.errors import Problem
from p2p_selbu.game.evening import Club, GameName
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.peer.lobby.tonight import NOTHING_REMEMBERED, Remembered
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.frames import GameSummary
from p2p_selbu.session.lifecycle import TableSession
from p2p_selbu.store import clubs, tonight
from p2p_selbu.store.history import lookup


async def recall(home: Path) -> Remembered:
    with unforeseen.contained("reading the evening's games"):
        return await trio.to_thread.run_sync(_read, home, abandon_on_cancel=True)
    return NOTHING_REMEMBERED


def _read(home: Path) -> Remembered:
    """Read the clubs, and the games to bring, oldest first. One that we left and lack has a hash of zeros."""
    own, listed = tonight.read(home), clubs.known(home)
    marks, _ = lookup.refresh(home, tables=dict(own.names), verifies_if=lambda _: True)
    brought = own.brought(marks, int(time.time()))
    games = tuple(GameName(bytes.fromhex(table), bytes.fromhex(end) or bytes(32)) for table, end in brought)
    summaries = {}
    for _, past in lookup.records_of(home, marks, dict(brought)):
        people = tuple(past.game.players[seat] for seat in past.game.people)
        summaries[past.name] = GameSummary(people[:MAX_SEATS], past.game.rules.stake)
    ids = {"", *(each.club.id.hex() for each in listed)}
    entries = sorted(marks.files.values(), key=lambda each: each.started)
    newest = {each.club: each.table for each in entries if each.club not in ids}
    unlisted = [past for _, past in lookup.records_of(home, marks, newest.values())]
    return Remembered(games, summaries, clubs.known(home, unlisted) if unlisted else listed)


def remember_table(
    session: TableSession, club: Club | None, now: Charter | None = None, *, is_chosen: bool = False
) -> None:
    """Note the table at which we have a seat. `now` is its charter, once all its people have signed.

    Until then no lasting key counts, since a host can copy a member's from an earlier game.
    """
    home, first = session.settings.home, session.journal.contents.charter
    assert first is not None
    try:
        clubs.remember(home, first, now or first.shortened(), club, is_chosen=is_chosen)
    except Problem as problem:
        if club:
            session.router.emit(Status("lobby.club.not-saved", problem=problem))
