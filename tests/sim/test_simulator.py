"""A few seeds of the simulator, and proof that it can fail. `scripts/simulate.py` runs thousands."""

from dataclasses import replace

import pytest

from p2p_selbu.net.exchange import Exchange
from p2p_selbu.net.mesh import Mesh
from p2p_selbu.store.journal import Journal
from p2p_selbu.table import recovery, referee, steps, tree
from p2p_selbu.table.seat import Secrets
from tests.sim import machine
from tests.sim.random_game import simulate
from tests.sim.shortcuts import shortcuts
from tests.sim.story import assert_one_game
from tests.sim.world import World


@pytest.mark.parametrize("seed", range(1, 11))
def test_every_check_holds_through_random_faults_and_cheats(seed):
    assert simulate(seed)["games"] == 1


def test_one_seed_gives_one_game():
    assert simulate(3) == simulate(3)


@pytest.mark.parametrize("start", range(3))
def test_a_power_cut_at_every_write_and_send_costs_nothing(start):
    """One machine is cut off again and again, each time one operation later than the last."""
    with shortcuts(4):
        world = World(2, seed=start)
        victim, boot, cuts = world.machines[0], world.machines[0].boot, []

        def boot_with_a_fuse():
            victim.crash_after(start + len(cuts) % 12, down_for=0.1)
            cuts.append(world.now)
            boot()

        victim.boot = boot_with_a_fuse
        victim.crash_after(start, down_for=0.1)
        world.finish()
        assert len(cuts) > 10
        assert_one_game(world.machines, {})


def never_syncs(monkeypatch):
    monkeypatch.setattr(Journal, "sync", lambda self: None)


def forgets_its_last_words(monkeypatch):
    def parse(data, real=machine.parse):
        contents = real(data)
        del contents.blobs[-3:]
        return contents

    monkeypatch.setattr(machine, "parse", parse)
    monkeypatch.setattr(Mesh, "is_caught_up", True)


def reveals_early(monkeypatch):
    def close(position, ids, said, real=steps.close):
        after, events = real(position, ids, said)
        return (replace(after, owing=after.owing[:1]) if after.phase == "commit" else after), events

    monkeypatch.setattr(steps, "close", close)


def reuses_its_lot(monkeypatch):
    monkeypatch.setattr(Secrets, "_secret", lambda self, purpose, context: self._seed)


def blames_a_bid_of_two(monkeypatch):
    def judge(position, step, real=referee.judge):
        if (said := real(position, step)).number == 2:
            raise referee.Cheat("illegal-bid")
        return said

    monkeypatch.setattr(referee, "judge", judge)


def never_fetches(monkeypatch):
    monkeypatch.setattr(Exchange, "fetch", lambda self, now: None)


def goes_on_from_the_first_round(monkeypatch):
    monkeypatch.setattr(
        tree, "latest_base", lambda ballots: next(n for n in [*ballots[0].base.lineage()][::-1] if n.is_base)
    )


def follows_any_minority(monkeypatch):
    def put_out(log, base, out, active):
        return next((each for each in log.tree.bases if active <= each.gone), None)

    monkeypatch.setattr(recovery, "_put_out", put_out)


PLANTED = [
    (never_syncs, 1, "before it was on disk"),
    (forgets_its_last_words, 2, "signed two things"),
    (reveals_early, 1, "opened before all were locked"),
    (reuses_its_lot, 1, "lot was used twice"),
    (blames_a_bid_of_two, 1, "is blamed"),
    (never_fetches, 7, "a sound game was lost"),
    (goes_on_from_the_first_round, 6, "undone"),
    (follows_any_minority, 82, "gave up its seat"),
]


@pytest.mark.parametrize(("plant", "seed", "complaint"), PLANTED)
def test_the_simulator_finds_a_planted_bug(monkeypatch, plant, seed, complaint):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        simulate(seed)
