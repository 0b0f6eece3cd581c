"""Evaluating a log that has been read, intervals included."""

from time import perf_counter

import numpy as np
import pandas as pd
import pytest

from bench_core import play
from bench_plugins.settings.logged import RecordedLog
from tests.support import peak_megabytes

CHANCES = np.array([0.3, 0.3, 0.2, 0.1, 0.1])


def rows_of(count):
    rng = np.random.default_rng(0)
    actions = rng.choice(5, count, p=CHANCES)
    return actions, 1.0 * (rng.random(count) < 0.2 + 0.1 * actions), CHANCES[actions]


def evaluating(count):
    log = RecordedLog(*rows_of(count))

    def seconds():
        start = perf_counter()
        assert play("epsilon-greedy", log).value_lower > 0.4
        return perf_counter() - start

    return seconds


def test_against_cobas_rejection_sampling(race):
    coba = pytest.importorskip("coba")
    interactions = [
        {"context": None, "actions": [*range(5)], "action": int(a), "reward": r, "probability": p}
        for a, r, p in zip(*rows_of(100_000), strict=True)
    ]

    class Log:
        def read(self):
            return interactions

    def peer():
        start = perf_counter()
        assert list(
            coba.RejectionCB(record=["reward"]).evaluate(Log(), coba.BanditEpsilonLearner())
        )
        return perf_counter() - start

    race("a log of 100,000 rows against coba", evaluating(100_000), peer, 20, rounds=3)


def test_ten_times_the_rows(measure):
    def ratio():
        short, long = (min(evaluating(rows)() for _ in range(4)) for rows in (10**5, 10**6))
        return long / short

    measure("a log of ten times the rows", ratio, "times as long", 12)


def test_memory_of_a_million_rows(measure, tmp_path):
    rows = pd.DataFrame(dict(zip("arp", rows_of(10**6), strict=True)))
    rows[[*"xyz"]] = np.random.default_rng(0).normal(size=(10**6, 3)).round(3)
    rows.to_csv(tmp_path / "log.csv", index=False)
    log = {"use": "logged-arms", "path": str(tmp_path / "log.csv")}
    log |= {"action": "a", "reward": "r", "propensity": "p"}
    script = f"from bench_core import play; assert play('epsilon-greedy', {log}).value > 0.5"
    measure("a log of a million rows, from its file", lambda: peak_megabytes(script), "MB", 1000)


def test_linucb_against_numpy_with_a_matrix_for_each_arm(race):
    rows, arms, features, rng = 20_000, 25, 40, np.random.default_rng(0)
    contexts, actions = rng.normal(size=(rows, features)), rng.integers(arms, size=rows)
    rewards = 1.0 * (contexts[np.arange(rows), actions] > 0)
    log = RecordedLog(actions, rewards, np.full(rows, 1 / arms), contexts)

    def ours():
        start = perf_counter()
        assert play({"use": "linucb", "beta": 1, "penalty": 1}, log).value > 0.5
        return perf_counter() - start

    def peer():
        start = perf_counter()
        inverses = np.tile(np.eye(features + 1), (arms, 1, 1))
        sums, weights = np.zeros((2, arms, features + 1))
        stacked = inverses.reshape(-1, features + 1)
        for x, arm, reward in zip(np.c_[contexts, np.ones(rows)], actions, rewards, strict=True):
            steps = (stacked @ x).reshape(arms, -1)
            if (weights @ x + np.sqrt(steps @ x)).argmax() == arm:
                inverses[arm] -= np.outer(steps[arm], steps[arm]) / (1 + steps[arm] @ x)
                sums[arm] += reward * x
                weights[arm] = inverses[arm] @ sums[arm]
        return perf_counter() - start

    race("linucb on a log of 25 arms and 40 features, against numpy", ours, peer, 1, rounds=3)
