"""The multi-armed bandit: the referee draws the arm, and shows the learner that one reward."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from bench_core import Claim, Problem, accelerated
from bench_core.game import Columns, Match, as_vector, checked_block, read_only, record, uncounted
from bench_core.settings.bandit.contracts import BanditLearner, BanditSequence
from bench_core.settings.bandit.late import late_learner
from bench_core.settings.bandit.pulls import pull, visible
from bench_core.settings.bandit.scoring import GameWithArms, Pulled, of_arms_pulled


class _NamesAnArm(ABC):
    """`BanditLearner` as compiled code calls one that shows no distribution."""

    @abstractmethod
    def predict(self) -> int: ...

    @abstractmethod
    def update(self, arm: int, reward: float) -> None: ...


class BanditGame(GameWithArms):
    hides_draws = True
    plays_batches = True

    def __init__(self, match: Match) -> None:
        arms = match.sequence.dimension
        super().__init__(match, Problem(arms, match.rounds), arms, arms)
        self._pays_rewards = isinstance(self.sequence, BanditSequence)
        shape = *match.batch_shape, arms
        means = match.stack(e.means for e in match.sequences) if self._pays_rewards else None
        self._means = None if means is None else checked_block(means, 0, *shape)
        self._totals, self._last_pull = np.zeros(shape), np.full(shape, 1 / arms)

    def _declared(self, name: str) -> Any:
        """An experts sequence declares nothing of arms, whatever attributes it has."""
        return getattr(self.sequence if self._pays_rewards else BanditSequence, name)

    def late_learner(self) -> Any:
        return late_learner(self.learner, self.problem.delay)

    def entrants(self) -> list[Any]:
        learner, *adversary = super().entrants()
        names_an_arm = learner.compiled and self.names_an_arm()
        return [(learner, _NamesAnArm if names_an_arm else BanditLearner), *adversary]

    def play_block(self, start: int, stop: int) -> Pulled:
        match, rounds = self.match, stop - start
        shape = *match.batch_shape, rounds, self.arms
        arms, (expected, chances) = np.empty(shape[:-1], np.int64), np.empty((2, *shape[:-1]))
        plays = self.room_for("plays", rounds, self.arms)
        draws = match.stack(each.rng.random(rounds) for each in match.batch)
        turns = draws, arms, expected, chances, plays
        if self.is_adaptive:
            rewards = np.empty(shape)
            self.play(
                _play_adversary, start, rewards, self._last_pull, self.learner.may_draw, *turns
            )
        else:
            block = match.stack(sequence.block(start, stop) for sequence in match.sequences)
            block = checked_block(block, start, *shape)
            rewards = block if self._pays_rewards else 1 - block
            self.play(_play_rewards, start, rewards, *turns)
        if self._means is None:
            self._totals = self._totals + np.ones(rounds) @ rewards
            return Pulled(rewards, arms, expected, chances, plays, rewards, None)
        best = np.full(arms.shape, self._means.max(axis=-1, keepdims=True))
        means = of_arms_pulled(self._means[..., None, :], arms), best
        return Pulled(rewards, arms, expected, chances, plays, rewards, means)

    def facts(self) -> dict[str, Callable[[], Any]]:
        means = self._means
        best = (self._totals if means is None else means).argmax(axis=-1, keepdims=True)
        return {
            "comparator": lambda: (np.arange(self.arms) == best).astype(float),
            "means": lambda: means,
            "gaps": lambda: None if means is None else means.max(axis=-1, keepdims=True) - means,
            "family": lambda: self._declared("family"),
            "noise": lambda: self._declared("noise"),
            "has_uniform_prior": lambda: self._declared("has_uniform_prior"),
            "is_adaptive": lambda: self.is_adaptive,
        }

    def tables(self) -> dict[str, Columns]:
        """With each arm's rank, since the best arm can differ from one repeat to the next."""
        worth = self._totals if self._means is None else self._means
        rank = 1.0 + np.argsort(np.argsort(-worth, kind="stable"))
        own = {"rank": rank} if self._means is None else {"rank": rank, "mean_reward": self._means}
        return {name: table | own for name, table in super().tables().items()}

    def totals(self) -> dict[str, Any]:
        size = self.reward_width * math.sqrt(self.arms * self.horizon)
        totals = {"regret_scale": size}
        if (switches := self.sequence.switches) is not None:
            totals["shifting_regret_scale"] = size * math.sqrt(switches + 1)
        if self._means is not None:
            is_best = self._means == self._means.max(axis=-1, keepdims=True)
            totals["best_arm_share"] = (is_best * self._pulls).sum(-1) / self._pulls.sum(-1)
        return totals

    def quantity(self, claim: Claim, is_per_expert: bool) -> str:
        """Against an adversary, theorems limit the worst arm's expected regret.

        The expected regret to each game's best arm can be several times as large.
        """
        if self.is_adaptive and claim.in_expectation and claim.quantity == "regret":
            return "expert_regret"
        return super().quantity(claim, is_per_expert)

    def guides(self, rounds: np.ndarray) -> Columns:
        family = self._declared("family")
        if self._means is None or not family or self._declared("has_uniform_prior"):
            return super().guides(rounds)
        constant = lai_robbins(self._means, family, self._declared("noise"))
        return super().guides(rounds) | {"lai_robbins": np.multiply.outer(constant, np.log(rounds))}


def lai_robbins(means: np.ndarray, family: str, noise: float | None) -> Any:
    """The sum over the worse arms of gap / divergence from the best arm.

    >>> lai_robbins(np.array([0.4, 0.6]), "bernoulli", None).round(4).item()
    2.4663
    """
    best = means.max(axis=-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        if family == "gaussian":
            each = 2 * (noise or 0.0) ** 2 / (best - means)
        else:
            wins = means * np.log(np.where(means > 0, means, best) / best)
            each = (best - means) / (wins + (1 - means) * np.log((1 - means) / (1 - best)))
    return np.where(means < best, each, 0).sum(axis=-1)


@accelerated
def _play_rewards(
    learner: Any,
    cursor: np.ndarray,
    rewards: np.ndarray,
    draws: np.ndarray,
    arms: np.ndarray,
    expected: np.ndarray,
    chances: np.ndarray,
    plays: np.ndarray,
) -> None:
    rewards, plays = uncounted(rewards), uncounted(plays)
    for t in range(len(rewards)):
        cursor[0] = t
        arm, expected[t], chances[t] = pull(learner.predict(), draws[t], rewards[t], plays, t)
        arms[t] = arm
        learner.update(arm, rewards[t, arm])


@accelerated
def _play_adversary(
    learner: Any,
    adversary: Any,
    cursor: np.ndarray,
    rewards: np.ndarray,
    last_pull: np.ndarray,
    may_draw: bool,
    draws: np.ndarray,
    arms: np.ndarray,
    expected: np.ndarray,
    chances: np.ndarray,
    plays: np.ndarray,
) -> None:
    for t in range(len(rewards)):
        cursor[0] = t
        row, shown = rewards[t], learner.predict()
        seen = read_only(visible(shown, last_pull, may_draw))
        record(row, as_vector(adversary.respond(seen), len(row)))
        for i in range(len(row)):
            row[i], last_pull[i] = 1 - row[i], 0.0
        arm, expected[t], chances[t] = pull(shown, draws[t], row, plays, t)
        arms[t], last_pull[arm] = arm, 1.0
        learner.update(arm, row[arm])
