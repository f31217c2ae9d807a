"""A dialer written from protocol/links.md alone, with none of the product's code, gets a link."""

import hmac
import json
import re
import secrets
import ssl
import unicodedata
from functools import partial
from hashlib import sha256
from pathlib import Path

import msgpack
import spake2
import trio
import trio.testing
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2p_selbu.net.handshake import LinkAuth
from tests.crypto.reference import hash_of
from tests.net.linked import answer, both, certificate_for, identity, shake

SPECIFICATION = (Path(__file__).parents[2] / "protocol" / "links.md").read_text(encoding="utf-8")
VECTOR = json.loads((Path(__file__).parents[2] / "protocol/vectors/checks/link.json").read_bytes())
PEERS = [{k: bytes.fromhex(v) for k, v in peer.items() if k != "side"} for peer in VECTOR["peers"]]
SESSION = [(row["from"], row["what"], bytes.fromhex(row["bytes"])) for row in VECTOR["session"]]
P = 2**255 - 19
L = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P)


def add(first, second):
    (x1, y1), (x2, y2) = first, second
    twist = D * x1 * x2 * y1 * y2
    return (x1 * y2 + x2 * y1) * pow(1 + twist, -1, P) % P, (y1 * y2 + x1 * x2) * pow(1 - twist, -1, P) % P


def times(scalar, point):
    total = (0, 1)
    for bit in f"{scalar % L:b}":
        total = add(total, total)
        total = add(total, point) if bit == "1" else total
    return total


def encode(point):
    return (point[1] | (point[0] & 1) << 255).to_bytes(32, "little")


