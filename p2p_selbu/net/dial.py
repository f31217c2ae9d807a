"""Open a link to another peer: connect, shake hands, say what we want, and read the answer."""

import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

import trio

from p2p_selbu import unforeseen
from p2p_selbu.errors import JoinRefused, Problem, Unreachable
from p2p_selbu.net import handshake, sockets
from p2p_selbu.net.addresses import Address
from p2p_selbu.net.handshake import HANDSHAKE_SECONDS, LinkAuth, OtherVersion
from p2p_selbu.net.link import Link, cause
from p2p_selbu.protocol.versions import VERSIONS, newest
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.codec import MAX_BYTES, Garbled
from p2p_selbu.protocol.wire.frames import Control, Hello

_log = logging.getLogger(__name__)


class Target(NamedTuple):
    """An address to dial, and the key that must answer there, or None if any will do."""

    address: Address
    key: bytes | None = None


# Ctrl-C between two lines of a handshake can leave its clean-up to run after trio has gone.
@trio.lowlevel.enable_ki_protection
async def dial(
    address: Address, auth: LinkAuth, hello: Hello, *, key: bytes | None = None, version: int | None = None
) -> tuple[Link, Control]:
    """Open a link, send the hello, and give the link with its first answer.

    With `key`, nobody else is told what we came for.

    `version` is a started table's. Without it the link has the newest that both ends speak.
    """
    try:
        link, answer = await _dial(address, auth, hello, key, version)
    except Problem as problem:
        _log.info("dialling %s has failed: %s", address, cause(problem))
        raise
    except Exception as error:
        unforeseen.report(error, f"dialling {address}")
        raise Unreachable("log.link", address=str(address)) from None
    name, told = link.key.hex()[:8], frames.summary(answer)
    _log.info(
        "link %s: to %s at version %d, to %s; it answers %s", name, address, link.version, hello.purpose, told
    )
    return link, answer


@trio.lowlevel.enable_ki_protection
async def _dial(
    address: Address, auth: LinkAuth, hello: Hello, key: bytes | None, version: int | None
) -> tuple[Link, Control]:
    with trio.move_on_after(HANDSHAKE_SECONDS):
        link = await _connect(address, auth, key, version)
        try:
            link.limit_frames(MAX_BYTES)
            await link.send(
                [frames.encode(hello if hello.fits(VERSIONS[link.version]) else hello.shortened())]
            )
            return link, frames.decode(await link.receive())
        except BaseException as error:
            await link.aclose()
            if isinstance(error, Garbled):
                raise Problem("door.garbled", detail=str(error)) from None
            raise
    raise Unreachable("door.no-answer", address=str(address))


async def _connect(address: Address, auth: LinkAuth, key: bytes | None, version: int | None) -> Link:
    stream = await sockets.connect(address)
    try:
        return await handshake.dial(stream, auth, version or newest(), key)
    except OtherVersion as refusal:
        if version or refusal.theirs not in VERSIONS:
            raise
        return await _connect(address, auth, key, refusal.theirs)


async def first_answer(
    targets: Iterable[Target],
    auth: LinkAuth,
    hello: Hello,
    *,
    delay: float = 0.25,
    version: int | None = None,
    accept: Callable[[Control], bool] = lambda _: True,
    on_failure: Callable[[Target, Problem], None] = lambda *_: None,
) -> tuple[Address, Link, Control]:
    """Dial each target when the one before has failed or has had `delay` seconds. The first accepted wins.

    If there is none, the first failure is raised. Where any key will do, a refusal is the table's
    own, and ends the search at once.
    """
    answers: list[tuple[Address, Link, Control]] = []
    problems: list[Problem] = []

    @trio.lowlevel.enable_ki_protection
    async def attempt(target: Target, is_over: trio.Event) -> None:
        try:
            link, answer = await dial(target.address, auth, hello, key=target.key, version=version)
        except Problem as problem:
            problems.append(problem)
            on_failure(target, problem)
            if isinstance(problem, JoinRefused) and target.key is None:
                problems[:] = [problem]
                nursery.cancel_scope.cancel()
        else:
            if accept(answer) and not answers:
                answers.append((target.address, link, answer))
                nursery.cancel_scope.cancel()
            else:
                await link.aclose()
        is_over.set()

    try:
        async with trio.open_nursery() as nursery:
            for target in targets:
                nursery.start_soon(attempt, target, is_over := trio.Event())
                with trio.move_on_after(delay):
                    await is_over.wait()
    except BaseException:
        for _, link, _ in answers:
            await link.aclose()
        raise
    if not answers:
        raise problems[0] if problems else Unreachable("door.not-yet")
    return answers[0]
