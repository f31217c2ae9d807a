"""Turn a stream into a link to a known key: a greeting, mutual TLS 1.3, then the password.

There is no authority to vouch for a key, so each side names its certificate in the greeting, and
TLS proves that it holds that one. Whether the key is welcome is for the caller to say.
`protocol/links.md` has the bytes.
"""

import struct
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2p_selbu.errors import FrameTooBig, JoinRefused, Unreachable
from p2p_selbu.net.link import MAX_FRAME, STREAM_ERRORS, Link, cause, lost
from p2p_selbu.net.password import Guesses, check_password, offer_password
from p2p_selbu.net.tls import Credentials, key_of
from p2p_selbu.protocol.versions import VERSIONS, is_enough, newest

MAGIC = b"selbup2p"
MAX_CERTIFICATE = 1024
HANDSHAKE_SECONDS = 8

_VERSION_AND_LENGTH = struct.Struct(">HH")
_MAX_PASSWORD_FRAME = 33


class OtherVersion(JoinRefused):
    """The other end greeted with a protocol version that this link cannot have."""

    def __init__(self, ours: int, theirs: int) -> None:
        super().__init__("link.version", ours=ours, theirs=theirs)
        self.theirs = theirs


class LinkAuth:
    """Our key and certificate, and the password that we both offer and require on every link.

    Making one raises a `Problem` if TLS cannot work.
    """

    def __init__(self, private_key: Ed25519PrivateKey, password: str | None) -> None:
        self.key = private_key.public_key().public_bytes_raw()
        self.password = password
        self.credentials = Credentials(private_key)
        self.guesses = Guesses()
        # Better to fail now than to turn every guest away without a word.
        self.credentials.context(self.credentials.certificate, server=True)


async def dial(stream: trio.abc.Stream, auth: LinkAuth, version: int, key: bytes | None = None) -> Link:
    """Shake hands as the side that connected. The caller sets the timeout.

    With `key`, anyone else is left before they get a guess at the password.
    """
    async with _closed_on_failure(stream):
        await _greet(stream, auth, version)
        theirs, certificate = await _read_greeting(stream)
        if theirs != version:
            raise OtherVersion(version, theirs)
        if key not in (None, key_of(certificate)):
            raise JoinRefused("door.other-table")
        link = await _secure(stream, auth, certificate, version, server=False)
        await offer_password(link, auth.key, auth.password)
    link.limit_frames(MAX_FRAME)
    return link


async def answer(stream: trio.abc.Stream, auth: LinkAuth, oldest_version: Callable[[], int]) -> Link:
    """Shake hands as the side that listened, in the dialer's version. The caller sets the timeout."""
    async with _closed_on_failure(stream):
        theirs, certificate = await _read_greeting(stream)
        version = theirs if theirs in VERSIONS and is_enough(theirs, oldest_version()) else newest()
        await _greet(stream, auth, version)
        if theirs != version:
            raise OtherVersion(version, theirs)
        link = await _secure(stream, auth, certificate, version, server=True)
        await check_password(link, auth.key, auth.password, auth.guesses)
    link.limit_frames(MAX_FRAME)
    return link


@asynccontextmanager
async def _closed_on_failure(stream: trio.abc.Stream) -> AsyncIterator[None]:
    try:
        yield
    except BaseException as error:
        await trio.aclose_forcefully(stream)
        if isinstance(error, STREAM_ERRORS):
            raise lost(error) from None
        if isinstance(error, FrameTooBig):
            raise Unreachable("link.not-selbu", detail=cause(error)) from None
        raise


async def _greet(stream: trio.abc.Stream, auth: LinkAuth, version: int) -> None:
    certificate = auth.credentials.certificate
    await stream.send_all(MAGIC + _VERSION_AND_LENGTH.pack(version, len(certificate)) + certificate)


async def _read_greeting(stream: trio.abc.Stream) -> tuple[int, bytes]:
    header = await _read(stream, len(MAGIC) + _VERSION_AND_LENGTH.size, starting=MAGIC)
    version, length = _VERSION_AND_LENGTH.unpack_from(header, len(MAGIC))
    if length > MAX_CERTIFICATE:
        raise Unreachable("link.not-selbu", detail=f"a certificate of {length} bytes")
    return version, await _read(stream, length)


async def _read(stream: trio.abc.Stream, size: int, *, starting: bytes = b"") -> bytes:
    """Read exactly `size` bytes, since what follows belongs to TLS.

    Raises if they do not begin as `starting`.
    """
    data = b""
    while len(data) < size:
        if not (more := await stream.receive_some(size - len(data))):
            raise lost()
        data += more
        if not starting.startswith(data[: len(starting)]):
            raise Unreachable("link.not-selbu", detail=f"the greeting does not begin with {MAGIC.decode()}")
    return data


async def _secure(
    stream: trio.abc.Stream, auth: LinkAuth, certificate: bytes, version: int, *, server: bool
) -> Link:
    key = key_of(certificate)
    tls = trio.SSLStream(stream, auth.credentials.context(certificate, server=server), server_side=server)
    await tls.do_handshake()
    # OpenSSL also accepts a certificate that the trusted one has signed, which may hold any key.
    if tls.getpeercert(binary_form=True) != certificate:
        raise Unreachable("link.not-selbu", detail="the certificate in TLS is not the one in the greeting")
    link = Link(tls, key, version)
    link.limit_frames(_MAX_PASSWORD_FRAME)
    return link
