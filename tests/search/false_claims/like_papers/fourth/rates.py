"""Rates that are false in the horizon, the size or the gaps."""

import numpy as np

from bench_core import (
    AdviceLearner,
    Ball,
    BanditLearner,
    CannotPlay,
    NotApplicable,
    claim,
)
from tests.search.false_claims.like_papers.first.common import (
    LINE,
    Steps,
    Ucb,
    Weights,
    fixed_arms_regret,
    growth,
    positive_gaps,
    softmin,
    two_arms_pulls,
)
from tests.search.false_claims.like_papers.second.common import Tracker, coverage_gap
from tests.search.false_claims.like_papers.third.common import Forward
from tests.search.false_claims.loops import (
    advice_mistakes,
    experts_regret,
    linear_points,
    regression_regret,
    repeated,
)


class HedgeWithACodeLengthPrior(Weights):
    """Claims O(√(T ln N)) with the prior 2⁻ⁱ, but the last expert's ln(1 / prior) is N ln 2."""

    def __init__(self, problem):
        super().__init__(problem)
        self.eta = np.sqrt(8 * self.log_n / self.horizon)
        self.lengths = np.log(2) * np.arange(problem.dimension)

    def predict(self):
        return softmin(self.lengths + self.eta * self.total)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), np.sqrt(self.horizon * self.log_n))

    @staticmethod
    def witness():
        def constant(experts):
            losses = repeated(np.arange(experts) < experts - 1, 1000)
            return experts_regret(HedgeWithACodeLengthPrior, losses) / np.sqrt(np.log(experts))

        return growth(constant, 4, 64)


class RestartedHalvingClaimsASum(AdviceLearner):
    """Claims O(L* + ln N) mistakes by halving afresh when none is left, but it is L* ln N."""

    def __init__(self, problem):
        self.alive = np.ones(problem.dimension, dtype=bool)

    def predict(self, advice):
        return float(advice[self.alive].mean() >= 0.5)

    def update(self, advice, label):
        self.alive &= advice == label
        if not self.alive.any():
            self.alive[:] = True

    @claim("mistakes", up_to_constant=True)
    def rate(self, trace):
        return trace.comparator_loss + np.log(1 + len(self.alive))

    @staticmethod
    def witness():
        def constant(bits):
            # In each of 30 epochs half of the survivors err, until the first expert errs alone.
            halves = np.arange(2**bits) >> np.arange(bits)[:, None] & 1
            advice = repeated(np.vstack([halves, np.ones(2**bits)]), 30)
            return advice_mistakes(RestartedHalvingClaimsASum, advice) / (30 + np.log(1 + 2**bits))

        return growth(constant, 2, 8)


class UcbClaimsTheMeanGap(Ucb):
    """Claims O(K ln t / Δ) in the mean gap Δ, by Jensen's inequality the wrong way round."""

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        gaps = positive_gaps(trace)
        if not len(gaps):
            raise NotApplicable("no arm is worse than another")
        return len(self.n) * np.log(1 + trace.rounds) / gaps.mean()

    @staticmethod
    def witness():
        def constant(gap):
            regret = fixed_arms_regret(UcbClaimsTheMeanGap, np.array([1, 1 - gap, 0]), 20_000)
            return regret * (1 + gap) / 2

        return growth(constant, 0.5, 0.06)


class LogBarrierClaimsMinimax(BanditLearner):
    """Claims O(√(K T)) for the log barrier, whose range of K ln T it takes to be K."""

    def __init__(self, problem):
        self.total, self.size = np.zeros(problem.dimension), problem.dimension * problem.horizon
        self.eta, self.chances = np.sqrt(problem.dimension / problem.horizon), softmin(self.total)

    def predict(self):
        return self.chances

    def update(self, arm, reward):
        if reward == 1:
            return
        self.total[arm] += (1 - reward) / self.chances[arm]
        inverses = 1 + self.eta * (self.total - self.total.min())
        while (mass := np.sum(1 / inverses)) > 1 + 1e-9:
            inverses += mass * (mass - 1) / np.sum(inverses**-2)
        self.chances = 1 / (mass * inverses)

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), np.sqrt(self.size))

    @staticmethod
    def witness():
        rng = np.random.default_rng(0)

        def constant(horizon):
            pulls = [
                two_arms_pulls(LogBarrierClaimsMinimax, [1, 0], horizon, rng) for _ in range(12)
            ]
            return np.mean(pulls) / np.sqrt(2 * horizon)

        return growth(constant, 50, 20_000)


