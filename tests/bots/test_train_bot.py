import numpy as np
import pytest

from p2p_selbu.bots.strong import network
from p2p_selbu.bots.strong.features import play_inputs
from scripts.train_bot.self_play import beginners, deal, practise


def test_the_script_learns_networks_of_the_shape_that_ships():
    for name, learner in zip(("bidder", "player"), beginners(np.random.default_rng(1)), strict=True):
        shipped = {key: value.shape for key, value in network.learned(name).items()}
        assert {key: value.shape for key, value in learner.weights.items()} == shipped


def test_a_gradient_matches_the_change_that_a_nudge_makes():
    rng = np.random.default_rng(1)
    _, player = beginners(rng)
    inputs = play_inputs(deal(4, 3, (0,), 5, rng), 1.0, 0.0)
    at_out, at_logits = rng.normal(size=(5, 2)), rng.normal(size=(3, 5))

    def run(weights):
        summary = network.summarise(weights, inputs)
        choice = network.score_cards(weights, inputs, summary)
        return summary, choice, (summary.out * at_out).sum() + (choice.logits * at_logits).sum()

    summary, choice, loss = run(player.weights)
    player.blame(inputs, summary, at_out, choice, at_logits)
    for name, slope in player.slopes.items():
        size = np.linalg.norm(slope)
        _, _, nudged = run(player.weights | {name: player.weights[name] + 1e-3 * slope / size})
        assert (nudged - loss) / 1e-3 == pytest.approx(size, rel=0.05), name


def test_practice_makes_more_bids():
    rng = np.random.default_rng(1)
    learners, made = beginners(rng), []
    for _ in range(60):
        made.append(practise(*learners, 16, 0.03, rng))
        for learner in learners:
            learner.step(0.01)
    assert np.mean(made[-20:]) > np.mean(made[:10]) + 0.1
