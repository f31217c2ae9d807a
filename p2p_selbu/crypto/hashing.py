"""Tagged hashes, commitments, and the deterministic generator that every secret and lot is drawn from."""

from dataclasses import dataclass
from hashlib import sha256

_DOMAIN = "selbu-p2p/1/"
SEED_SIZE = 32


def digest(tag: str, *parts: bytes | int) -> bytes:
    """Hash the parts under a tag, with SHA-256.

    Each part goes in with its kind and length, so no two lists of parts give the same input.
    """
    state = sha256()
    for part in ((_DOMAIN + tag).encode(), *parts):
        # Decimal digits, because they fit any integer that a peer may send.
        kind, content = (b"i", b"%d" % part) if isinstance(part, int) else (b"b", part)
        state.update(kind + len(content).to_bytes(8))
        state.update(content)
    return state.digest()


@dataclass(frozen=True, slots=True)
class Context:
    """The table, step and member that a proof or commitment is bound to. It holds in no other context."""

    table_id: bytes
    step: int
    prev: bytes
    seat: int

    @property
    def parts(self) -> tuple[bytes, int, bytes, int]:
        return self.table_id, self.step, self.prev, self.seat


def commit(purpose: str, context: Context, value: bytes | int, salt: bytes) -> bytes:
    return digest("commit/" + purpose, *context.parts, value, salt)


class Stream:
    """A deterministic source of random bytes: SHA-256 in counter mode.

    Its output is secret exactly when one of the parts is.
    """

    def __init__(self, tag: str, *parts: bytes | int) -> None:
        self._key = digest("stream/" + tag, *parts)
        self._blocks = 0
        self._unread = b""

    def take(self, n: int) -> bytes:
        while len(self._unread) < n:
            self._unread += sha256(self._key + self._blocks.to_bytes(8)).digest()
            self._blocks += 1
        taken, self._unread = self._unread[:n], self._unread[n:]
        return taken

    def below(self, n: int) -> int:
        """Draw uniformly from `range(n)`.

        A miss is drawn again, since a remainder would favour low numbers.
        """
        if n < 1:
            raise ValueError(f"no number is at least 0 and below {n}")
        bits = (n - 1).bit_length()
        while True:
            drawn = int.from_bytes(self.take((bits + 7) // 8)) & ((1 << bits) - 1)
            if drawn < n:
                return drawn

    def permutation(self, n: int) -> list[int]:
        """Draw uniformly from all orders of `range(n)` (Fisher and Yates)."""
        order = list(range(n))
        for i in range(n - 1, 0, -1):
            j = self.below(i + 1)
            order[i], order[j] = order[j], order[i]
        return order
