"""A network that is being learned: its first weights, its gradients, and the step that follows them."""

from collections import defaultdict

import numpy as np

from p2p_selbu.bots.strong.features import Inputs
from p2p_selbu.bots.strong.network import CardScores, Summary
from p2p_selbu.bots.strong.worlds import Floats

CARD_UNITS, FIRST_UNITS, SECOND_UNITS, CANDIDATE_UNITS, VERDICT_UNITS = 48, 128, 96, 64, 32


def first_weights(
    inputs: Inputs, outputs: int, rng: np.random.Generator, *, plays: bool
) -> dict[str, Floats]:
    shapes = {
        "card": (len(inputs.cards), CARD_UNITS),
        "first": (CARD_UNITS + len(inputs.table), FIRST_UNITS),
        "second": (FIRST_UNITS, SECOND_UNITS),
        "out": (SECOND_UNITS, outputs),
    }
    if plays:
        shapes |= {
            "context": (SECOND_UNITS, CANDIDATE_UNITS),
            "candidate": (CARD_UNITS, CANDIDATE_UNITS),
            "verdict": (CANDIDATE_UNITS, VERDICT_UNITS),
            "logit": (VERDICT_UNITS, 1),
        }
    weights = {}
    for name, shape in shapes.items():
        spread = 0.02 if name in ("out", "logit") else (2 / shape[0]) ** 0.5
        weights[name] = rng.normal(0, spread, shape).astype(np.float32)
        if name not in ("candidate", "logit"):
            weights[f"{name}.bias"] = np.zeros(shape[1], dtype=np.float32)
    return weights


class Learner:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights
        self.slopes = {name: np.zeros_like(value) for name, value in weights.items()}
        self._momentum = {name: np.zeros_like(value) for name, value in weights.items()}
        self._squares: dict[str, Floats | float] = defaultdict(float)
        self._steps = 0

    def blame(
        self,
        inputs: Inputs,
        summary: Summary,
        out: Floats,
        choice: CardScores | None = None,
        logits: Floats | None = None,
    ) -> None:
        """Add the gradient of a loss whose slopes at the outputs, and at the logits, are given."""
        second = self._back("out", summary.second, out)
        cards = np.zeros_like(summary.cards)
        if choice is not None and logits is not None:
            verdict = self._back("logit", choice.second, logits.take(choice.legal)[:, None])
            first = self._back("verdict", choice.first, verdict * (choice.second > 0)) * (choice.first > 0)
            cards.reshape(logits.size, -1)[choice.legal] = self._back("candidate", choice.cards, first)
            by_card = np.zeros((logits.size, first.shape[1]), dtype=np.float32)
            by_card[choice.legal] = first
            second += self._back("context", summary.second, by_card.reshape(*logits.shape, -1).sum(axis=0))
        first = self._back("second", summary.first, second * (summary.second > 0))
        joined = self._back("first", summary.joined, first * (summary.first > 0))
        cards += joined[:, : cards.shape[2]] / 3
        cards *= summary.cards > 0
        self._back("card", inputs.cards.reshape(len(inputs.cards), -1).T, cards.reshape(inputs.hand.size, -1))

    def step(self, rate: float) -> None:
        """Update the weights from the gradients: Muon for the hidden matrices, and Adam for the rest."""
        self._steps += 1
        for name, weights in self.weights.items():
            slope, momentum = self.slopes[name], self._momentum[name]
            momentum += 0.1 * (slope - momentum)
            if weights.ndim == 2 and name not in ("out", "logit"):
                weights *= 1 - 0.02 * rate
                weights -= rate * 0.2 * max(weights.shape) ** 0.5 * _orthogonal(momentum)
            else:
                self._squares[name] = 0.99 * self._squares[name] + 0.01 * slope**2
                weights -= rate * momentum / (np.sqrt(self._squares[name] / (1 - 0.99**self._steps)) + 1e-6)
            slope[:] = 0

    def _back(self, name: str, inputs: Floats, slopes: Floats) -> Floats:
        self.slopes[name] += inputs.T @ slopes
        if (bias := self.slopes.get(f"{name}.bias")) is not None:
            bias += np.ones(len(slopes), dtype=np.float32) @ slopes
        return slopes @ self.weights[name].T


def _orthogonal(matrix: Floats) -> Floats:
    """Bring a matrix's singular values near 1, by Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
