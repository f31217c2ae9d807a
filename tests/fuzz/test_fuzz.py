"""A short, seeded run of every fuzz target. scripts/fuzz.py runs the same ones for as long as you like."""

import msgpack
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.fuzz import hostile_table
from tests.fuzz.decoders import TARGETS
from tests.fuzz.dice import Dice
from tests.sim.shortcuts import shortcuts

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=30)
    | st.binary(max_size=70),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def grafted(tree, dice, value):
    """Still msgpack, and the right shape but for one branch."""
    if not isinstance(tree, list | dict) or not tree or dice.rarely():
        return value
    key = dice.pick(list(tree) if isinstance(tree, dict) else range(len(tree)))
    tree[key] = grafted(tree[key], dice, value)
    return tree


def mutants(sample, dice, value):
    yield dice.splice(sample)
    yield sample[: dice.below(len(sample))]
    for start in (0, 1):
        try:
            tree = msgpack.unpackb(sample[start:])
        except ValueError:
            continue
        yield sample[:start] + msgpack.packb(grafted(tree, dice, value))


@pytest.mark.parametrize("name", TARGETS)
def test_only_our_own_errors_come_out_of_a_decoder(name):
    target, make_samples = TARGETS[name]
    samples = make_samples()
    for sample in samples:
        target(sample)

    @settings(seeded, max_examples=60)
    @given(st.binary(min_size=32, max_size=32), values)
    def run(data, value):
        dice = Dice(data)
        for mutant in (data, *mutants(dice.pick(samples), dice, value)):
            target(mutant)

    run()


def test_no_signed_nonsense_crashes_or_frames_an_honest_peer():
    logs = []

    @settings(seeded, max_examples=25)
    @given(st.randoms(use_true_random=True))
    def run(rng):
        logs.append(hostile_table.play(rng.randbytes(200)))

    with shortcuts(hostile_table.CARDS):
        run()
    # A game that got nowhere would pass too.
    assert any(log.epochs for log in logs)
    assert {log.charter.version for log in logs if log.dealt} == {1, 2, 3}
    assert any(log.tree.before for log in logs)
    assert any(log.contested for log in logs)
