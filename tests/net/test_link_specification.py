"""A dialer written from protocol/links.md alone, with none of the product's code, gets a link."""

import re
import secrets
import ssl
from functools import partial
from pathlib import Path

import msgpack
import pytest
import spake2
import trio
import trio.testing
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2p_selbu.errors import Problem
from p2p_selbu.net import handshake
from p2p_selbu.net.handshake import LinkAuth
from p2p_selbu.net.password import _Exchange
from tests.crypto.reference import hash_of
from tests.net.linked import answer, both, certificate_for, identity, shake
from tests.reader.link import BLINDS, Exchange, L, encode
from tests.reader.vectors import LINKS, bytes_of

SPECIFICATION = (Path(__file__).parents[2] / "protocol" / "links.md").read_text(encoding="utf-8")
EACH_LINK = pytest.mark.parametrize("vector", LINKS.values(), ids=map(str, LINKS))


def peers_of(vector):
    return [{k: bytes.fromhex(v) for k, v in peer.items() if k != "side"} for peer in vector["peers"]]


def session_of(vector):
    return [(row["from"], row["what"], bytes_of(row)) for row in vector["session"]]


def frame(data):
    return len(data).to_bytes(4, "big") + data


async def read(stream, size):
    data = b""
    while len(data) < size:
        more = await stream.receive_some(size - len(data))
        assert more
        data += more
    return data


async def test_the_specification_is_enough_to_join_a_table_with_a_password(tmp_path):
    key = Ed25519PrivateKey.generate()
    certificate = certificate_for(key, "any name", key, "any name")
    pem, der = serialization.Encoding.PEM, certificate.public_bytes(serialization.Encoding.DER)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "own.pem").write_bytes(certificate.public_bytes(pem) + private)
    near, far = trio.testing.memory_stream_pair()

    async def dial():
        await near.send_all(b"selbup2p\x00\x01" + len(der).to_bytes(2, "big") + der)
        assert await read(near, 10) == b"selbup2p\x00\x01"
        theirs = await read(near, int.from_bytes(await read(near, 2), "big"))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.load_verify_locations(cadata=theirs)
        context.load_cert_chain(tmp_path / "own.pem")
        tls = trio.SSLStream(near, context)

        exchange = Exchange(b"A", secrets.randbelow(L), "blåbær")
        await tls.send_all(frame(exchange.element))
        assert tls.version() == "TLSv1.3"
        assert await read(tls, 4) == b"\0\0\0\x21"
        keys = key.public_key(), x509.load_der_x509_certificate(theirs).public_key()
        own, other = exchange.confirmations(await read(tls, 33), *(each.public_bytes_raw() for each in keys))
        assert await read(tls, 36) == frame(other)
        await tls.send_all(frame(own) + frame(b"hei"))

    _, link = await both(dial(), answer(far, identity("blåbær")))
    assert (link.key, await link.receive()) == (key.public_key().public_bytes_raw(), b"hei")


def private_key(peer):
    return Ed25519PrivateKey.from_private_bytes(hash_of("signing-key", peer["seed"]))


@EACH_LINK
def test_the_vectors_certificates_and_greetings_are_as_specified(vector):
    for peer in peers_of(vector):
        certificate = x509.load_der_x509_certificate(der := peer["certificate"])
        certificate.verify_directly_issued_by(certificate)
        assert certificate.public_key() == private_key(peer).public_key()
        assert certificate.public_key().public_bytes_raw() == peer["key"]
        assert certificate.subject.rfc4514_string() == f"CN={peer['key'].hex()}"
        assert (certificate.serial_number, len(certificate.extensions)) == (1, 0)
        assert (
            peer["greeting"]
            == b"selbup2p" + vector["version"].to_bytes(2) + len(der).to_bytes(2, "big") + der
        )


def test_the_readers_blinding_points_are_those_on_the_page():
    assert re.findall(r"(?m)^[MN] = (\w+)$", SPECIFICATION) == [encode(p).hex() for p in BLINDS.values()]


@EACH_LINK
def test_the_vectors_session_fetches_the_entry_that_each_side_lists(vector):
    sent = {(side, what): data[4:] for side, what, data in session_of(vector)}
    assert sent["dialer", "hello"] == b"\0" + msgpack.packb(
        ["knock", "link", None, bytes.fromhex(vector["table"])]
    )
    for one, other in ("dialer", "answerer"), ("answerer", "dialer"):
        id_ = hash_of("entry", b"\1", sent[one, "entry"][65:])
        assert sent[one, "have"] == b"\0" + msgpack.packb(["have", id_])
        assert sent[other, "want"] == b"\0" + msgpack.packb(["want", id_])


def fix_the_scalars(monkeypatch, peers):
    for name, peer in zip(("SPAKE2_A", "SPAKE2_B"), peers, strict=True):
        fixed = partial(getattr(spake2, name), entropy_f=lambda size, s=peer["scalar"]: s.rjust(size, b"\0"))
        monkeypatch.setattr(spake2, name, fixed)


@pytest.mark.parametrize("row", LINKS[3]["greetings"], ids=lambda row: row["name"])
async def test_the_program_answers_each_greeting_as_the_vector_says(row):
    near, far = trio.testing.memory_stream_pair()
    await near.send_all(bytes_of(row))
    await near.send_eof()
    with pytest.raises(Problem) as caught:
        await handshake.answer(far, identity(), lambda: row["oldest"])
    answered, version = await near.receive_some(10), (row["outcome"] or {}).get("answer")
    assert answered == (b"selbup2p" + version.to_bytes(2) if version else b"")
    assert (caught.value.key == "link.version") == (answered not in (b"", bytes_of(row)[:10]))


@pytest.mark.parametrize("row", LINKS[3]["elements"], ids=lambda row: row["name"])
def test_the_program_refuses_each_false_element(row, monkeypatch):
    fix_the_scalars(monkeypatch, peers := peers_of(LINKS[3]))
    exchange = _Exchange(LINKS[3]["password"], *(peer["key"] for peer in peers), dialing=False)
    with pytest.raises(Problem):
        exchange.confirmations(bytes_of(row))


@EACH_LINK
async def test_the_program_sends_the_vectors_bytes_on_a_link(vector, monkeypatch):
    peers, session = peers_of(vector), session_of(vector)
    fix_the_scalars(monkeypatch, peers)
    streams, sent = trio.testing.memory_stream_pair(), {}

    def recording(kind):
        async def send_all(stream, data, real=kind.send_all):
            sent.setdefault(stream, []).append(bytes(data))
            await real(stream, data)

        monkeypatch.setattr(kind, "send_all", send_all)

    recording(trio.StapledStream)
    recording(trio.SSLStream)
    near, far = await shake(
        *(LinkAuth(private_key(peer), vector["password"]) for peer in peers),
        streams=streams,
        version=vector["version"],
    )
    for side, _, data in session[4:]:
        speaker, listener = (near, far) if side == "dialer" else (far, near)
        await speaker.send([data[4:]])
        assert await listener.receive() == data[4:]
    assert [sent[stream][0] for stream in streams] == [peer["greeting"] for peer in peers]
    inside_tls = [b"".join(chunks) for stream, chunks in sent.items() if isinstance(stream, trio.SSLStream)]
    assert inside_tls == [
        b"".join(data for who, _, data in session if who == side) for side in ("dialer", "answerer")
    ]
