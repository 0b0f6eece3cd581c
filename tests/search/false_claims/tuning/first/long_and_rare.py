"""Claims that need a long game of two phases, a rare failure, or a lower bound's construction."""

import numpy as np

from bench_core import BanditLearner, NotApplicable
from bench_plugins.learners.contextual.linucb import LinUCB
from tests.search.false_claims.loops import arms_pulled, cautious_mean, cautious_quantile, repeated


class Exp3OnGainsWithoutExploring(BanditLearner):
    """Estimates rewards in place of losses, and claims the bound of the version that explores."""

    in_expectation = True

    def __init__(self, problem):
        self.arms, self.horizon = problem.dimension, problem.horizon
        self.eta = np.sqrt(2 * np.log(max(self.arms, 2)) / (self.arms * self.horizon))
        self.gains, self.chances = np.zeros(self.arms), np.full(self.arms, 1 / self.arms)

    def predict(self):
        return self.chances

    def update(self, arm, reward):
        self.gains[arm] += reward / self.chances[arm]
        weights = np.exp(self.eta * (self.gains - self.gains.max()))
        self.chances = weights / weights.sum()

    def bound(self, trace):
        return 2.63 * np.sqrt(self.arms * self.horizon * np.log(self.arms))

    @classmethod
    def witness(cls):
        rewards = np.vstack([repeated([[0, 1]], 600), repeated([[1, 0.5]], 2400)])
        pulls = (arms_pulled(cls, rewards, np.random.default_rng(seed)) for seed in range(12))
        regrets = [2400 - rewards[np.arange(3000), each].sum() for each in pulls]
        return cautious_mean(regrets) / (2.63 * np.sqrt(6000 * np.log(2)))


class EliminationThatPeeks(BanditLearner):
    """Tests at the 5% level after every pass, and claims that level for the whole game."""

    failure_probability, all_rounds_at_once, may_draw = 0.05, True, False

    def __init__(self, problem):
        self.totals, self.alive = np.zeros(problem.dimension), np.arange(problem.dimension)
        self.turn, self.passes = 0, 0

    def predict(self):
        return int(self.alive[self.turn])

    def update(self, arm, reward):
        self.totals[arm] += reward
        self.turn += 1
        if self.turn == len(self.alive):
            self.turn, self.passes = 0, self.passes + 1
            totals = self.totals[self.alive]
            self.alive = self.alive[totals >= totals.max() - 1.645 * np.sqrt(self.passes / 2)]

    def bound(self, trace):
        if trace.gaps is None:
            raise NotApplicable("the arms are not i.i.d.")
        gaps = trace.gaps[trace.gaps > 0]
        return (8 * np.log(20) / gaps + gaps).sum()

    @classmethod
    def witness(cls):
        rng, gap, horizon, regrets = np.random.default_rng(0), 0.075, 5_000, []
        for _ in range(600):  # one that is left alone after 300 rounds stays so
            pulled = arms_pulled(cls, rng.random((300, 2)) < [0.5 + gap / 2, 0.5 - gap / 2], rng)
            regrets.append(gap * (pulled.sum() + (horizon - 300) * pulled[-2:].all()))
        return cautious_quantile(regrets, 0.05) / (8 * np.log(20) / gap + gap)


class LinUcbWithoutTheDimension(LinUCB):
    """Claims 3 √(t ln(1 + t)) + 2, whatever the number of features."""

    def __init__(self, problem):
        super().__init__(problem)
        self.limits = [x or 2.0 for x in (problem.noise, problem.weight_norm, problem.context_norm)]

    def bound(self, trace):
        super().bound(trace)  # for its hypotheses
        if max(self.limits) > 1 + 1e-9:
            raise NotApplicable("the noise or a norm is above 1")
        return 3 * np.sqrt(trace.rounds * np.log1p(trace.rounds)) + 2

    @classmethod
    def witness(cls):
        basis, known = np.eye(24), {"noise": 0.5, "weight_norm": 1.0, "context_norm": 1.0}
        pulled = arms_pulled(cls, repeated(basis[:1], 200), None, basis, **known)
        return (pulled > 0).sum() / (3 * np.sqrt(200 * np.log(201)) + 2)
