"""What a learner or a sequence of the bandit setting subclasses."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from bench_core import DelayOption, InputError, Learner, Sequence, Trace
from bench_core.game import as_matrix


class BanditLearner(Learner):
    """Chooses among `problem.dimension` arms, counted from 0, and sees only that arm's reward.

    It also plays every experts sequence, with a reward of 1 - loss. Under a `delay`, one that
    weighs a reward by its arm's chance should also write `update_with_chance(arm, reward, chance)`.
    """

    setting = "bandit"
    may_draw: ClassVar[bool] = True
    """An arm that it names may be a draw, which an adversary must not see. If False, it does."""
    reward_range: tuple[float, float] | None = (0.0, 1.0)
    """The theorem's hypothesis on the rewards, which the referee checks. None for any rewards."""
    switches: int = 0
    """The comparator's number of switches, for `shifting_regret`."""

    def __init_subclass__(cls, **keys: Any) -> None:
        super().__init_subclass__(**keys)
        if "loss_range" in vars(cls) and "reward_range" not in vars(cls):
            raise InputError(
                f"{cls.__name__} sets `loss_range`, but a bandit's hypothesis is `reward_range`."
            )

    @abstractmethod
    def predict(self) -> np.ndarray | int:
        """A probability for each arm, from which the referee draws; or one arm."""

    @abstractmethod
    def update(self, arm: int, reward: float) -> None: ...


class BanditSequence(Sequence):
    """Fixes every arm's reward in every round, so that all learners meet the same luck."""

    setting = "bandit"
    options: ClassVar[type | None] = DelayOption
    scaled_from: tuple[float, float] | None = None
    """If its rewards were scaled to [0, 1]: their own range, in which results are then given."""
    reward_range: tuple[float, float] | None = (0.0, 1.0)
    """What the sequence promises of its rewards, which `bench check` tests."""
    means: np.ndarray | None = None
    """Each arm's mean, if rewards are i.i.d. Regret is then the sum of the pulled arms' gaps."""
    family: Literal["bernoulli", "gaussian"] | None = None
    noise: float | None = None
    """A σ for which each reward less its mean is σ-sub-Gaussian."""
    has_uniform_prior: bool = False
    """Each repeat draws its means independently and uniformly from [0, 1]."""

    @abstractmethod
    def block(self, start: int, stop: int) -> np.ndarray:
        """Rewards: a row per round and a column per arm."""


class RecordedRewards(BanditSequence):
    """Rewards held in an array, with a row per round and a column per arm."""

    reward_range = None

    def __init__(self, rewards: ArrayLike, switches: int | None = None) -> None:
        self.rewards = as_matrix(rewards, "Rewards")
        self.length, self.dimension = self.rewards.shape
        self.switches = switches

    def block(self, start: int, stop: int) -> np.ndarray:
        return self.rewards[start:stop]


class BanditTrace(Trace):
    """What a bandit's theorem can read besides. `bench info bandit` gives the meanings."""

    reward: np.ndarray
    realised_regret: np.ndarray
    pulls: np.ndarray
    family: str | None
    noise: float | None
    has_uniform_prior: bool
    is_adaptive: bool
    contexts: np.ndarray
    best_expert_regret: np.ndarray
    is_linear: bool
    sums_gaps: bool
    avoidable_expected_loss: np.ndarray
