"""Flip a bit in every byte of a record, and cut it at every length: python scripts/flip_record.py [FILE]

Each copy must be refused with the place of the fault. Verdicts on unchanged messages are remembered,
or this would check the same shuffles a hundred thousand times.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from unittest.mock import patch

from p2p_selbu.errors import Problem
from p2p_selbu.protocol import record, referee
from p2p_selbu.protocol.wire import messages

DEFAULT = Path(__file__).resolve().parent.parent / "protocol" / "vectors" / "vote.selbu"
_PURE = (
    (messages, "is_signed"),
    (referee, "check_possession"),
    (referee, "check_shuffle"),
)


def damaged(data: bytes) -> Iterator[tuple[str, bytes]]:
    for at in range(len(data)):
        yield f"byte {at} flipped", data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]
        yield f"cut at {at}", data[:at]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=DEFAULT)
    data = parser.parse_args().file.read_bytes()
    for module, name in _PURE:
        patch.object(module, name, lru_cache(4096)(getattr(module, name))).start()
    record.check_record(data)
    verdicts: Counter[str] = Counter()
    for what, copy in damaged(data):
        try:
            record.check_record(copy)
        except Problem as problem:
            verdicts[problem.key] += 1
        else:
            verdicts["ACCEPTED"] += 1
            print(f"accepted: {what}", flush=True)
    print(f"{len(data)} bytes:", ", ".join(f"{count} {key}" for key, count in verdicts.most_common()))
    return 1 if verdicts["ACCEPTED"] else 0


if __name__ == "__main__":
    sys.exit(main())
