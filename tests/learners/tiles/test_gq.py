"""GQ(lambda) on its own, with any linear features."""

import numpy as np
import pytest

from relrl.learners.tiles import gq
from relrl.learners.tiles.layout import SECONDARY, TRACE, WEIGHT, WEIGHT_SIZE


class Learner:
    def __init__(self, theta, **rates):
        self.weights, self.traced = np.zeros((len(theta), WEIGHT_SIZE)), np.zeros(len(theta), np.int32)
        self.weights[:, WEIGHT], self.count, self.rates = theta, 0, gq.Rates(**rates)

    def update(self, phi, rho, reward, phi_bar):
        self.count = gq.update(self.weights, self.traced, self.count, phi, rho, reward, phi_bar, self.rates)

    def column(self, which):
        return self.weights[:, which].tolist()


def sparse(*values):
    dense = np.array(values, float)
    return gq.Vector(np.flatnonzero(dense).astype(np.int32), dense[dense != 0])


def test_three_steps_agree_with_a_trace_worked_out_by_hand():
    """Every number is a binary fraction, so the comparisons are exact."""
    learner = Learner([1, 0, 2], alpha=0.5, eta=0.5, gamma=0.5, lambda_=0.5)

    # delta = 1 + (0 + 1) / 2 - 1 = 1/2; w.e = w.phi = 0.
    learner.update(sparse(1, 1, 0), 1.0, 1.0, sparse(0, 1, 0.5))
    assert learner.column(TRACE) == [1, 1, 0]
    assert learner.column(WEIGHT) == [1.25, 0.25, 2]
    assert learner.column(SECONDARY) == [0.125, 0.125, 0]

    # rho = 2, so e = phi + e / 2. delta = 0 + 1.25 / 2 - 2.25 = -1.625; w.e = 1/4; w.phi = 1/8.
    learner.update(sparse(0, 1, 1), 2.0, 0.0, sparse(1, 0, 0))
    assert learner.column(TRACE) == [0.5, 1.5, 1]
    assert learner.column(WEIGHT) == [1.25 - 0.40625 - 0.03125, 0.25 - 1.21875, 2 - 0.8125]
    assert learner.column(SECONDARY) == [0.125 - 0.203125, 0.125 - 0.609375 - 0.03125, -0.40625 - 0.03125]

    # rho = 0 cuts the trace, and the episode ends. delta = 2 - 0.8125 = 1.1875; w.phi = -0.078125.
    learner.update(sparse(1, 0, 0), 0.0, 2.0, sparse(0, 0, 0))
    assert learner.column(TRACE) == [1, 0, 0]
    assert learner.column(WEIGHT) == [0.8125 + 0.59375, -0.96875, 1.1875]
    assert learner.column(SECONDARY) == [-0.078125 + 0.296875 + 0.01953125, -0.515625, -0.4375]


def baird(eta, lambda_):
    """Q of the target policy's action after 20,000 steps of Baird's (1995) star, where the true Q is 0."""
    solid = np.zeros((7, 15))
    solid[range(6), range(6)], solid[:6, 7], solid[6, 6:8] = 2, 1, (1, 2)
    solid_phi, dashed_phi = [sparse(*row) for row in solid], [sparse(*row) for row in np.eye(15)[8:]]
    learner = Learner([1] * 6 + [10, 1] + [0] * 7, alpha=0.005, eta=eta, gamma=0.99, lambda_=lambda_)
    state = 0
    for following in np.random.default_rng(0).integers(7, size=20_000):
        phi, rho = (solid_phi[state], 7.0) if following == 6 else (dashed_phi[state], 0.0)
        learner.update(phi, rho, 0.0, solid_phi[following])
        state = following
    return solid @ learner.column(WEIGHT)


@pytest.mark.parametrize("lambda_", [0.0, 0.3])
def test_it_is_stable_on_bairds_counterexample(lambda_):
    values = baird(10.0, lambda_)
    assert abs(values).max() < 12  # They start at 3 and 12.
    assert abs(0.99 * values[6] - values).max() < 0.2  # The Bellman error starts at 8.88.


def test_without_its_secondary_weights_it_diverges_there():
    assert abs(baird(0.0, 0.0)).max() > 1000


def test_a_weight_that_overflows_raises():
    learner = Learner([1e308], alpha=1.0, eta=0.0, gamma=1.0, lambda_=0.0)
    with pytest.raises(gq.DivergedError):
        learner.update(sparse(1), 1.0, 1.7e308, sparse(0.9))
