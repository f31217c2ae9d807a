"""Derives the five cards that players compare aloud, to be sure that they sit at one table.

Only the table's id and the committed values of the first lot go in. A message's id or a position's hash
would not do: the last to open could vary those. `protocol/threats.md` has the argument.
"""

from collections.abc import Sequence

from p2p_selbu.crypto.hashing import Stream
from p2p_selbu.game.cards import DECK, Card
from p2p_selbu.protocol.wire.codec import unpack
from p2p_selbu.protocol.wire.messages import Entry, Lot, Step

CARDS = 5


def table_code(table_id: bytes, lots: Sequence[Entry]) -> tuple[Card, ...]:
    """Derive the five cards from the table's id and the openings of the first lot, in member order."""
    opened: list[Lot] = [unpack(lot.message.body, Lot) for lot in lots if isinstance(lot.message, Step)]
    order = Stream("table-code", table_id, *(lot.value for lot in opened)).permutation(len(DECK))
    return tuple(DECK[number] for number in order[:CARDS])
