"""Polls the others' ports after a game, for the `RematchPlan` in `peer`, which decides the rematch."""

import secrets
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from p2p_selbu.client.interface import Emit
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.net.addresses import Address
from p2p_selbu.net.dial import Target, first_answer
from p2p_selbu.net.handshake import LinkAuth
from p2p_selbu.peer.lobby.rematch import POLL_SECONDS
from p2p_selbu.peer.next_table import Ending
from p2p_selbu.protocol.wire.frames import Control, Hello
from p2p_selbu.store.history.evening import OwnEvening


@dataclass(frozen=True, slots=True)
class PastTable:
    """What a table leaves for the next one: a rematch, or a new lobby after a start that failed."""

    ending: Ending
    addresses: Mapping[int, Sequence[Address]]  # by person
    settings: SessionSettings  # with the name, password and `listen` that held at this table
    port: int | None
    evening: OwnEvening | None = None  # whose bill its end screen showed


def throwaway_auth(password: str | None) -> LinkAuth:
    return LinkAuth(Signer(secrets.token_bytes(32)).private_key, password)


@asynccontextmanager
async def polling(
    past: PastTable, emit: Emit, on_poll: Callable[[], None] = lambda: None
) -> AsyncIterator[None]:
    """Poll the others about a rematch while the block runs, and pass their answers to the plan and screen."""
    plan, auth = past.ending.plan, throwaway_auth(past.settings.password)

    async def poll(person: int) -> None:
        while True:
            began = trio.current_time()
            reply, before = await _look(past.addresses[person], auth, plan.poll), plan.answers
            plan.hear(person, reply, trio.current_time() - began + POLL_SECONDS)
            if plan.answers != before:
                emit(plan.answers)
            on_poll()
            await trio.sleep(POLL_SECONDS)

    emit(plan.answers)
    async with trio.open_nursery() as nursery:
        for person in plan.others:
            nursery.start_soon(poll, person)
        yield
        nursery.cancel_scope.cancel()


async def _look(addresses: Sequence[Address], auth: LinkAuth, poll: Hello) -> Control | Problem:
    try:
        _, link, reply = await first_answer(map(Target, addresses), auth, poll)
    except Problem as problem:
        return problem
    await link.aclose()
    return reply
