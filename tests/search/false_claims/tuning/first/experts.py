import math

import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.experts.adahedge import AdaHedge
from bench_plugins.learners.experts.anytime_hedge import AnytimeHedge
from bench_plugins.learners.experts.doubling_hedge import DoublingHedge
from bench_plugins.learners.experts.fixed_share import FixedShare
from bench_plugins.learners.experts.hedge import Hedge
from bench_plugins.learners.experts.prod import Prod
from bench_plugins.learners.experts.regret_matching import RegretMatching
from tests.search.false_claims.loops import experts_paid, experts_regret, repeated

IN_TURN = [[1, 0], [0, 1]]


class HedgeAtEveryRound(Hedge):
    """Hedge is tuned to the horizon, but claims √(t ln N / 2) at every earlier round too."""

    compiled = False

    def bound(self, trace: Trace) -> np.ndarray:
        return np.sqrt(trace.rounds * math.log(len(self.total)) / 2)

    @staticmethod
    def witness() -> float:
        regret = np.cumsum(experts_paid(HedgeAtEveryRound, repeated([0, 1], 1000)))
        return np.max(regret / np.sqrt(np.arange(1, 1001) * math.log(2) / 2))


class HedgeSignedLosses(Hedge):
    """Hedge keeps its bound for losses in [0, 1], but allows losses in [-1, 1]."""

    compiled = False
    loss_range = (-1.0, 1.0)

    @staticmethod
    def witness() -> float:
        losses = 2 * repeated(IN_TURN, 100) - 1
        return experts_regret(HedgeSignedLosses, losses) / math.sqrt(200 * math.log(2) / 2)


class HedgeAddsDelay(Hedge):
    """Hedge claims that a delay of d rounds only adds d to its regret."""

    compiled = True
    handles_delay = True

    def __init__(self, problem: Problem) -> None:
        log_experts = math.log(max(problem.dimension, 2))
        super().__init__(problem, math.sqrt(8 * log_experts / problem.horizon))

    def bound(self, trace: Trace) -> np.ndarray:
        return math.log(len(self.total)) / self.eta + self.eta / 8 * trace.rounds + self.delay

    @staticmethod
    def witness() -> float:
        losses = repeated([[1, 0]] * 10 + [[0, 1]] * 10, 50)
        regret = experts_regret(HedgeAddsDelay, losses, delay=4)
        return regret / (math.sqrt(1000 * math.log(2) / 2) + 4)


class AnytimeHedgeMultiplies(AnytimeHedge):
    """Each loss is weighed by the rate of its own round, and not by the current rate."""

    compiled = False

    def predict(self) -> np.ndarray:
        weights = np.exp(self.total.min() - self.total)
        return weights / weights.sum()

    def update(self, losses: np.ndarray) -> None:
        self.total += 2 * math.sqrt(self.log_experts / self.round) * losses
        self.round += 1

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated([1, 0], 100), repeated([0, 1], 300)])
        return experts_regret(AnytimeHedgeMultiplies, losses) / math.sqrt(400 * math.log(2))


class DoublingHedgeShortSeries(DoublingHedge):
    """The periods are summed as if the last were complete, which gives 1 + √2 for 2 + √2."""

    compiled = False

    def bound(self, trace: Trace) -> np.ndarray:
        return (1 + math.sqrt(2)) * np.sqrt(trace.rounds * self.log_experts / 2)

    @staticmethod
    def witness() -> float:
        periods = []
        for length in 2 ** np.arange(11):
            pairs = max(length // 2 - int(math.sqrt(length)), 0)
            periods += [repeated(IN_TURN, pairs), repeated([0, 1], length - 2 * pairs)]
        losses = np.vstack([*periods, repeated([0, 1], 70)])
        claimed = (1 + math.sqrt(2)) * math.sqrt(len(losses) * math.log(2) / 2)
        return experts_regret(DoublingHedgeShortSeries, losses) / claimed


class ProdSecondOrderTaylor(Prod):
    """The proof takes ln(1 - x) to be at least -x - x² / 2, which halves the second term."""

    compiled = False

    def bound(self, trace: Trace) -> np.ndarray:
        return math.log(len(self.total)) / self.eta + self.eta / 2 * trace.expert_squared_loss

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated([1, 0], 280), repeated([0, 0.1], 3500)])
        regret = experts_paid(ProdSecondOrderTaylor, losses).sum() - 280
        return regret / (math.log(2) / 0.25 + 0.25 / 2 * 280)


class FixedShareCheapSwitches(FixedShare):
    """The bound charges ln N for each switch, and forgets the ln(1 / α) for its timing."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        switches = np.minimum(self.switches, trace.rounds - 1)
        return super().bound(trace) + switches * math.log(self.alpha or 1.0) / self.eta

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated(IN_TURN, 400), repeated([0, 1], 100), repeated([1, 0], 100)])
        before = np.cumsum(losses, axis=0)
        after = before[-1] - before
        best_with_a_switch = np.min(before.min(axis=1) + after.min(axis=1))
        alpha = 1 / 999
        cost = 2 * math.log(2) - 998 * math.log(1 - alpha / 2)
        eta = math.sqrt(8 * (cost - math.log(alpha)) / 1000)
        regret = experts_paid(FixedShareCheapSwitches, losses).sum() - best_with_a_switch
        return regret / (cost / eta + eta * 1000 / 8)


class AdaHedgeGapStartsAtOne(AdaHedge):
    """The gap starts at 1 to avoid a division by 0, so the rule is no longer free of scale."""

    compiled = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.gap = 1.0

    @staticmethod
    def witness() -> float:
        scale, log = 0.001, math.log(2)
        regret = experts_regret(AdaHedgeGapStartsAtOne, repeated([0, scale], 200))
        worst_case = scale * (math.sqrt(200 * log) + 4 / 3 * log + 2)
        return regret / min(worst_case, scale * (16 / 3 * log + 2))


class RegretMatchingLogExperts(RegretMatching):
    """Regret matching claims 2 √(t ln N), as if it depended on N the way Hedge does."""

    compiled = False
    loss_range = (0.0, 1.0)

    def update(self, losses: np.ndarray) -> None:
        self.regret += self.weights @ losses - losses
        positive = np.maximum(self.regret, 0)
        self.weights = positive / positive.sum() if positive.any() else self.uniform()

    def uniform(self) -> np.ndarray:
        return np.full(len(self.regret), 1 / len(self.regret))

    def bound(self, trace: Trace) -> np.ndarray:
        return 2 * np.sqrt(trace.rounds * math.log(len(self.regret)))

    @staticmethod
    def witness() -> float:
        losses = np.random.default_rng(0).integers(2, size=(800, 2000)).astype(float)
        losses[400:] = 1
        losses[400:, losses.sum(axis=0).argmin()] = 0
        claimed = 2 * math.sqrt(800 * math.log(2000))
        return experts_regret(RegretMatchingLogExperts, losses) / claimed
