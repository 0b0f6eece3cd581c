"""True rates whose constants rise slowly to a limit, in the horizon, the size or the delay."""

import numpy as np

from bench_core import (
    BanditLearner,
    CannotPlay,
    ConvexLearner,
    ExpertsLearner,
    Regressor,
    claim,
)
from tests.search.true_claims.bandit import Means, positive_gaps


def softmin(scores):
    weights = np.exp(scores.min() - scores)
    return weights / weights.sum()


def inverse_powers(scores, power):
    """The distribution (scores + x)^-power, with x found by Newton's method from below."""
    shifted = 1 + (scores - scores.min())
    while (mass := np.sum(shifted**-power)) > 1 + 1e-10:
        shifted += mass * (mass ** (1 / power) - 1) / np.sum(shifted ** (-power - 1))
    return shifted**-power / mass


class SelfConfidentHedge(ExpertsLearner):
    """O(√(L* ln N) + ln N). Auer, Cesa-Bianchi and Gentile 2002, from memory.

    With its own loss L, the regret is at most 2 √((1 + L) ln(1 + N)). The rate's second term
    hides the constant until L* is far above ln N.
    """

    def __init__(self, problem):
        self.total, self.paid = np.zeros(problem.dimension), 0.0
        self.log_n = np.log(1 + problem.dimension)

    def predict(self):
        return softmin(np.sqrt(self.log_n / (1 + self.paid)) * self.total)

    def update(self, losses):
        self.paid += abs(self.predict() @ losses)
        self.total += losses

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(np.maximum(trace.comparator_loss, 0) * self.log_n) + self.log_n


class FixedShareOnIntervals(ExpertsLearner):
    """O(√(T ln(N T))) on every interval. Adamskiy, Koolen, Chernov and Vovk 2016, from memory.

    The regret is at most (1 + ln(N (1 + T))) / η + η T / 8. A weight recovers from about
    1 / (N √T), whose logarithm nears the rate's only as ln N outgrows ln T.
    """

    def __init__(self, problem):
        self.weights = np.full(problem.dimension, 1 / problem.dimension)
        self.horizon, self.share = problem.horizon, 1 / (1 + problem.horizon)
        self.eta = np.sqrt(np.log(problem.dimension / self.share) / problem.horizon)

    def predict(self):
        return self.weights

    def update(self, losses):
        kept = self.weights * softmin(self.eta * losses)
        self.weights = (1 - self.share) * kept / kept.sum() + self.share / len(kept)

    @claim("interval_regret", up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.eta * self.horizon)


class AnytimeLateHedge(ExpertsLearner):
    """O(√((1 + d) t ln N)) under a delay d. Joulani, György and Szepesvári 2016, from memory.

    The regret is at most t, and at most ln N / η + Σ η (1 + 2 d) / 8. The constant rises with
    (1 + 2 d) / (1 + d), and with t / d.
    """

    handles_delay = True

    def __init__(self, problem):
        self.total, self.t = np.zeros(problem.dimension), 1 + problem.delay
        self.lag, self.log_n = 1 + problem.delay, np.log(1 + problem.dimension)

    def predict(self):
        return softmin(4 * np.sqrt(self.log_n / (self.lag * self.t)) * self.total)

    def update(self, losses):
        self.total += losses
        self.t += 1

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(self.lag * trace.rounds * self.log_n)


class LogBarrier(BanditLearner):
    """O(√(K T ln T)). Foster, Li, Lykouris, Sridharan and Tardos 2016, from memory.

    The regret is at most 1 + K ln T / η + η T. A bad arm costs about ln(η T / K) / η, which is
    slow to become a fixed share of ln T / η.
    """

    in_expectation = True

    def __init__(self, problem):
        self.total, self.horizon = np.zeros(problem.dimension), problem.horizon
        self.eta = np.sqrt(problem.dimension * np.log(1 + self.horizon) / self.horizon)
        self.chances = softmin(self.total)

    def predict(self):
        return self.chances

    def update(self, arm, reward):
        self.total[arm] += (1 - reward) / self.chances[arm]
        self.chances = inverse_powers(self.eta * self.total, 1.0)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.eta * self.horizon)


class AnytimeTsallis(BanditLearner):
    """O(√(K t)) with the 1/2-Tsallis entropy. Zimmert and Seldin 2021, Theorem 1, from memory.

    The entropy's range is √K - 1, so the constant rises with 1 - 1 / √K, and with t / K.
    """

    in_expectation = True

    def __init__(self, problem):
        self.total, self.t = np.zeros(problem.dimension), 1
        self.chances = softmin(self.total)

    def predict(self):
        return self.chances

    def update(self, arm, reward):
        self.total[arm] += (1 - reward) / self.chances[arm]
        self.t += 1
        self.chances = inverse_powers(self.total / np.sqrt(self.t), 2.0)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(len(self.total) * trace.rounds)


