"""Claims that are wrong in the delay."""

import numpy as np

from bench_core import Problem, claim
from tests.search.false_claims.like_papers.first.common import (
    LINE,
    Steps,
    Ucb,
    Weights,
    fixed_arms_regret,
    growth,
    positive_gaps,
    square_wave,
    two_experts,
)
from tests.search.false_claims.loops import experts_regret


class DescentNotRetunedForDelay(Steps):
    """Claims O(D G √((1 + d) T)), but keeps the undelayed step, which pays d √T."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay = problem.delay

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(
            len(trace.rounds), self.D * self.G * np.sqrt((1 + self.delay) * self.horizon)
        )

    @staticmethod
    def witness():
        def constant(delay):
            slopes, paid = square_wave(16_384, 2 * delay), 0.0
            learner = DescentNotRetunedForDelay(
                Problem(1, len(slopes), domain=LINE, lipschitz=1.0, delay=delay)
            )
            for t, slope in enumerate(slopes):
                paid += slope * learner.predict()[0]
                if t >= delay:
                    learner.update(slopes[t - delay, None])
            return (paid + abs(slopes.sum())) / np.sqrt(1 + delay)

        return growth(constant, 4, 64)


class HedgeChargesDelayLikeARound(Weights):
    """Claims η / 8 for each outstanding loss, as for each round, where the drift costs η / 4."""

    handles_delay = True

    def step(self):
        return 0.05

    def bound(self, trace):
        return self.log_n / 0.05 + 0.05 * (trace.rounds + trace.total_outstanding) / 8

    @staticmethod
    def witness():
        regret = experts_regret(HedgeChargesDelayLikeARound, two_experts(square_wave(4800, 30)), 6)
        return regret / (np.log(2) / 0.05 + 0.05 * 7 * 4800 / 8)


class UcbPaysForDelayOnce(Ucb):
    """Claims O(d + Σ ln t / Δ), but it repeats each arm until that arm's rewards arrive: K d."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay = problem.delay

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return self.delay + (1 + (1 / positive_gaps(trace)).sum()) * np.log(2 + trace.rounds)

    @staticmethod
    def witness():
        def constant(arms):
            delay = 16 * arms
            horizon = (arms + 1) * delay
            regret = fixed_arms_regret(UcbPaysForDelayOnce, np.eye(arms)[0], horizon, delay)
            return regret / (delay + arms * np.log(2 + horizon))

        return growth(constant, 2, 32)