def decode(data):
    odd, y = divmod(int.from_bytes(data, "little"), 2**255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, P) % P
    x = pow(square, (P + 3) // 8, P)
    if x * x % P != square:
        x = x * pow(2, (P - 1) // 4, P) % P
    return (x if x & 1 == odd else P - x), y


def password_scalar(pw):
    extracted = hmac.digest(b"", pw, "sha256")
    first = hmac.digest(extracted, b"SPAKE2 pw\x01", "sha256")
    second = hmac.digest(extracted, first + b"SPAKE2 pw\x02", "sha256")
    return int.from_bytes((first + second)[:48], "big") % L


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

        m, n = (decode(bytes.fromhex(text)) for text in re.findall(r"(?m)^[MN] = (\w+)$", SPECIFICATION))
        pw = "blåbær".encode()
        x, w = secrets.randbelow(L), password_scalar(pw)
        big_x = encode(add(times(x, decode(b"\x58" + b"\x66" * 31)), times(w, m)))
        await tls.send_all(frame(b"A" + big_x))
        assert tls.version() == "TLSv1.3"
        assert await read(tls, 5) == b"\0\0\0\x21B"
        big_y = await read(tls, 32)
        k = encode(times(x, add(decode(big_y), times(-w, n))))
        id_a = b"selbu-p2p/1/link/dialer" + key.public_key().public_bytes_raw()
        their_key = x509.load_der_x509_certificate(theirs).public_key().public_bytes_raw()
        id_b = b"selbu-p2p/1/link/answerer" + their_key
        shared = sha256(
            b"".join(sha256(part).digest() for part in (pw, id_a, id_b)) + big_x + big_y + k
        ).digest()
        assert await read(tls, 36) == frame(hmac.digest(shared, b"selbu-p2p/1/link/answerer", "sha256"))
        await tls.send_all(frame(hmac.digest(shared, b"selbu-p2p/1/link/dialer", "sha256")) + frame(b"hei"))

    _, link = await both(dial(), answer(far, identity("blåbær")))
    assert (link.key, await link.receive()) == (key.public_key().public_bytes_raw(), b"hei")


def private_key(peer):
    return Ed25519PrivateKey.from_private_bytes(hash_of("signing-key", peer["seed"]))


def test_the_vectors_certificates_and_greetings_are_as_specified():
    for peer in PEERS:
        certificate = x509.load_der_x509_certificate(der := peer["certificate"])
        certificate.verify_directly_issued_by(certificate)
        assert certificate.public_key() == private_key(peer).public_key()
        assert certificate.public_key().public_bytes_raw() == peer["key"]
        assert certificate.subject.rfc4514_string() == f"CN={peer['key'].hex()}"
        assert (certificate.serial_number, len(certificate.extensions)) == (1, 0)
        assert peer["greeting"] == b"selbup2p\x00\x02" + len(der).to_bytes(2, "big") + der


def test_the_vectors_password_step_is_as_specified():
    m, n = (decode(bytes.fromhex(text)) for text in re.findall(r"(?m)^[MN] = (\w+)$", SPECIFICATION))
    pw = unicodedata.normalize("NFKC", VECTOR["password"]).encode()
    w, base = password_scalar(pw), decode(b"\x58" + b"\x66" * 31)
    x, y = (int.from_bytes(peer["scalar"], "big") for peer in PEERS)
    big_x, big_y = encode(add(times(x, base), times(w, m))), encode(add(times(y, base), times(w, n)))
    dialer, answerer = b"selbu-p2p/1/link/dialer", b"selbu-p2p/1/link/answerer"
    hashed = b"".join(sha256(p).digest() for p in (pw, dialer + PEERS[0]["key"], answerer + PEERS[1]["key"]))
    key = sha256(hashed + big_x + big_y + encode(times(x * y, base))).digest()
    sent = (
        b"A" + big_x,
        b"B" + big_y,
        hmac.digest(key, answerer, "sha256"),
        hmac.digest(key, dialer, "sha256"),
    )
    assert [data for _, _, data in SESSION[:4]] == list(map(frame, sent))


def test_the_vectors_session_fetches_the_entry_that_each_side_lists():
    sent = {(side, what): data[4:] for side, what, data in SESSION}
    assert sent["dialer", "hello"] == b"\0" + msgpack.packb(
        ["knock", "link", None, bytes.fromhex(VECTOR["table"])]
    )
    for one, other in ("dialer", "answerer"), ("answerer", "dialer"):
        id_ = hash_of("entry", b"\1", sent[one, "entry"][65:])
        assert sent[one, "have"] == b"\0" + msgpack.packb(["have", id_])
        assert sent[other, "want"] == b"\0" + msgpack.packb(["want", id_])


async def test_the_program_sends_the_vectors_bytes_on_a_link(monkeypatch):
    for name, peer in zip(("SPAKE2_A", "SPAKE2_B"), PEERS, strict=True):
        fixed = partial(getattr(spake2, name), entropy_f=lambda size, s=peer["scalar"]: s.rjust(size, b"\0"))
        monkeypatch.setattr(spake2, name, fixed)
    streams, sent = trio.testing.memory_stream_pair(), {}

    def recording(kind):
        async def send_all(stream, data, real=kind.send_all):
            sent.setdefault(stream, []).append(bytes(data))
            await real(stream, data)

        monkeypatch.setattr(kind, "send_all", send_all)

    recording(trio.StapledStream)
    recording(trio.SSLStream)
    near, far = await shake(
        *(LinkAuth(private_key(peer), VECTOR["password"]) for peer in PEERS), streams=streams, version=2
    )
    for side, _, data in SESSION[4:]:
        speaker, listener = (near, far) if side == "dialer" else (far, near)
        await speaker.send([data[4:]])
        assert await listener.receive() == data[4:]
    assert [sent[stream][0] for stream in streams] == [peer["greeting"] for peer in PEERS]
    inside_tls = [b"".join(chunks) for stream, chunks in sent.items() if isinstance(stream, trio.SSLStream)]
    assert inside_tls == [
        b"".join(data for who, _, data in SESSION if who == side) for side in ("dialer", "answerer")
    ]
