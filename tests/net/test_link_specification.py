"""A dialer written from protocol/links.md alone, with none of the product's code, gets a link."""

import hmac
import re
import secrets
import ssl
from hashlib import sha256
from pathlib import Path

import trio
import trio.testing
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.net.linked import answer, both, certificate_for, identity

SPECIFICATION = (Path(__file__).parents[2] / "protocol" / "links.md").read_text(encoding="utf-8")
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
