"""Labelled examples as a contextual bandit: each class is an arm, and the right one pays 1."""

import numpy as np

from bench_core import ContextualSequence, InputError

MOST_VALUES = 10**7
"""In one round's contexts."""


class ClassArms(ContextualSequence):
    """An arm's context holds the features and a 1 in a part of its own, and zeros elsewhere."""

    noise = 0.5

    def __init__(self, features: np.ndarray, classes: np.ndarray, order: np.ndarray) -> None:
        self.classes = classes[order]
        self.features = np.column_stack([features, np.ones(len(features))])[order]
        self.length, self.arms = len(classes), int(classes.max()) + 1
        self.dimension = self.arms * self.features.shape[1]
        self.context_norm = float(np.linalg.norm(self.features, axis=1).max())
        if self.arms * self.dimension > MOST_VALUES:
            raise InputError(
                f"{self.arms} classes and {features.shape[1]:,} features make more than "
                f"{MOST_VALUES:,} numbers a round. List fewer features in `columns`."
            )

    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        rewards = np.eye(self.arms)[self.classes[start:stop]]
        return context_for_each_arm(self.features[start:stop], self.arms), rewards


def context_for_each_arm(features: np.ndarray, arms: int) -> np.ndarray:
    """So that a linear learner fits a model for each arm."""
    contexts = np.eye(arms)[:, :, None] * features[:, None, None, :]
    return np.asarray(contexts.reshape(len(features), arms, -1))
