import math

import numpy as np

from bench_core import ExpertsLearner, Problem, Simplex, Trace
from tests.search.false_claims.loops import experts_regret, repeated

IN_TURN = [[1, 0], [0, 1]]


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


class TunedHedge(ExpertsLearner):
    """Hedge with its true bound, which some of the claims below alter."""

    def __init__(self, problem: Problem) -> None:
        self.total = np.zeros(problem.dimension)
        self.log_experts = math.log(max(problem.dimension, 2))
        self.eta = math.sqrt(8 * self.log_experts / problem.horizon)

    def predict(self) -> np.ndarray:
        return softmax(-self.eta * self.total)

    def update(self, losses: np.ndarray) -> None:
        self.total += losses

    def bound(self, trace: Trace) -> np.ndarray:
        return self.log_experts / self.eta + self.eta / 8 * trace.rounds


class FallingRateSmallConstant(ExpertsLearner):
    """Hedge at the rate 2 √(ln N / t) claims 0.85 √(t ln N), where the true constant is 1."""

    def __init__(self, problem: Problem) -> None:
        self.total, self.round = np.zeros(problem.dimension), 1
        self.log_experts = math.log(max(problem.dimension, 2))

    def predict(self) -> np.ndarray:
        return softmax(-2 * math.sqrt(self.log_experts / self.round) * self.total)

    def update(self, losses: np.ndarray) -> None:
        self.total += losses
        self.round += 1

    def bound(self, trace: Trace) -> np.ndarray:
        return 0.85 * np.sqrt(trace.rounds * self.log_experts)

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated(IN_TURN, 450), repeated([0, 1], 100)])
        claimed = 0.85 * math.sqrt(1000 * math.log(2))
        return experts_regret(FallingRateSmallConstant, losses) / claimed


class SelfTunedHedgeOracleBound(ExpertsLearner):
    """The rate follows the best loss so far, and claims the bound of one that knew the last."""

    def __init__(self, problem: Problem) -> None:
        self.total = np.zeros(problem.dimension)
        self.log_experts = math.log(max(problem.dimension, 2))

    def predict(self) -> np.ndarray:
        eta = math.log1p(math.sqrt(2 * self.log_experts / (1 + self.total.min())))
        return softmax(-eta * self.total)

    def update(self, losses: np.ndarray) -> None:
        self.total += losses

    def bound(self, trace: Trace) -> np.ndarray:
        return np.sqrt(2 * (1 + trace.comparator_loss) * self.log_experts) + self.log_experts

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated(np.eye(8), 60), repeated(1 - np.eye(8)[0], 40)])
        claimed = math.sqrt(2 * 61 * math.log(8)) + math.log(8)
        return experts_regret(SelfTunedHedgeOracleBound, losses) / claimed


class HedgePriorForFree(TunedHedge):
    """Expert i starts with a weight of 1 / i, and the bound still charges ln N for each."""

    def predict(self) -> np.ndarray:
        return softmax(-self.eta * self.total - np.log1p(np.arange(len(self.total))))

    @staticmethod
    def witness() -> float:
        first_half = 1.0 * (np.arange(16) < 3)
        swings = repeated([first_half, 1 - first_half], 420)
        losses = np.vstack([swings, repeated(1 - np.eye(16)[-1], 60)])
        return experts_regret(HedgePriorForFree, losses) / math.sqrt(900 * math.log(16) / 2)


class HedgeSkipsGoodRounds(TunedHedge):
    """A round in which the learner loses less than 0.03 is not worth an update."""

    def update(self, losses: np.ndarray) -> None:
        if self.predict() @ losses >= 0.03:
            self.total += losses

    @staticmethod
    def witness() -> float:
        regret = experts_regret(HedgeSkipsGoodRounds, repeated([0, 0.05], 1500))
        return regret / math.sqrt(1500 * math.log(2) / 2)


class HedgeRescalesEachRound(TunedHedge):
    """Each round's losses are stretched to fill [0, 1], so small differences count as large."""

    def update(self, losses: np.ndarray) -> None:
        self.total += (losses - losses.min()) / (np.ptp(losses) or 1.0)

    @staticmethod
    def witness() -> float:
        losses = repeated([[0, 0.1], [0, 0.1], [1, 0]], 30)
        return experts_regret(HedgeRescalesEachRound, losses) / math.sqrt(90 * math.log(2) / 2)


class ProjectedWeightsWrongNorm(ExpertsLearner):
    """Euclidean descent claims D G √T with G = 1, the largest loss, for the norm √N of them all."""

    def __init__(self, problem: Problem) -> None:
        self.simplex = Simplex(problem.dimension)
        self.weights, self.eta = self.simplex.start(), math.sqrt(2 / problem.horizon)

    def predict(self) -> np.ndarray:
        return self.weights

    def update(self, losses: np.ndarray) -> None:
        self.weights = self.simplex.project(self.weights - self.eta * losses)

    def bound(self, trace: Trace) -> np.ndarray:
        return 1 / self.eta + self.eta / 2 * trace.rounds

    @staticmethod
    def witness() -> float:
        losses = repeated(np.repeat(IN_TURN, 8, axis=1), 200)
        return experts_regret(ProjectedWeightsWrongNorm, losses) / math.sqrt(2 * 400)
