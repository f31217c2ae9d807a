"""Find a table and ask what it is, before we choose the key to join it with."""

from collections.abc import Sequence
from dataclasses import dataclass

import trio

from p2p_selbu.client.commands import GivePassword, PickTable
from p2p_selbu.client.notices import ChooseTable, NeedPassword, Status
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.errors import PasswordNeeded, Problem, Unreachable
from p2p_selbu.net.addresses import Address, parse_address, parse_listen
from p2p_selbu.net.dial import Target, dial, first_answer
from p2p_selbu.net.discovery import lan
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.protocol.wire.charter import Charter, free_name
from p2p_selbu.protocol.wire.frames import Draft, Elsewhere, Hello, OldRelease, Refusal, Started
from p2p_selbu.session.rematch import throwaway_auth
from p2p_selbu.session.router import CommandRouter

_STAGGER_SECONDS = 0.5
_MAX_ATTEMPTS = 10
_PAUSE_SECONDS = 0.2


@dataclass(frozen=True, slots=True)
class ProbedTable:
    """A table that answered: where, with which key and password, and whether it has started."""

    address: Address
    key: bytes
    password: str | None
    charter: Charter | None  # None while it is a lobby
    version: int  # the newest that the program there speaks
    shown: Charter  # the charter, or the lobby's draft


async def discover(router: CommandRouter, options: SessionSettings, ours: Charter | None) -> list[Address]:
    """Find a table on the LAN. Of several, ask which, unless one looks like the game that `ours` began."""
    if parse_listen(options.listen).is_loopback:
        raise Unreachable("join.loopback")
    if options.interactive:
        router.emit(Status("join.searching"))
    tables = await lan.find_tables(until_first=True)
    if not tables:
        raise Unreachable("join.none-found")
    if ours:
        hosted = tuple(each for each in tables if each.started and each.host == ours.names[0])
        tables = tuple(each for each in hosted if each.players == len(ours.roster)) or hosted or tables
    place = 0 if len(tables) == 1 else -1
    if place and not options.interactive:
        raise Problem("join.several", tables=[f"{table.host} ({table.addresses[0]})" for table in tables])
    while not 0 <= place < len(tables):
        place = (await router.ask(ChooseTable(tables), PickTable)).place
    return [parse_address(text) for text in tables[place].addresses]


async def old_release(probed: ProbedTable, charter: Charter) -> tuple[str, ...]:
    """Ask who at a started table has release 1.0, as far as the player whom we have reached knows."""
    if VERSIONS[probed.version].is_release_1:
        member = charter.member_with(probed.key)
        return () if member is None else (charter.names[member],)
    link, answer = await dial(probed.address, throwaway_auth(probed.password), Hello("late"))
    await link.aclose()
    return tuple(free_name(name, ()) for name in answer.names) if isinstance(answer, OldRelease) else ()


async def look(
    router: CommandRouter,
    options: SessionSettings,
    addresses: Sequence[Address],
    remembered: str | None = None,
) -> ProbedTable:
    """Ask what is at these addresses, under a throwaway key: which of ours to use depends on the answer.

    `remembered` is a password from a journal, for a table that wants one when none is given.
    """
    password, attempts = options.password, 0
    while True:
        try:
            address, link, answer = await first_answer(
                map(Target, addresses), throwaway_auth(password), Hello("look"), delay=_STAGGER_SECONDS
            )
        except PasswordNeeded as problem:
            was_typed = password is not None and (password != remembered or password == options.password)
            if password is None and remembered:
                password = remembered
            elif options.interactive:
                password = (await router.ask(NeedPassword(was_typed), GivePassword)).text
            else:
                raise problem if was_typed else PasswordNeeded("link.password-needed") from None
            continue
        await link.aclose()
        attempts += 1
        match answer:
            case Draft() | Started():
                charter = answer.charter if isinstance(answer, Started) else None
                return ProbedTable(address, link.key, password, charter, link.version, answer.charter)
            case Elsewhere() if attempts < _MAX_ATTEMPTS:
                addresses = [parse_address(answer.address)]
                if not addresses[0].is_loopback and parse_listen(options.listen).is_loopback:
                    raise Problem("join.elsewhere", address=str(addresses[0]))
            case Refusal(reason="not-yet") if attempts < _MAX_ATTEMPTS:
                await trio.sleep(_PAUSE_SECONDS)
            case _:
                raise Unreachable("door.not-yet")
