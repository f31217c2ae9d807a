"""Show that both ends of a link know the table's password, without giving it to either.

SPAKE2 (Abdalla and Pointcheval, 2005) runs inside TLS with the two keys as its identities, so an
exchange cannot be passed on to another link, and a stranger gets one guess for each connection:

    dialer    -> its element, or an empty frame if it has no password
    answerer  -> its element, or an empty frame if it has none; then its confirmation
    dialer    -> its confirmation
"""

import hmac
import unicodedata
from collections.abc import Callable
from typing import TypeVar

import trio

from p2p_selbu.errors import JoinRefused, PasswordNeeded, Unreachable
from p2p_selbu.net.link import Link

_T = TypeVar("_T")
_DIALER = b"selbu-p2p/1/link/dialer"
_ANSWERER = b"selbu-p2p/1/link/answerer"
_HAS_PASSWORD = b"B"  # what an element starts with, sent alone when there is nothing to answer
# Short enough that a seat at the back of a full queue of handshakes is still let in in time.
SECONDS_FOR_A_GUESS = 0.05


class Guesses:
    """Limits password guessing: one attempt at a time, with a pause after each that is not right.

    That bounds both the guessing and the processor time that strangers can take from the table.
    """

    def __init__(self) -> None:
        self._turn = trio.StrictFIFOLock()
        self._last_was_right = trio.Event()
        self._rest_until = float("-inf")

    async def take(self, work: Callable[[], _T]) -> tuple[_T, trio.Event]:
        """Run the work of one guess in its turn. Gives its result, and an event to set if it was right."""
        async with self._turn:
            with trio.move_on_at(self._rest_until):
                await self._last_was_right.wait()
            self._last_was_right = trio.Event()
            try:
                return await trio.to_thread.run_sync(work), self._last_was_right
            finally:
                self._rest_until = trio.current_time() + SECONDS_FOR_A_GUESS


class _Exchange:
    """One side of the password exchange. It takes milliseconds of plain Python, so it runs on a thread."""

    def __init__(self, password: str, reconnector: bytes, answerer: bytes, dialing: bool) -> None:
        import spake2

        # A command line that is not UTF-8 arrives with lone surrogates.
        secret = unicodedata.normalize("NFKC", password).encode("utf-8", "surrogatepass")
        side = spake2.SPAKE2_A if dialing else spake2.SPAKE2_B
        self._state = side(secret, idA=_DIALER + reconnector, idB=_ANSWERER + answerer)
        self.element: bytes = self._state.start()

    def confirmations(self, theirs: bytes) -> tuple[bytes, bytes]:
        """Work out the confirmations that the dialer and the answerer must send, from the other's element."""
        from spake2 import SPAKEError
        from spake2.ed25519_basic import NotOnCurve

        if len(theirs) != len(self.element):
            raise Unreachable("link.not-selbu", detail=f"a SPAKE2 element of {len(theirs)} bytes")
        try:
            key = self._state.finish(theirs)
        except (SPAKEError, NotOnCurve, ValueError):
            raise Unreachable("link.not-selbu", detail="SPAKE2 refuses the element") from None
        return hmac.digest(key, _DIALER, "sha256"), hmac.digest(key, _ANSWERER, "sha256")


async def offer_password(link: Link, own_key: bytes, password: str | None) -> None:
    if not password:
        await link.send([b""])
        if await link.receive():
            raise PasswordNeeded("link.password-needed")
        return
    exchange = await trio.to_thread.run_sync(_Exchange, password, own_key, link.key, True)
    await link.send([exchange.element])
    if not (element := await link.receive()):
        raise JoinRefused("link.password-unwanted")
    ours, theirs = await trio.to_thread.run_sync(exchange.confirmations, element)
    confirmation = await link.receive()
    # Sent even when theirs is wrong, so that both ends can name the cause.
    await link.send([ours])
    _compare(confirmation, theirs)


async def check_password(link: Link, own_key: bytes, password: str | None, guesses: Guesses) -> None:
    element = await link.receive()
    if not password:
        await link.send([b""])
        if element:
            raise JoinRefused("link.password-unwanted")
        return
    if not element:
        await link.send([_HAS_PASSWORD])
        raise PasswordNeeded("link.password-needed")

    def reply() -> tuple[bytes, bytes, bytes]:
        exchange = _Exchange(password, link.key, own_key, dialing=False)
        return exchange.element, *exchange.confirmations(element)

    (own_element, theirs, ours), was_right = await guesses.take(reply)
    await link.send([own_element, ours])
    _compare(await link.receive(), theirs)
    was_right.set()


def _compare(confirmation: bytes, expected: bytes) -> None:
    if not hmac.compare_digest(confirmation, expected):
        raise PasswordNeeded("link.password-wrong")
