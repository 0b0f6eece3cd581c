"""Late rewards: stand-ins that hold each pull's `update` back for some rounds."""

import math
from typing import Any

import numpy as np

from bench_core import Matrix
from bench_core.game import limits, read_only

_WITH_CHANCE = "update_with_chance"


def late_learner(learner: Any, delay: int, contexts: tuple[int, int] | None = None) -> Any:
    """`contexts` is the shape of a round's, if it has any."""
    limits.require_at_most(
        delay * math.prod(contexts or ()), limits.STORED_VALUES, "Delay × contexts"
    )
    # A subclass that changes `update` alone has not said what a late one should do.
    owner = next(
        base for base in type(learner).__mro__ if vars(base).keys() & {"update", _WITH_CHANCE}
    )
    wants_chance = _WITH_CHANCE in vars(owner)
    if contexts:
        kind = _LateChancesInContext if wants_chance else _LateRewardsInContext
        return kind(learner, delay, contexts)
    return (_LateChances if wants_chance else _LateRewards)(learner, delay)


class _Queue:
    def __init__(self, learner: Any, delay: int, contexts: tuple[int, int] = (0, 0)) -> None:
        self.learner, self.compiled = learner, learner.compiled
        self.stands_for = type(learner).__name__
        self.arms, self.contexts = np.zeros(delay, np.int64), np.zeros((delay, *contexts))
        self.rewards, self.chances = np.zeros(delay), np.zeros(delay)
        self.slot, self.is_full = 0, False

    def keep(self, arm: int, reward: float, chance: float) -> None:
        self.arms[self.slot], self.rewards[self.slot], self.chances[self.slot] = arm, reward, chance
        self.slot += 1
        if self.slot == len(self.arms):
            self.slot, self.is_full = 0, True


class _LateRewards(_Queue):
    def predict(self) -> Any:
        return self.learner.predict()

    def update(self, arm: int, reward: float) -> None:
        if self.is_full:
            self.learner.update(int(self.arms[self.slot]), self.rewards[self.slot])
        self.keep(arm, reward, 1.0)


class _LateChances(_LateRewards):
    def update(self, arm: int, reward: float) -> None:
        chance, due = self.learner.predict()[arm], self.slot
        if self.is_full:
            self.learner.update_with_chance(
                int(self.arms[due]), self.rewards[due], self.chances[due]
            )
        self.keep(arm, reward, chance)


class _LateRewardsInContext(_Queue):
    def predict(self, contexts: Matrix) -> Any:
        return self.learner.predict(contexts)

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        held = self.contexts[self.slot]
        if self.is_full:
            self.learner.update(read_only(held), int(self.arms[self.slot]), self.rewards[self.slot])
        held[:] = contexts
        self.keep(arm, reward, 1.0)


class _LateChancesInContext(_LateRewardsInContext):
    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        chance, due = self.learner.predict(contexts)[arm], self.slot
        held = self.contexts[due]
        if self.is_full:
            self.learner.update_with_chance(
                read_only(held), int(self.arms[due]), self.rewards[due], self.chances[due]
            )
        held[:] = contexts
        self.keep(arm, reward, chance)
