"""The bytes of a seat's remembered verdicts.

    "SELBU-VERDICTS\\n", version (2 bytes), then one tag for each step message that was found sound
    tag: the first 16 bytes of HMAC-SHA-256 over the whole signed message, under a key from the seed

Only the seed's holder can make a tag, and a tag names one message and nothing else. So whatever is done
to the file can only make a message unknown, and that one is checked again.
"""

import hmac
from collections.abc import Callable, Iterable

from p2p_selbu.crypto.hashing import digest

# Raise it whenever a check on step messages gets stricter, so that older verdicts are forgotten.
VERSION = 1
HEAD = b"SELBU-VERDICTS\n" + VERSION.to_bytes(2)
TAG_BYTES = 16


class Verdicts:
    """The set of signed messages that this seat has checked and found sound."""

    def __init__(
        self, seed: bytes, tags: bytes = b"", append: Callable[[bytes], None] = lambda _: None
    ) -> None:
        """Start from the `tags` stored so far. `append` stores more, and need not be durable."""
        self._key = digest("verdicts", seed, VERSION)
        self._tags = {tags[at : at + TAG_BYTES] for at in range(0, len(tags), TAG_BYTES)}
        self._append = append

    def __contains__(self, blob: bytes) -> bool:
        return self._tag(blob) in self._tags

    def add(self, blobs: Iterable[bytes]) -> None:
        if new := [tag for tag in map(self._tag, blobs) if tag not in self._tags]:
            self._tags.update(new)
            self._append(b"".join(new))

    def _tag(self, blob: bytes) -> bytes:
        return hmac.digest(self._key, blob, "sha256")[:TAG_BYTES]
