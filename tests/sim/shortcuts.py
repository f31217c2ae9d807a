"""What makes thousands of games affordable. Every proof is still made, and checked once."""

from contextlib import ExitStack, contextmanager
from functools import lru_cache
from unittest.mock import patch

from p2p_selbu.crypto import group
from p2p_selbu.crypto.deck import fresh_deck
from p2p_selbu.game import rules, state
from p2p_selbu.game.cards import DECK
from p2p_selbu.protocol import intake, log, pending, position, referee, steps
from p2p_selbu.protocol.wire import frames, messages, request
from p2p_selbu.protocol.wire.messages import Closing, Naming, Reply, Vote, Whereabouts

# Each gives a value that never changes, from its arguments alone.
_SHARED = (
    (referee, "check_shuffle"),
    (messages, "is_signed"),
    (messages, "read_message"),
    (messages, "digest"),
    (request, "is_signed"),
    (frames, "decode"),
    (group, "shared_point"),
)


def _shared_point(point, scalar, *, compressed):
    """The same product in half the time, since nobody here can time a secret."""
    return group.public_times(int.from_bytes(scalar), group.Point.decode(point)).encoded


@contextmanager
def shortcuts(cards=None):
    """Peers share their verdicts on identical bytes. With `cards`, they play with that many of the 52."""
    with ExitStack() as stack:
        stack.enter_context(patch.object(group, "shared_point", _shared_point))
        for module, name in _SHARED:
            stack.enter_context(patch.object(module, name, lru_cache(1024)(getattr(module, name))))
        if cards:
            numbers = sorted(13 * (n % 3) + n // 3 for n in range(cards))
            small = tuple(DECK[number] for number in numbers)
            for module in rules, state:
                stack.enter_context(patch.object(module, "DECK", small))
            stack.enter_context(
                patch.object(
                    position, "fresh_deck", lambda joint: tuple(fresh_deck(joint)[n] for n in numbers)
                )
            )
        yield


@contextmanager
def shared_steps(on_judged):
    """Within one game, each step message is judged once and each step is closed once, for all peers.

    `on_judged` hears of every message that a peer asks to have judged.
    """
    verdicts, outcomes = {}, {}

    def judge(position, step, real=referee.judge):
        on_judged(step)
        if step not in verdicts:
            verdicts[step] = real(position, step)
        return verdicts[step]

    def close(position, ids, said, real=steps.close):
        if (key := tuple(ids)) not in outcomes:
            outcomes[key] = real(position, ids, said)
        return outcomes[key]

    with patch.object(referee, "judge", judge), patch.object(steps, "close", close):
        yield


def one_card_rounds(rounds, *, but=None):
    """A game that is long in rounds and short in messages. The round `but` has two cards."""
    sizes = tuple(1 + (number == but) for number in range(1, rounds + 1))
    return patch.object(rules.HouseRules, "hand_sizes", lambda self, seats: sizes)


@contextmanager
def low_limits():
    """Limits that a short flood reaches, and that honest seats in a short game do not."""
    with (
        patch.dict(log.MAX_ASIDES, {Vote: 100, Closing: 100, Whereabouts: 30, Naming: 10, Reply: 40}),
        patch.object(intake, "MAX_SIDELINE_BYTES", 96 * 1024),
        patch.object(intake, "MAX_FRUITLESS_CHECKS", 32),
        patch.object(pending, "MAX_PENDING", 32),
        patch.object(pending, "MAX_PENDING_BYTES", 64 * 1024),
    ):
        yield
