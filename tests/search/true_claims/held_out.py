"""True claims held out from the design and tuning of the search.

The first five are rates whose constants rise slowly to their limits. The last three are explicit
bounds, each declared for the parameters that its theorem covers.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from bench_core import (
    AdviceLearner,
    CannotPlay,
    Classifier,
    CoverageLearner,
    ExpertsLearner,
    NotApplicable,
    Positive,
    claim,
)
from tests.search.true_claims.bandit import Means, positive_gaps
from tests.search.true_claims.convex import Descent
from tests.search.true_claims.slow_rates import softmin


class HedgeInSlowlyGrowingEpochs(ExpertsLearner):
    """O(√(t ln N)) with restarts. Cesa-Bianchi and Lugosi 2006, section 2.3, from memory.

    Epoch k has ⌈1.02ᵏ⌉ rounds, and n rounds cost at most √(n ln(1 + N) / 2). These costs form a
    geometric series, which takes hundreds of epochs to near a fixed multiple of the rate.
    """

    def __init__(self, problem):
        self.total, self.log_n = np.zeros(problem.dimension), math.log(1 + problem.dimension)
        self.length, self.played = 1.0, 0

    def predict(self):
        return softmin(math.sqrt(8 * self.log_n / math.ceil(self.length)) * self.total)

    def update(self, losses):
        self.total += losses
        self.played += 1
        if self.played >= self.length:
            self.total[:] = 0.0
            self.length, self.played = 1.02 * self.length, 0

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(trace.rounds * self.log_n)


class DescentInLargeBatches(Descent):
    """O(D G √t) with one step for every 300 gradients. Zinkevich 2003, Theorem 1, from memory.

    A batch is one round with gradients of norm 300 G. The regret is at most D G t, and at most
    450 D G √⌈t / 300⌉, so the constant grows like √t through the first batches.
    """

    def __init__(self, problem):
        self.G = problem.require_lipschitz()
        super().__init__(problem, problem.require_diameter() / self.G, 0.5)
        self.waiting, self.count = np.zeros(problem.dimension), 0

    def update(self, gradient):
        self.waiting += gradient
        self.count += 1
        if self.count == 300:
            super().update(self.waiting / 300)
            self.waiting[:], self.count = 0.0, 0

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.D * self.G * np.sqrt(trace.rounds)


class WideBernsteinUcb(Means):
    """O(Σ (σ² / Δ + 1) ln t). Audibert, Munos and Szepesvári 2009, Theorem 4, from memory.

    The theorem covers the exploration ζ ln t for every ζ > 1, and here ζ is 10. A reward in [0, 1]
    has σ² ≤ μ (1 - μ). The arms are pulled almost evenly until their bonuses fall below the gaps.
    """

    may_draw = False

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = np.zeros(problem.dimension)

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        means, level = self.s / self.n, 10 * math.log(1 + self.t) / self.n
        variances = np.maximum(self.squares / self.n - means**2, 0.0)
        return int(np.argmax(means + np.sqrt(2 * variances * level) + 3 * level))

    def update(self, arm, reward):
        super().update(arm, reward)
        self.squares[arm] += reward**2

    @claim(up_to_constant=True)
    def rate(self, trace):
        gaps = positive_gaps(trace)
        means = trace.means[trace.gaps > 0]
        variances = np.maximum(means * (1 - means), 0.0)
        return (len(self.n) + np.sum(variances / gaps)) * np.log(1 + trace.rounds)


class WideMarginPerceptron(Classifier):
    """O((R ‖u‖)²) with updates up to a margin. Krauth and Mézard 1987, from memory.

    It updates at margins of at most 100 R², for the largest norm R so far. An update adds at most
    201 R² to ‖w‖², so there are at most 201 (R ‖u‖)² of them, which only a long game can use up.
    """

    def __init__(self, problem):
        self.w, self.largest = np.zeros(problem.dimension), 0.0

    def predict(self, x):
        return float(self.w @ x)

    def update(self, x, label):
        self.largest = max(self.largest, x @ x)
        if label * self.predict(x) <= 100 * self.largest:
            self.w += label * x

    @claim(up_to_constant=True)
    def rate(self, trace):
        if not np.all(trace.separable):
            raise NotApplicable("the examples are not separable")
        return (trace.radius * trace.comparator_norm) ** 2


class TrackerWithDecayingSteps(CoverageLearner):
    """A gap of O(t^-0.4). Angelopoulos, Barber and Bates 2024, Theorem 1, from memory.

    With scores in [0, B] and steps of η = B / (20 t^0.6), the gap is at most (B + B / 20) / (η t),
    which is 21 t^-0.4. No gap exceeds 1, so the constant can rise for thousands of rounds.
    """

    def __init__(self, problem):
        if not problem.score_limit or math.isinf(problem.score_limit):
            raise CannotPlay("needs a limit on the scores")
        self.alpha, self.limit, self.threshold, self.t = problem.alpha, problem.score_limit, 0.0, 0

    def predict(self):
        return self.threshold

    def update(self, score):
        self.t += 1
        error = float(score > self.threshold) - self.alpha
        self.threshold += self.limit / (20 * self.t**0.6) * error

    @claim(up_to_constant=True)
    def rate(self, trace):
        return trace.rounds**-0.4


class WeightedMajorityAtSmallRates(AdviceLearner):
    """2 (1 + η) L* + 2 ln N / η mistakes for η ≤ 1/2.

    Arora, Hazan and Kale 2012, Theorem 1.1, from memory.
    """

    bounded_quantity = "mistakes"

    def __init__(self, problem, eta: Annotated[float, Gt(0), Le(0.5)] = 0.25):
        self.errors, self.eta = np.zeros(problem.dimension), eta

    def predict(self, advice):
        return float(softmin(-math.log1p(-self.eta) * self.errors) @ advice >= 0.5)

    def update(self, advice, label):
        self.errors += advice != label

    def bound(self, trace):
        log_n = math.log(len(self.errors))
        return 2 * (1 + self.eta) * trace.comparator_loss + 2 * log_n / self.eta


class PolynomialWeights(ExpertsLearner):
    """√((p - 1) t) N^(1/p) for p ≥ 2. Cesa-Bianchi and Lugosi 2006, Corollary 2.1, from memory."""

    def __init__(self, problem, power: Annotated[float, Ge(2)] = 3.0):
        self.regrets, self.power = np.zeros(problem.dimension), power

    def predict(self):
        ahead = np.maximum(self.regrets, 0.0)
        if ahead.max() == 0:
            return np.full(len(ahead), 1 / len(ahead))
        weights = (ahead / ahead.max()) ** (self.power - 1)
        return weights / weights.sum()

    def update(self, losses):
        self.regrets += self.predict() @ losses - losses

    def bound(self, trace):
        return np.sqrt((self.power - 1) * trace.rounds) * len(self.regrets) ** (1 / self.power)


class PassiveAggressiveAtAnyCap(Classifier):
    """max(R², 1 / C) (‖u‖² + 2 C L) mistakes for PA-I with any C, for a hinge loss L.

    Crammer, Dekel, Keshet, Shalev-Shwartz and Singer 2006, Theorem 4, from memory.
    """

    def __init__(self, problem, cap: Positive = 1.0):
        self.w, self.cap = np.zeros(problem.dimension), cap

    def predict(self, x):
        return float(self.w @ x)

    def update(self, x, label):
        hinge, square = 1 - label * self.predict(x), x @ x
        if hinge > 0 and square > 0:
            self.w += min(self.cap, hinge / square) * label * x

    def bound(self, trace):
        cost = trace.comparator_norm**2 + 2 * self.cap * trace.comparator_loss
        return np.maximum(trace.radius**2, 1 / self.cap) * cost


CLAIMS = [
    HedgeInSlowlyGrowingEpochs,
    DescentInLargeBatches,
    WideBernsteinUcb,
    WideMarginPerceptron,
    TrackerWithDecayingSteps,
    WeightedMajorityAtSmallRates,
    PolynomialWeights,
    PassiveAggressiveAtAnyCap,
]
