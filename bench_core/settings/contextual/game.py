"""The contextual bandit: each arm comes with a context, and the learner sees one reward."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from bench_core import Matrix, accelerated
from bench_core.game import Match, RunningSum, checked_block, first_round, read_only, uncounted
from bench_core.settings.bandit.late import late_learner
from bench_core.settings.bandit.pulls import pull
from bench_core.settings.bandit.scoring import GameWithArms, Pulled, of_arms_pulled
from bench_core.settings.contextual.contracts import (
    ContextualLearner,
    ContextualProblem,
    expert_advice,
)


class _NamesAnArmInContext(ABC):
    """`ContextualLearner` as compiled code calls one that shows no distribution."""

    @abstractmethod
    def predict(self, contexts: Matrix) -> int: ...

    @abstractmethod
    def update(self, contexts: Matrix, arm: int, reward: float) -> None: ...


class ContextualGame(GameWithArms):
    moves = (*GameWithArms.moves, "contexts")

    def __init__(self, match: Match) -> None:
        sequence = match.sequence
        known = {n: getattr(sequence, n) for n in ("arms", "noise", "weight_norm", "context_norm")}
        problem = ContextualProblem(sequence.dimension, match.rounds, **known)
        super().__init__(match, problem, sequence.arms, sequence.arms * sequence.dimension)
        self._weights, self._policy_reward = sequence.weights, RunningSum()
        self._totals, self._is_advice = np.zeros(self.dimension), True
        if self._weights is not None:
            self._weights = checked_block(self._weights, 0, self.dimension)
            if np.linalg.norm(self._weights) > (sequence.weight_norm or np.inf) * (1 + 1e-9):
                self.failed_hypothesis = "the sequence's weights are longer than its `weight_norm`"

    def late_learner(self) -> Any:
        return late_learner(self.learner, self.problem.delay, (self.sequence.arms, self.dimension))

    def entrants(self) -> list[Any]:
        sample = np.ones((self.arms, self.dimension))
        names_an_arm = self.learner.compiled and self.names_an_arm(sample)
        (learner,) = super().entrants()
        return [(learner, _NamesAnArmInContext if names_an_arm else ContextualLearner)]

    def play_block(self, start: int, stop: int) -> Pulled:
        shape = stop - start, self.arms
        contexts, rewards = self.sequence.block(start, stop)
        contexts = self._contexts = checked_block(contexts, start, *shape, self.dimension)
        rewards = checked_block(rewards, start, *shape)
        self._check_norms(contexts, start)
        arms, (expected, chances) = np.empty(shape[0], np.int64), np.empty((2, shape[0]))
        plays, draws = self.room_for("plays", *shape), self.match.rng.random(shape[0])
        self.play(_play, start, contexts, rewards, draws, arms, expected, chances, plays)
        rivals = np.zeros((shape[0], self.dimension))
        _reward_experts(contexts, rewards, np.empty(contexts.shape[1:]), rivals)
        self._totals = self._totals + rivals.sum(axis=0)
        if self._weights is None:
            self._is_advice = self._is_advice and _are_distributions(contexts)
            return Pulled(rewards, arms, expected, chances, plays, rivals, None)
        means = contexts @ self._weights
        self._best_arms = means.argmax(axis=1)
        known = of_arms_pulled(means, arms), means.max(axis=1)
        return Pulled(rewards, arms, expected, chances, plays, rivals, known)

    def totals(self) -> dict[str, Any]:
        """Theory expects a size of linear means, and of features that are experts' advice.

        In other games a learner may be far ahead of the comparator.
        """
        if self._weights is not None:
            size = math.sqrt(self.dimension * self.horizon * math.log(self.arms))
            return {"regret_scale": 2 * (self.sequence.noise or self.reward_width / 2) * size}
        size = math.sqrt(self.arms * self.horizon * math.log(max(self.dimension, 2)))
        return {"regret_scale": self.reward_width * size} if self._is_advice else {}

    def _check_norms(self, contexts: np.ndarray, start: int) -> None:
        if (limit := self.sequence.context_norm) and not self.failed_hypothesis:
            too_long = np.einsum("tai,tai->ta", contexts, contexts) > limit**2 * (1 + 1e-9)
            if too_long.any():
                self.failed_hypothesis = (
                    f"the theorem needs contexts of norm at most {limit:g}, "
                    f"and round {first_round(too_long, start)} has a longer one"
                )

    def add_own(self, values: dict[str, Any], pulled: Pulled) -> None:
        values |= {"contexts": self._contexts, "best_expert_regret": values["regret"]}
        if pulled.means:
            earned = of_arms_pulled(pulled.rewards, self._best_arms)
            values["realised_regret"] = self._policy_reward(earned) - values["reward"]

    def _widest_gap(self) -> float:
        norms = self.sequence.weight_norm, self.sequence.context_norm
        is_known = self._weights is not None and all(norms) and not self.failed_hypothesis
        return 2 * norms[0] * norms[1] if is_known else np.inf

    def facts(self) -> dict[str, Callable[[], Any]]:
        weights, best = self._weights, np.arange(self.dimension) == self._totals.argmax()
        return {
            "comparator": lambda: best.astype(float) if weights is None else weights,
            "is_linear": lambda: weights is not None,
            "widest_gap": self._widest_gap,
        }


def _are_distributions(contexts: np.ndarray) -> bool:
    """Whether each feature is, in each round, a distribution over the arms."""
    return bool(contexts.min() >= 0 and np.allclose(contexts.sum(axis=1), 1))


@accelerated
def _play(
    learner: Any,
    cursor: np.ndarray,
    contexts: np.ndarray,
    rewards: np.ndarray,
    draws: np.ndarray,
    arms: np.ndarray,
    expected: np.ndarray,
    chances: np.ndarray,
    plays: np.ndarray,
) -> None:
    contexts, rewards = uncounted(contexts), uncounted(rewards)
    for t in range(len(rewards)):
        cursor[0] = t
        shown = learner.predict(read_only(contexts[t]))
        arm, expected[t], chances[t] = pull(shown, draws[t], rewards[t], plays, t)
        arms[t] = arm
        learner.update(read_only(contexts[t]), arm, rewards[t, arm])


@accelerated
def _reward_experts(
    contexts: np.ndarray, rewards: np.ndarray, advice: np.ndarray, out: np.ndarray
) -> None:
    for t in range(len(rewards)):
        expert_advice(contexts[t], advice)
        for arm in range(len(advice)):
            for j in range(advice.shape[1]):
                out[t, j] += advice[arm, j] * rewards[t, arm]
