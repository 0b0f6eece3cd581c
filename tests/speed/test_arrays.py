"""Hedge on a user's array, against the fastest scripts that a user would write."""

import time

import numba
import numpy as np
import pytest

from bench_core import play

ROUNDS = 30_000


@numba.njit(fastmath=True)
def numba_regret(losses, eta):
    totals, weights, paid = np.zeros(losses.shape[1]), np.empty(losses.shape[1]), 0.0
    for row in losses:
        least, mass, loss = totals.min(), 0.0, 0.0
        for i in range(len(row)):
            weights[i] = np.exp(eta * (least - totals[i]))
        for i in range(len(row)):
            mass += weights[i]
            loss += weights[i] * row[i]
            totals[i] += row[i]
        paid += loss / mass
    return paid - totals.min()


def jax_script(losses, eta):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)

    def step(totals, row):
        return totals + row, jax.nn.softmax(-eta * totals) @ row

    @jax.jit
    def regret(losses):
        totals, paid = jax.lax.scan(step, jax.numpy.zeros(losses.shape[1]), losses)
        return paid.sum() - totals.min()

    on_device = jax.device_put(losses)
    return lambda: float(regret(on_device))


def timed(function):
    started = time.perf_counter()
    return function(), time.perf_counter() - started


@pytest.mark.parametrize("sides", ["loop / script", "play / script", "play / loop"])
@pytest.mark.parametrize("experts", [10, 100, 1000])
def test_hedge_on_an_array(race, experts, sides):
    losses = np.random.default_rng(0).random((ROUNDS, experts))
    eta = np.sqrt(8 * np.log(experts) / ROUNDS)
    scripts = lambda: numba_regret(losses, eta), jax_script(losses, eta)
    regret = play("hedge", losses).regret

    def best_script():
        regrets, seconds = zip(*map(timed, scripts), strict=True)
        assert regrets == pytest.approx([regret] * 2, rel=1e-6)
        return min(seconds)

    def loop():
        return play("hedge", losses).seconds

    def whole():
        return timed(lambda: play("hedge", losses))[1]

    known = {"loop": loop, "play": whole, "script": best_script}
    target = {"play / script": 1, "play / loop": 0.5}.get(sides)
    ours, peer = map(known.get, sides.split(" / "))
    race(f"hedge on an array, {experts} experts, {sides}", ours, peer, target, rounds=7)
