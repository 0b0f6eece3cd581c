import numpy as np
import pytest
from scipy import stats

from bench_core.referee.statistics import growth_rate, half_width


@pytest.mark.parametrize(("repeats", "level"), [(2, 0.95), (30, 0.9995)])
def test_the_interval_is_students(repeats, level):
    samples = np.random.default_rng(0).normal(size=(repeats, 3))
    low, high = stats.ttest_1samp(samples, 0).confidence_interval(level)
    assert half_width(samples, level) == pytest.approx((high - low) / 2)


def test_one_repeat_has_no_interval():
    assert np.isnan(half_width(np.ones((1, 3)))).all()
    assert np.isnan(growth_rate(np.array([1, 10]), np.ones((1, 2)))[1])


def test_the_growth_rate_is_the_least_squares_slope_of_the_means():
    sizes, samples = np.array([10, 50, 1000]), np.random.default_rng(0).uniform(1, 2, (8, 3))
    expected = stats.linregress(np.log(sizes), np.log(samples.mean(axis=0))).slope
    assert growth_rate(sizes, samples)[0] == pytest.approx(expected)


def test_the_growth_rates_interval_covers_the_truth_when_sizes_share_their_noise():
    rng, sizes = np.random.default_rng(0), np.array([100, 1000, 10_000])
    covered = 0
    for _ in range(1000):
        noise = rng.exponential(size=(30, 1)) + rng.exponential(size=(30, 3))
        slope, half = growth_rate(sizes, noise / np.sqrt(sizes))
        covered += abs(slope + 0.5) <= half
    assert 925 <= covered <= 975


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("sizes", "means"), [([1, 10], [1.0, -1.0]), ([10, 10], [1.0, 2.0])])
def test_a_rate_needs_positive_means_at_different_sizes(sizes, means):
    assert np.isnan(growth_rate(np.array(sizes), np.array([means, means]))).all()
