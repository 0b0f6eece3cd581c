import math

import numpy as np

from bench_core import ExpertsLearner, Problem, Trace
from bench_plugins.learners.experts.adanormalhedge import AdaNormalHedge
from bench_plugins.learners.experts.blum_mansour import BlumMansour
from bench_plugins.learners.experts.boa import BOA
from bench_plugins.learners.experts.cover import Cover
from bench_plugins.learners.experts.flipflop import FlipFlop
from bench_plugins.learners.experts.follow_the_perturbed_leader import FollowThePerturbedLeader
from bench_plugins.learners.experts.optimistic_hedge import OptimisticHedge
from bench_plugins.learners.experts.randomized_weighted_majority import RandomizedWeightedMajority
from bench_plugins.learners.experts.regret_matching_plus import RegretMatchingPlus
from bench_plugins.learners.experts.squint import Squint
from tests.search.false_claims.loops import experts_paid, experts_regret, experts_weights, repeated

IN_TURN = [[1, 0], [0, 1]]


class CoverStirlingLimit(Cover):
    """The minimax regret is replaced by its limit √(T / 2π), which it exceeds when T is odd."""

    compiled = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.minimax = math.sqrt(problem.horizon / (2 * math.pi))

    @staticmethod
    def witness() -> float:
        return experts_regret(CoverStirlingLimit, repeated([0, 1], 5)) / math.sqrt(2.5 / math.pi)


class PerturbedLeaderHedgeConstant(FollowThePerturbedLeader):
    """The perturbed leader claims Hedge's η t / 8 as the price of its instability."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        return self.noise_cost / self.eta + self.eta / 8 * trace.rounds

    @staticmethod
    def witness() -> float:
        losses, eta = np.vstack([repeated(IN_TURN, 850), repeated([0, 1], 300)]), 1 / 4000**0.5
        return experts_regret(PerturbedLeaderHedgeConstant, losses) / (0.5 / eta + eta * 2000 / 8)


class OptimisticHedgeMeanHint(OptimisticHedge):
    """The hint is the mean of the past losses, but the bound still measures from the last ones."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, eta=0.5)
        self.round = 0

    def update(self, losses: np.ndarray) -> None:
        self.round += 1
        self.total += losses
        self.expected = self.total + self.total / self.round

    @staticmethod
    def witness() -> float:
        losses = repeated([[1, 0]] * 10 + [[0, 1]] * 20 + [[1, 0]] * 10, 10)
        changes = np.ptp(np.diff(losses, axis=0, prepend=0), axis=1)
        claimed = math.log(2) / 0.5 + 0.5 / 8 * np.sum(changes**2)
        return experts_regret(OptimisticHedgeMeanHint, losses) / claimed


class BoaNoCorrection(BOA):
    """The update leaves out the second-order correction on which the bound in V_i rests."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, eta=0.25)

    def update(self, losses: np.ndarray) -> None:
        self.regret += self.weights @ losses - losses
        weights = np.exp(self.rates * (self.regret - self.regret.max()))
        self.weights = weights / weights.sum()

    @staticmethod
    def witness() -> float:
        losses = repeated([[0.5, 1, 0], [0.5, 0, 1]], 400)
        instant = experts_paid(BoaNoCorrection, losses) - 0.5
        return instant.sum() / (math.log(3) / 0.25 + 0.25 * np.sum(instant**2))


class SquintGridForFree(Squint):
    """The bound has ln N for ln(N K), as if the best of the K rates were known beforehand."""

    compiled = False

    def update(self, losses: np.ndarray) -> None:
        instant = self.weights @ losses - losses
        self.regret += instant
        self.variance += instant**2
        exponents = np.outer(self.rates, self.regret) - np.outer(self.rates**2, self.variance)
        weights = self.rates @ np.exp(exponents - exponents.max())
        self.weights = weights / weights.sum()

    def bound(self, trace: Trace) -> np.ndarray:
        cost = math.log(len(self.weights))
        return np.min([r * trace.expert_variance + cost / r for r in self.rates], axis=0)

    @staticmethod
    def witness() -> float:
        losses, rates = repeated([0, 0.1], 500), 0.5 ** np.arange(1, 7)
        instant = experts_paid(SquintGridForFree, losses)
        return instant.sum() / np.min(rates * np.sum(instant**2) + math.log(2) / rates)


class TunedMajorityNoAdditiveTerm(RandomizedWeightedMajority):
    """Tuned to a best loss of at most m₀, it claims √(2 m₀ ln N) without the further ln N."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, best_loss=50.0)

    def predict(self) -> np.ndarray:
        weights = np.exp(-self.rate * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses: np.ndarray) -> None:
        self.total += losses

    def bound(self, trace: Trace) -> float:
        return super().bound(trace) - self.log_experts

    @staticmethod
    def witness() -> float:
        one_at_a_time = repeated(np.eye(32), 49)
        losses = np.vstack([one_at_a_time, repeated(1 - np.eye(32)[0], 40)])
        claimed = math.sqrt(2 * 50 * math.log(32))
        return experts_regret(TunedMajorityNoAdditiveTerm, losses) / claimed


