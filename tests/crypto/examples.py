"""Three seats' keys, and cards encrypted for them."""

from dataclasses import replace

from p2p_selbu.crypto.deck import Ciphertext, fresh_deck
from p2p_selbu.crypto.group import ORDER, secret_times, secret_times_g
from p2p_selbu.crypto.hashing import Context, Stream, digest
from p2p_selbu.crypto.keys import DeckKey, joint_key

CONTEXT = Context(digest("table"), 7, digest("prev"), 1)
OTHER_CONTEXTS = {
    "table": replace(CONTEXT, table_id=digest("another table")),
    "step": replace(CONTEXT, step=8),
    "prev": replace(CONTEXT, prev=digest("another prev")),
    "seat": replace(CONTEXT, seat=2),
}
KEYS = [DeckKey(digest("seed", seat)) for seat in range(3)]
KEY, OTHER_KEY = KEYS[1], KEYS[2]
JOINT = joint_key([key.public for key in KEYS])


def masked(card, mask, public):
    return Ciphertext(card.a + secret_times_g(mask), card.b + secret_times(mask, public))


def encrypted(numbers, public):
    stream = Stream("masks")
    return tuple(masked(fresh_deck(public)[number], stream.below(ORDER), public) for number in numbers)


def inverse(scalar):
    return pow(scalar, -1, ORDER)


def chi_square(counts, kinds):
    """Pearson's statistic of a Counter against `kinds` equally likely outcomes."""
    expected = counts.total() / kinds
    unseen = kinds - len(counts)
    return sum((seen - expected) ** 2 / expected for seen in counts.values()) + unseen * expected