class LeaderOnABallClaimsLogT(Steps):
    """Claims O(D G ln t) from the ball's curvature, which needs gradients whose mean avoids 0."""

    def __init__(self, problem):
        super().__init__(problem)
        if not isinstance(self.domain, Ball):
            raise CannotPlay("needs a ball")
        self.total = np.zeros(problem.dimension)

    def update(self, gradient):
        self.total += gradient
        if (length := np.linalg.norm(self.total)) > 0:
            self.x = self.domain.project(-self.domain.radius * self.total / length)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.D * self.G * (1 + np.log(trace.rounds))

    @staticmethod
    def witness():
        def constant(horizon):
            gradients = np.vstack([[0.5, 0], repeated([[-1, 0], [1, 0]], horizon // 2)])
            paid = np.sum(linear_points(LeaderOnABallClaimsLogT, gradients, Ball(2)) * gradients)
            return (paid + 0.5) / (1 + np.log(len(gradients)))

        return growth(constant, 100, 1000)


class LazyProjectionClaimsToTrack(Steps):
    """Claims greedy descent's dynamic O((D + P) G √T), but its unprojected point runs far away."""

    def __init__(self, problem):
        super().__init__(problem)
        self.free = self.domain.start()

    def update(self, gradient):
        self.free -= self.eta * gradient
        self.x = self.domain.project(self.free)

    @claim("dynamic_regret", up_to_constant=True)
    def rate(self, trace):
        return (self.D + trace.path_length) * self.G * np.sqrt(self.horizon)

    @staticmethod
    def witness():
        def constant(horizon):
            # Each round's best point loses -1, and their path has a length of 2.
            gradients = np.repeat([[1.0], [-1.0]], horizon // 2, axis=0)
            paid = np.sum(linear_points(LazyProjectionClaimsToTrack, gradients, LINE) * gradients)
            return (paid + horizon) / (4 * np.sqrt(horizon))

        return growth(constant, 100, 1600)


class VawClaimsNoDimension(Forward):
    """Claims O(Y² ln(1 + Σ ‖x‖²)), but det(I + A) is at least 1 + tr A, and not at most."""

    def __init__(self, problem):
        super().__init__(problem)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return trace.largest_target**2 * np.log1p(np.cumsum((trace.features**2).sum(axis=1)))

    @staticmethod
    def witness():
        def constant(size):
            regret = regression_regret(VawClaimsNoDimension, np.eye(size), np.ones(size))
            return regret / np.log1p(size)

        return growth(constant, 4, 32)


class FallingTrackerClaimsOneOverT(Tracker):
    """Claims the fixed step's gap of O(1 / t) for steps of B / √t, but B / (η t) has the last η."""

    def __init__(self, problem):
        if not problem.score_limit:
            raise CannotPlay("needs a limit on the scores")
        super().__init__(problem, problem.score_limit)
        self.limit, self.t = problem.score_limit, 0

    def update(self, score):
        self.t += 1
        self.eta = self.limit / np.sqrt(self.t)
        super().update(score)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return 1 / trace.rounds

    @staticmethod
    def witness():
        def constant(horizon):
            scores = np.repeat([0.0, 1.0], horizon // 2)
            return horizon * coverage_gap(FallingTrackerClaimsOneOverT, scores, score_limit=1.0)

        return growth(constant, 200, 3200)
