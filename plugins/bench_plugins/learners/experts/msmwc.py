import math

import numpy as np

from bench_core import ExpertsLearner, Problem, Trace
from bench_core.maths import normalise, set_scaled, smallest


class MsMwC(ExpertsLearner):
    """Multiplicative weights with a rate for each expert, tuned to how much its losses change.

    Rule: a step on costs c takes q to max(1 / NT, q_i exp(-η_i (c_i + λ))), with the λ that makes
    it a distribution. Play a step from q on the last losses m, at first 0. Then move q by a step
    on ℓ_i + 32 η_i (ℓ_i - m_i)². η_i = min(1/64, √(Λ / V_i)), where Λ = ln(N T) and V_i sums
    (ℓ_i - m_i)² over the past rounds.

    Theorem: R_i ≤ 64 ln N + 2 + V_i / 2 while V_i ≤ 4096 Λ, and after that
    R_i ≤ 64 ln N + 2 + 65 √(Λ V_i) - 2112 Λ. The referee holds the whole game to check it.

    Hypotheses: losses in [0, 1].

    Source: Chen, Luo and Wei (2021), "Impossible tuning made possible: a new expert algorithm
    and its applications". The paper gives the order, Λ + √(Λ V_i). The constants are derived
    from its proof, in docs/derivations.md.

    >>> from bench_core import play
    >>> play("msmwc", "shifting-experts", horizon=1000).verdict
    'holds'
    """

    compiled = True

    def __init__(self, problem: Problem) -> None:
        experts = problem.dimension
        self.least = 1 / (experts * problem.horizon)
        self.log = math.log(max(experts * problem.horizon, 2))
        self.weights, self.anchor = np.full((2, experts), 1 / experts)
        self.rates = np.full(experts, 1 / 64)
        self.hint, self.variation, self.costs, self.logs = np.zeros((4, experts))

    def predict(self) -> np.ndarray:
        return self.weights

    def update(self, losses: np.ndarray) -> None:
        for i in range(len(losses)):
            surprise = (losses[i] - self.hint[i]) ** 2
            self.costs[i] = losses[i] + 32 * self.rates[i] * surprise
            self.variation[i] += surprise
        self.step(self.costs, self.anchor)
        for i in range(len(losses)):
            self.rates[i] = 1 / max(64.0, math.sqrt(self.variation[i] / self.log))
        set_scaled(self.hint, 1.0, losses)
        self.step(self.hint, self.weights)

    def step(self, costs: np.ndarray, out: np.ndarray) -> None:
        """Fill `out` with a step from q. ln Σ is convex in λ, so Newton rises to its root."""
        lowest, shift, highest = smallest(costs), -math.inf, 0.0
        for i in range(len(costs)):
            self.logs[i] = math.log(self.anchor[i]) - self.rates[i] * (costs[i] - lowest)
            shift = max(shift, self.logs[i] / self.rates[i])
            highest = max(highest, costs[i] - lowest)
        shift = max(shift, -highest)  # no weight is above 1 here, and their sum is not below it
        for _ in range(100):
            total, slope = 0.0, 0.0
            for i in range(len(costs)):
                weight = math.exp(self.logs[i] - self.rates[i] * shift)
                out[i] = max(weight, self.least)
                total += out[i]
                slope += self.rates[i] * weight if weight > self.least else 0.0
            if total < 1 + 1e-13 or slope == 0:
                break
            shift += math.log(total) * total / slope
        normalise(out)

    def bound(self, trace: Trace) -> np.ndarray:
        variation = np.cumsum(np.diff(trace.losses, axis=0, prepend=0) ** 2, axis=0)
        tuned = 65 * np.sqrt(self.log * variation) - 2112 * self.log
        growth = np.where(variation <= 4096 * self.log, variation / 2, tuned)
        return 64 * math.log(len(self.weights)) + 2 + growth
