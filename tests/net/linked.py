"""Two ends of a handshake, run side by side, and certificates for them."""

from datetime import datetime

import trio
import trio.testing
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2p_selbu.errors import Problem
from p2p_selbu.net import handshake
from p2p_selbu.net.handshake import LinkAuth


def identity(password=None):
    return LinkAuth(Ed25519PrivateKey.generate(), password)


async def dial(stream, auth, version=3):
    return await handshake.dial(stream, auth, version)


async def answer(stream, auth):
    return await handshake.answer(stream, auth, lambda: 1)


def certificate_for(key, subject, signer, issuer, *, authority=False):
    def named(name):
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])

    builder = x509.CertificateBuilder(
        named(issuer), named(subject), key.public_key(), 2, datetime(2000, 1, 1), datetime(9000, 1, 1)
    ).add_extension(x509.BasicConstraints(authority, None), critical=True)
    return builder.sign(signer, None if isinstance(signer, Ed25519PrivateKey) else hashes.SHA256())


async def both(*coroutines):
    """What each returned, or the Problem that it raised."""
    outcomes = [None] * len(coroutines)

    async def run(index):
        try:
            outcomes[index] = await coroutines[index]
        except Problem as problem:
            outcomes[index] = problem

    with trio.fail_after(60):
        async with trio.open_nursery() as nursery:
            for index in range(len(coroutines)):
                nursery.start_soon(run, index)
    return outcomes


async def shake(dialer, answerer, *, streams=None, version=3):
    near, far = streams or trio.testing.memory_stream_pair()
    return await both(dial(near, dialer, version=version), answer(far, answerer))


def key_of_problem(outcome):
    assert isinstance(outcome, Problem), outcome
    return outcome.key
