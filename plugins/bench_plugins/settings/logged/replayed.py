"""Bandit and contextual learners behind one contract, so that one loop replays them all."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from bench_core import pull
from bench_core.game import read_only


class Replayed(ABC):
    def __init__(self, learner: Any, arms: int) -> None:
        self.learner, self.compiled = learner, learner.compiled
        self.stands_for = type(learner).__name__
        self.shown, self.no_rewards = np.zeros((1, arms)), np.zeros(arms)

    @abstractmethod
    def chances(self, x: np.ndarray) -> np.ndarray:
        """For an arm that it names, all the chance is on that."""

    @abstractmethod
    def learn(self, arm: int, reward: float) -> None:
        """From the row that it was last asked about."""


class ReplayedBandit(Replayed):
    def chances(self, x: np.ndarray) -> np.ndarray:
        pull(self.learner.predict(), 0.0, self.no_rewards, self.shown, 0)
        return self.shown[0]

    def learn(self, arm: int, reward: float) -> None:
        self.learner.update(arm, reward)


class ReplayedInContext(Replayed):
    """An arm's context has the row's features and a 1 in a part of its own, and else zeros."""

    def __init__(self, learner: Any, arms: int, features: int) -> None:
        super().__init__(learner, arms)
        self.contexts = np.kron(np.eye(arms), np.ones(features + 1))

    def chances(self, x: np.ndarray) -> np.ndarray:
        for arm in range(len(self.contexts)):
            for i in range(len(x)):
                self.contexts[arm, arm * (len(x) + 1) + i] = x[i]
        pull(self.learner.predict(read_only(self.contexts)), 0.0, self.no_rewards, self.shown, 0)
        return self.shown[0]

    def learn(self, arm: int, reward: float) -> None:
        self.learner.update(read_only(self.contexts), arm, reward)
