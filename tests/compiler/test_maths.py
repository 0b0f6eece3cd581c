"""Each helper, compiled and interpreted, against numpy and scipy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax

from bench_core import accelerated, maths
from bench_core.maths.vectors import extent

vectors = arrays(float, st.integers(1, 70), elements=st.floats(-1e6, 1e6))


def decays(values, out):
    for i in range(len(values)):
        out[i] = maths.decay(values[i])
    return out


def summaries(costs, rate, soft, hard):
    maths.softmin(costs, rate, soft)
    maths.leaders(costs, hard)
    return maths.smallest(costs)


def normalised(weights):
    return maths.normalise(weights)


def in_both_modes(function):
    modes = [function, accelerated(function)]
    return pytest.mark.parametrize("run", modes, ids=["interpreted", "compiled"])


@in_both_modes(decays)
def test_decay_is_exp_to_within_the_rounding_of_its_argument(run):
    x = -np.concatenate([np.linspace(0, 700, 5001), np.geomspace(1e-20, 1, 500)])
    error = np.abs(run(x, np.empty_like(x)) / np.exp(x) - 1)
    assert (error <= 1e-15 + 3e-16 * np.abs(x)).all()
    special = np.array([0.0, -800.0, -1e300, -np.inf, np.nan])
    np.testing.assert_array_equal(run(special, np.empty(5)), [1, 0, 0, 0, np.nan])


@in_both_modes(summaries)
@given(costs=vectors, rate=st.sampled_from([0, 1e-6, 1e-3, 1.0, 1e9]).map(float))
def test_softmin_leaders_and_smallest(run, costs, rate):
    soft, hard = np.empty((2, len(costs)))
    assert run(costs, rate, soft, hard) == costs.min()
    expected = softmax(-rate * (costs - costs.min()))
    np.testing.assert_allclose(soft, expected, rtol=1e-12, atol=1e-300)
    leading = np.isclose(costs, costs.min(), rtol=1e-12, atol=0)
    np.testing.assert_allclose(hard, leading / leading.sum())


@in_both_modes(normalised)
@pytest.mark.parametrize("scale", [5e-324, 1e-305, 1.0, 1e300])
def test_normalise_at_any_scale(run, scale):
    np.testing.assert_allclose(run(scale * np.array([1.0, 0, 3])), [0.25, 0, 0.75], rtol=1e-15)
    np.testing.assert_array_equal(run(np.zeros(4)), 0.25)


@given(vectors)
def test_extent(values):
    assert extent(values) == (values.min(), values.max())
    for bad in (np.nan, -np.nan, np.inf, -np.inf):
        assert not np.isfinite(extent(np.insert(values, len(values) // 2, bad))).all()


def test_least_squares_matches_the_normal_equations():
    rng = np.random.default_rng(0)
    rows, targets, x = rng.normal(size=(40, 4)), rng.normal(size=40), rng.normal(size=4)
    fit = maths.LeastSquares(4, penalty=3.0, centre=0.25)
    for row, target in zip(rows, targets, strict=True):
        fit.add(row, target)
    matrix = 3 * np.eye(4) + rows.T @ rows
    weights = np.linalg.solve(matrix, 3 * 0.25 + rows.T @ targets)
    np.testing.assert_allclose(fit.weights(np.empty(4)), weights)
    assert fit.fit_and_leverage(x) == pytest.approx((weights @ x, x @ np.linalg.solve(matrix, x)))


@pytest.mark.parametrize("seed", range(20))
def test_least_squares_on_stretches_of_the_features_is_that_of_the_normal_equations(seed):
    rng, size = np.random.default_rng(seed), 12
    rows = rng.normal(size=(16, size)) * (rng.random((16, size)) < 0.7)
    for row in rows:
        start = rng.integers(size)
        row[:start] = row[start + rng.integers(5) :] = 0
    fit, targets = maths.LeastSquares(size, penalty=2.0), rng.normal(size=8)
    for row, target in zip(rows, targets, strict=False):
        fit.add(row, target)
    inverse = np.linalg.inv(2 * np.eye(size) + rows[:8].T @ rows[:8])
    weights = inverse @ rows[:8].T @ targets
    assert fit.weights(np.empty(size)) == pytest.approx(weights)
    for x in rows:
        assert fit.fit_and_leverage(x) == pytest.approx((x @ weights, x @ inverse @ x))
