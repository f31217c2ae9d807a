"""Measures each proof's processor time, in units of one constant-time multiplication in the same run."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

from btclib_secp256k1 import ecdh

from p2p_selbu.crypto.deck import fresh_deck, open_own, strip
from p2p_selbu.crypto.group import G
from p2p_selbu.crypto.hashing import Context, digest
from p2p_selbu.crypto.keys import DeckKey, joint_key
from p2p_selbu.crypto.shares import check_shares, make_shares
from p2p_selbu.crypto.shuffle import check_shuffle, shuffle
from p2p_selbu.crypto.void import check_void, prove_void

_RUNS = 9
# Windows counts processor time in ticks of 16 ms, so a sample must be several ticks long.
_SAMPLE_SECONDS = 0.06


@contextmanager
def unit_samples() -> Iterator[list[float]]:
    """Sample the processor time of one `ecdh.shared_point` call, ten times a second while the block runs."""
    unit, samples, stop = _unit(), list[float](), threading.Event()

    def sample() -> None:
        while not stop.wait(0.1):
            unit()  # to warm the caches
            start = time.thread_time()
            for _ in range(10):
                unit()
            samples.append((time.thread_time() - start) / 10)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        stop.set()
        thread.join()


def measure() -> dict[str, float]:
    """Time each job in units. The unit is timed anew beside every sample, as a machine's speed drifts."""
    unit = _unit()
    return {
        name: median(_seconds(job) / _seconds(unit) for _ in range(_RUNS)) for name, job in _jobs().items()
    }


def _unit() -> Callable[[], object]:
    # Uncompressed, as a compressed point would add a square root to the unit and flatter every figure.
    point, scalar = G.encoded, digest("bench")
    return lambda: ecdh.shared_point(point, scalar)


def _seconds(job: Callable[[], object]) -> float:
    start, calls = time.process_time(), 0
    while (spent := time.process_time() - start) < _SAMPLE_SECONDS:
        for _ in range(batch := calls + 1):
            job()
        calls += batch
    return spent / calls


def _jobs() -> dict[str, Callable[[], object]]:
    context = Context(digest("bench"), 1, digest("bench"), 0)
    key, other = DeckKey(digest("bench", 0)), DeckKey(digest("bench", 1))
    joint = joint_key([key.public, other.public])
    # Not the fresh deck: its cards all have G in them, which is quicker to multiply.
    deck = check_shuffle(
        context, joint, fresh_deck(joint), *shuffle(context, other, joint, fresh_deck(joint))
    )
    shuffled = shuffle(context, key, joint, deck)
    forty, one = make_shares(context, key, deck[:40]), make_shares(context, key, deck[:1])

    shares = check_shares(context, other.public, deck, *make_shares(context, other, deck))
    stripped = [strip(card, [share]) for card, share in zip(deck, shares, strict=True)]
    hand = [card for card in stripped if open_own(key, card) >= 13][:9]
    numbers = [open_own(key, card) for card in hand]
    void = prove_void(context, key, 0, hand, numbers)
    return {
        "shuffle and prove, 52 cards": lambda: shuffle(context, key, joint, deck),
        "check a shuffle, 52 cards": lambda: check_shuffle(context, joint, deck, *shuffled),
        "make shares, 40 cards": lambda: make_shares(context, key, deck[:40]),
        "check shares, 40 cards": lambda: check_shares(context, key.public, deck[:40], *forty),
        "make a share, 1 card": lambda: make_shares(context, key, deck[:1]),
        "check a share, 1 card": lambda: check_shares(context, key.public, deck[:1], *one),
        "prove a void, 9 cards": lambda: prove_void(context, key, 0, hand, numbers),
        "check a void, 9 cards": lambda: check_void(context, key.public, 0, hand, void),
    }
