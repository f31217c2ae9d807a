"""What makes thousands of games affordable. Every proof is still made, and checked once."""

from contextlib import ExitStack, contextmanager
from functools import lru_cache
from unittest.mock import patch

from p2p_selbu.crypto.deck import fresh_deck
from p2p_selbu.game import engine, rules
from p2p_selbu.game.cards import DECK
from p2p_selbu.table import messages, position, referee


@contextmanager
def shortcuts(cards=None):
    """Peers share their verdicts on identical bytes. With `cards`, they play with that many of the 52."""
    with ExitStack() as stack:
        for module, name in (referee, "check_shuffle"), (messages, "is_signed"):
            stack.enter_context(patch.object(module, name, lru_cache(1024)(getattr(module, name))))
        if cards:
            numbers = sorted(13 * (n % 3) + n // 3 for n in range(cards))
            small = tuple(DECK[number] for number in numbers)
            stack.enter_context(patch.object(rules, "DECK", small))
            stack.enter_context(patch.object(engine, "DECK", small))
            stack.enter_context(
                patch.object(
                    position, "fresh_deck", lambda joint: tuple(fresh_deck(joint)[n] for n in numbers)
                )
            )
        yield