class SwapRegretOfOneCopy(BlumMansour):
    """The bound on swap regret pays ln N / η once, and not for each of the N copies of Hedge."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        size = len(self.weights)
        return super().bound(trace) - (size - 1) * math.log(size) / self.eta

    @staticmethod
    def witness() -> float:
        losses = repeated([0, 1, 1, 1], 400)
        moved = experts_weights(SwapRegretOfOneCopy, losses)[:20].T @ losses[:20]
        eta = math.sqrt(8 * 4 * math.log(4) / 400)
        return (np.trace(moved) - moved.min(axis=1).sum()) / (math.log(4) / eta + eta * 20 / 8)


class HedgeWeightsUnderflow(ExpertsLearner):
    """The weights are multiplied in place, so one that underflows to 0 never recovers."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        self.eta = 1.0
        self.weights = np.full(problem.dimension, 1 / problem.dimension)

    def predict(self) -> np.ndarray:
        return self.weights

    def update(self, losses: np.ndarray) -> None:
        weights = self.weights * np.exp(-self.eta * losses)
        self.weights = weights / weights.sum()

    def bound(self, trace: Trace) -> np.ndarray:
        return math.log(len(self.weights)) / self.eta + self.eta / 8 * trace.rounds

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated([1, 0], 800), repeated([0, 1], 1400)])
        return experts_regret(HedgeWeightsUnderflow, losses) / (math.log(2) + 2200 / 8)


class RegretMatchingPlusAnyDelay(RegretMatchingPlus):
    """Regret matching+ claims √(t N) plus the delay, however late its feedback comes."""

    compiled = False
    handles_delay = True
    loss_range = (0.0, 1.0)

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.delay = problem.delay

    def bound(self, trace: Trace) -> np.ndarray:
        return np.sqrt(trace.rounds * len(self.weights)) + self.delay

    @staticmethod
    def witness() -> float:
        losses = repeated([[1, 0]] * 20 + [[0, 1]] * 20, 25)
        return experts_regret(RegretMatchingPlusAnyDelay, losses, 15) / (math.sqrt(2000) + 15)


class FlipFlopUnitRange(FlipFlop):
    """The bound in the leader's changes leaves out the range S, yet allows losses of any size."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        return 5.64 * trace.leader_changes + 4.64

    @staticmethod
    def witness() -> float:
        return experts_regret(FlipFlopUnitRange, repeated([0, 100], 5)) / (5.64 * 1 + 4.64)


class AdaNormalHedgeKeepsTheLikeliest(AdaNormalHedge):
    """To save time, only the 256 experts that lead after the first round are ever played."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.kept = None

    def update(self, losses: np.ndarray) -> None:
        instant = self.weights @ losses - losses
        self.regret += instant
        self.size += np.abs(instant)
        if self.kept is None:
            self.kept = np.argsort(losses, kind="stable")[:256]
        regret, size = self.regret[self.kept], self.size[self.kept]
        upper, lower = (np.maximum(regret + s, 0) ** 2 / (3 * (size + 1)) for s in (1, -1))
        weights = np.exp(upper - upper.max()) * -np.expm1(lower - upper)
        self.weights = np.zeros(len(losses))
        self.weights[self.kept] = weights / weights.sum() if weights.any() else 1 / len(weights)

    @staticmethod
    def witness() -> float:
        last = np.eye(300)[-1]
        losses = np.vstack([last, repeated(1 - last, 100)])
        instant = experts_paid(AdaNormalHedgeKeepsTheLikeliest, losses)[:, None] - losses
        size = np.abs(instant).sum(axis=0)
        spread = 1 + 1.5 * np.mean(1 + np.log1p(size))
        return instant[:, -1].sum() / math.sqrt(3 * size[-1] * math.log(300 * spread))
