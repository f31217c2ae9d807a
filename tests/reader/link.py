"""A link's handshake outside TLS: the greetings, and the password step in plain integers."""

import hmac
import unicodedata
from functools import cache
from hashlib import sha256

from tests.reader.wire import need

P = 2**255 - 19
L = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P)
IDENTITY = 0, 1
DIALER, ANSWERER = b"selbu-p2p/1/link/dialer", b"selbu-p2p/1/link/answerer"


def add(first, second):
    (x1, y1), (x2, y2) = first, second
    twist = D * x1 * x2 * y1 * y2
    return (x1 * y2 + x2 * y1) * pow(1 + twist, -1, P) % P, (y1 * y2 + x1 * x2) * pow(1 - twist, -1, P) % P


@cache
def times(scalar, point):
    total = IDENTITY
    for bit in f"{scalar:b}":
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


G = decode(b"\x58" + b"\x66" * 31)
BLINDS = {
    b"A": decode(bytes.fromhex("15cfd18e385952982b6a8f8c7854963b58e34388c8e6dae891db756481a02312")),
    b"B": decode(bytes.fromhex("f04f2e7eb734b2a8f8b472eaf9c3c632576ac64aea650b496a8a20ff00e583c3")),
}


def answer_version(greeting, oldest):
    """The version that answers this greeting, at a table that allows none below `oldest`."""
    need(greeting.startswith(b"selbup2p"), "greeting-magic")
    need(int.from_bytes(greeting[10:12]) <= 1024, "long-certificate")
    theirs = int.from_bytes(greeting[8:10])
    return theirs if oldest <= theirs <= 3 else 3


class Exchange:
    """One side of the password step. `letter` is `A` for the dialer, and `B` for the answerer."""

    def __init__(self, letter, scalar, password):
        self._pw = unicodedata.normalize("NFKC", password).encode()
        extracted = hmac.digest(b"", self._pw, "sha256")
        first = hmac.digest(extracted, b"SPAKE2 pw\x01", "sha256")
        second = hmac.digest(extracted, first + b"SPAKE2 pw\x02", "sha256")
        self._w, self._scalar = int.from_bytes((first + second)[:48]) % L, scalar
        self._other = b"B" if letter == b"A" else b"A"
        self.element = letter + encode(add(times(scalar, G), times(self._w, BLINDS[letter])))

    def confirmations(self, theirs, dialer, answerer):
        """The dialer's confirmation and the answerer's, from the other's element and the two keys."""
        need(len(theirs) == 33, "long-element")
        need(theirs[:1] == self._other, "element-letter")
        need(theirs[1:] != self.element[1:], "own-element")
        point = decode(theirs[1:33])
        need(point != IDENTITY, "element-is-identity")
        need(times(L, point) == IDENTITY, "element-outside-the-group")  # and so does one off the curve
        shared = times(self._scalar, add(point, times(L - self._w, BLINDS[self._other])))
        hashed = [sha256(part).digest() for part in (self._pw, DIALER + dialer, ANSWERER + answerer)]
        elements = [each[1:] for each in sorted((self.element, theirs))]
        key = sha256(b"".join([*hashed, *elements, encode(shared)])).digest()
        return hmac.digest(key, DIALER, "sha256"), hmac.digest(key, ANSWERER, "sha256")