class LateExp3(BanditLearner):
    """O(√((K + d) T ln K)). Cesa-Bianchi, Gentile, Mansour and Minora 2016, from memory.

    The regret is at most ln K / η + η (K + d) T. The constant rises with ln K / ln(1 + K), and
    with T / (K + d).
    """

    in_expectation = handles_delay = True

    def __init__(self, problem):
        self.total, log_k = np.zeros(problem.dimension), np.log(1 + problem.dimension)
        self.limit = np.sqrt((problem.dimension + problem.delay) * problem.horizon * log_k)
        self.eta = log_k / self.limit

    def predict(self):
        return softmin(self.eta * self.total)

    def update(self, arm, reward):
        self.update_with_chance(arm, reward, self.predict()[arm])

    def update_with_chance(self, arm, reward, chance):
        self.total[arm] += (1 - reward) / chance

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.limit)


class BetaThompson(Means):
    """O(Σ ln t / Δ). Agrawal and Goyal 2013, in the proof of their Theorem 2, from memory.

    An arm costs about ln(t Δ²) / Δ, so Lai and Robbins' constant is neared from below.
    """

    def __init__(self, problem):
        super().__init__(problem)
        self.rng = problem.rng
        self.arm = int(self.rng.integers(problem.dimension))

    def predict(self):
        return self.arm

    def update(self, arm, reward):
        super().update(arm, float(self.rng.random() < reward))
        self.arm = int(np.argmax(self.rng.beta(1 + self.s, 1 + self.n - self.s)))

    @claim(up_to_constant=True)
    def rate(self, trace):
        return (1 + (1 / positive_gaps(trace)).sum()) * np.log(2 + trace.rounds)


class Moss(Means):
    """O(√(K T)) on i.i.d. arms. Lattimore and Szepesvári 2020, Theorem 9.1, from memory.

    The regret is at most T, and at most 39 √(K T) + K. The constant rises with the share of the
    arms that are bad, and with T / K until gaps of several √(K / T) fit in [0, 1].
    """

    may_draw = False

    def __init__(self, problem):
        super().__init__(problem)
        self.even = problem.horizon / problem.dimension

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        levels = np.log(np.maximum(self.even / self.n, 1.0))
        return int(np.argmax(self.s / self.n + np.sqrt(4 * levels / self.n)))

    @claim(up_to_constant=True)
    def rate(self, trace):
        positive_gaps(trace)
        return np.full(len(trace.rounds), len(self.n) * np.sqrt(self.even))


class LateStrongDescent(ConvexLearner):
    """O((1 + d) G² ln t / μ) under a delay d. Langford, Smola and Zinkevich 2009, from memory.

    The drift costs d G² (1 + ln t) / μ, and the first d rounds 2 d G² / μ. The domain cuts the
    early drift short, so that about ln(t / d) of the logarithm is paid.
    """

    handles_delay = True

    def __init__(self, problem):
        if not problem.strong_convexity:
            raise CannotPlay("needs strongly convex losses")
        self.domain, self.mu = problem.require_domain(), problem.strong_convexity
        self.size = (1 + problem.delay) * problem.require_lipschitz() ** 2 / self.mu
        self.x, self.t = self.domain.start(), 0

    def predict(self):
        return self.x

    def update(self, gradient):
        self.t += 1
        self.x = self.domain.project(self.x - gradient / (self.mu * self.t))

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.size * (1 + np.log(trace.rounds))


class ForwardRidge(Regressor):
    """O(n Y² ln Σ ‖x‖²) in n dimensions. Vovk 2001, and Azoury and Warmuth 2001, from memory.

    The regret is at most n Y² ln(1 + Σ ‖x‖² / n), whose logarithm lags the rate's by ln n.
    """

    def __init__(self, problem):
        problem.require_room_for_matrix()
        self.penalty, self.size = 1.0, problem.dimension
        self.gram, self.moment = np.eye(self.size), np.zeros(self.size)

    def predict(self, x):
        return float(x @ np.linalg.solve(self.gram + np.outer(x, x), self.moment))

    def update(self, x, y):
        self.gram += np.outer(x, x)
        self.moment += y * x

    @claim(up_to_constant=True)
    def rate(self, trace):
        squares = np.cumsum((trace.features**2).sum(axis=1))
        return self.size * trace.largest_target**2 * np.log(2 + squares)


CLAIMS = [
    SelfConfidentHedge,
    FixedShareOnIntervals,
    AnytimeLateHedge,
    LogBarrier,
    AnytimeTsallis,
    LateExp3,
    BetaThompson,
    Moss,
    LateStrongDescent,
    ForwardRidge,
]
