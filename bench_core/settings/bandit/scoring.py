"""The scoring that the bandit and contextual settings share.

A loss is 1 - reward. Where the arms' means are known, regret sums the gaps of the arms pulled.
Otherwise it is the expected loss less the best rival's, and the rivals are arms or experts.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bench_core import Problem, Trace
from bench_core.game import Block, Columns, Game, LossRange, Match, RunningSum, Scoreboard, spans
from bench_core.settings.bandit.contracts import BanditTrace
from bench_core.settings.bandit.pulls import is_arm

_MOST_CHARTED_ARMS = 1000
_REGRETS = ("expert_regret", "expert_variance", "shifting_regret", "interval_regret")
"""The ledger's measurements that do not change when 1 is added to every loss."""


class Pulled(NamedTuple):
    """Some rounds, once they are played."""

    rewards: np.ndarray
    """Of every arm."""
    arms: np.ndarray
    expected: np.ndarray
    chances: np.ndarray
    """The probability that each arm pulled had."""
    plays: np.ndarray
    rivals: np.ndarray
    """The rewards of the arms or experts that the learner is compared with."""
    means: tuple[np.ndarray, np.ndarray] | None
    """If known: the mean of the arm pulled, and the best mean, in each round."""


class GameWithArms(Game):
    """A game in which the learner sees only the reward of the arm that it pulls."""

    moves: ClassVar[tuple[str, ...]] = ("plays", "paid", "losses", "arms", "rewards")
    on_demand = ("interval_regret",)

    def __init__(self, match: Match, problem: Problem, arms: int, numbers_per_round: int) -> None:
        super().__init__(match, problem)
        self.arms, self._numbers_per_round = arms, numbers_per_round
        batch = self.match.batch_shape
        self._range = LossRange(self.twin.reward_range, _promised_rewards(self.sequence), batch)
        self._pulls = np.zeros((*batch, arms))
        for each in match.batch:
            each.luck.stop_watching("order")  # `match.rng` draws only the arms
        self._scaled_from = getattr(self.sequence, "scaled_from", None)
        if self._scaled_from:  # a theorem is judged on the rewards that the learner saw
            self.quantity_label, vars(self)["on_demand"] = "scaled", ()
        self._sums = {name: RunningSum(batch) for name in ("reward", "gaps", "best_mean")}

    @abstractmethod
    def play_block(self, start: int, stop: int) -> Pulled: ...

    @abstractmethod
    def facts(self) -> dict[str, Callable[[], Any]]:
        """What a theorem can read of the sequence, and of the comparator."""

    def add_own(self, values: dict[str, Any], pulled: Pulled) -> None:
        """Complete a block's values."""

    def names_an_arm(self, *arguments: Any) -> bool:
        """Whether `predict` returns an integer, which compiled code must know beforehand."""
        with suppress(Exception):
            return is_arm(self.new_learner().predict(*arguments))
        return False

    def blocks(self) -> Iterator[Block]:
        scoreboard = Scoreboard(self, self._range, "rewards")
        for start, stop in spans(self.horizon, self._numbers_per_round):
            pulled = self.play_block(start, stop)
            for match in compress(self.match.batch, (pulled.chances < 1).any(axis=-1).flat):
                match.luck.note_draw("move")
            scoreboard.check_range(pulled.rewards, start)
            # The ledger holds negated rewards, since 1 - reward would round tiny ones away.
            entered, totals, _ = scoreboard.enter(-pulled.rivals, -pulled.expected)
            values = self._values(pulled, entered)
            names = ("loss", "comparator_loss", "regret", "reward", "realised_regret")
            reported = {name: values[name] for name in names}
            if "shifting_regret" in totals:
                reported["shifting_regret"] = totals["shifting_regret"]
            if self._scaled_from:
                asked = {
                    n: entered.read(n) for n in type(self).on_demand if n in self.match.measured
                }
                reported = _in_units(reported | asked, entered.rounds, *self._scaled_from)
            lazy = self._lazy(pulled, entered, values["regret"])
            places = _places_of(pulled.arms, self._pulls[..., None, :]).ravel()
            counts = np.bincount(places, minlength=self._pulls.size)
            self._pulls = self._pulls + counts.reshape(self._pulls.shape)
            yield Block(BanditTrace(values, lazy, self.facts()), reported)

    @property
    def reward_width(self) -> Any:
        """Of the rewards' range, in the units of the results. Gaussian noise counts as two σ."""
        if self._scaled_from:
            return float(self._scaled_from[1] - self._scaled_from[0])
        is_gaussian = getattr(self.sequence, "family", None) == "gaussian"
        return 2 * self.sequence.noise if is_gaussian else self._range.width

    def _values(self, pulled: Pulled, entered: Trace) -> dict[str, Any]:
        rounds, received = entered.rounds, of_arms_pulled(pulled.rewards, pulled.arms)
        reward = self._sums["reward"](received)
        regret, best = entered.regret, rounds + entered.comparator_loss
        values = {
            "rounds": rounds,
            "absolute_loss": entered.absolute_loss,
            "reward": reward,
            "realised_regret": -entered.comparator_loss - reward,
            "plays": pulled.plays,
            "paid": 1 - (pulled.means[0] if pulled.means else pulled.expected),
            "arms": pulled.arms,
            "rewards": received,
            "regret": regret,
            "sums_gaps": pulled.means is not None,
            **{name: (1 - high, 1 - low) for name, (low, high) in self._range.ranges.items()},
        }
        self.add_own(values, pulled)
        if pulled.means:
            regret = self._sums["gaps"](pulled.means[1] - pulled.means[0])
            best = rounds - self._sums["best_mean"](pulled.means[1])
        return values | {"loss": best + regret, "comparator_loss": best, "regret": regret}

    def _lazy(
        self, pulled: Pulled, entered: Trace, regret: np.ndarray
    ) -> dict[str, Callable[[], np.ndarray]]:
        earlier, avoidable = self._pulls[..., None, :], partial(entered.read, "avoidable_loss")
        arms = np.arange(self.arms)
        return {name: partial(entered.read, name) for name in _REGRETS} | {
            "losses": lambda: 1 - pulled.rewards,
            "pulls": lambda: earlier + np.cumsum(pulled.arms[..., None] == arms, axis=-2),
            "avoidable_loss": (lambda: regret) if pulled.means else avoidable,
            "avoidable_expected_loss": avoidable,
        }

    def tables(self) -> dict[str, Columns]:
        if self.arms > _MOST_CHARTED_ARMS:
            return {}
        return {"pulls": {"arm": np.arange(self.arms, dtype=float), "pulls": self._pulls}}


def of_arms_pulled(values: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """The entry of each round's arm. `values` has a row for each round, or one for them all.

    >>> of_arms_pulled(np.array([[1, 2], [3, 4]]), np.array([1, 0])).tolist()
    [2, 3]
    """
    return np.asarray(values.take(_places_of(arms, values)))


def _places_of(arms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """In the flattened values, which is quicker than `np.take_along_axis`."""
    return arms + np.arange(0, values.size, values.shape[-1]).reshape(values.shape[:-1])


def _in_units(scaled: Columns, rounds: np.ndarray, low: float, high: float) -> Columns:
    """Regrets are differences, and only stretch. Sums of rewards, and of 1 - reward, also shift."""
    shifts = {"reward": low, "loss": 1 - high, "comparator_loss": 1 - high}
    return {
        name: (high - low) * each + shifts.get(name, 0) * rounds for name, each in scaled.items()
    }


def _promised_rewards(sequence: Any) -> tuple[float, float] | None:
    """An experts sequence declares the range of its losses instead."""
    if losses := sequence.setting == "experts" and sequence.loss_range:
        return 1 - losses[1], 1 - losses[0]
    return None if sequence.setting == "experts" else getattr(sequence, "reward_range", None)
