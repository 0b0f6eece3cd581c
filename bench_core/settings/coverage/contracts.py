"""What a learner or a sequence of the coverage setting subclasses."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bench_core import (
    DelayOption,
    Fraction,
    InputError,
    Learner,
    Natural,
    Positive,
    Problem,
    Sequence,
    Trace,
)
from bench_core.game import as_matrix, checked_value, limits

_TYPES = {"alpha": Fraction, "score_limit": Positive | None, "delay": Natural}


@dataclass(frozen=True)
class CoverageProblem(Problem):
    """What a coverage learner knows beforehand."""

    dimension: int = 1
    horizon: int = limits.DEFAULT_HORIZON
    alpha: float = 0.1
    """The target miss rate."""
    score_limit: float | None = None
    """Every score lies between 0 and this."""

    def __post_init__(self) -> None:
        for name, kind in _TYPES.items():
            object.__setattr__(self, name, checked_value(name, kind, getattr(self, name)))


class CoverageLearner(Learner):
    """Shows a threshold, then sees a score. A score above the threshold is a miss.

    Its constructor takes a `CoverageProblem`.
    """

    setting = "coverage"
    bounded_quantity = "coverage_gap"

    @abstractmethod
    def predict(self) -> float:
        """The threshold: +inf for the set that holds everything, and -inf for the empty one."""

    @abstractmethod
    def update(self, score: float) -> None: ...

    def learn(self, score: float, shown: float) -> None:
        """`update` for a loop whose delays vary, which also gives the threshold of that round."""
        self.update(score)


class _Scores(Sequence):
    setting = "coverage"
    options: ClassVar[type | None] = DelayOption
    alpha: float = 0.1
    """The target miss rate."""
    score_limit: float | None = None
    """The sequence promises scores between 0 and this, which `bench check` tests."""


class CoverageSequence(_Scores):
    """Fixes every round's score, whatever the learner shows."""

    dimension = 1

    @abstractmethod
    def block(self, start: int, stop: int) -> np.ndarray:
        """Scores: a row per round, in one column."""


class CoverageAdversary(_Scores):
    """Sees each threshold before it chooses the score."""

    dimension = None  # type: ignore[assignment]  # a round is a number, not a row

    @abstractmethod
    def respond(self, threshold: float) -> float:
        """A finite score."""


class RecordedScores(CoverageSequence):
    """Scores held in an array, one per round."""

    def __init__(
        self, scores: ArrayLike, alpha: float = 0.1, score_limit: float | None = None
    ) -> None:
        known = CoverageProblem(alpha=alpha, score_limit=score_limit)
        self.alpha, self.score_limit = known.alpha, known.score_limit
        values = np.asarray(scores)
        table = as_matrix(values[:, None] if values.ndim == 1 else values, "Scores")
        if table.shape[1] != 1:
            raise InputError(f"Scores must be one per round; the shape is {table.shape}.")
        self.scores, self.length = table[:, 0], len(table)
        self._require(np.isfinite(self.scores), "a finite number")
        if limit := self.score_limit:
            is_within = (self.scores >= 0) & (self.scores <= limit)
            self._require(is_within, f"between 0 and `score_limit`, {limit:g}")

    def _require(self, is_fine: np.ndarray, what: str) -> None:
        if not is_fine.all():
            t = int(np.argmin(is_fine))
            raise InputError(f"The score of round {t + 1} is {self.scores[t]:g}, not {what}.")

    def block(self, start: int, stop: int) -> np.ndarray:
        return self.scores[start:stop, None]


class CoverageTrace(Trace):
    """What a coverage theorem can read besides. `bench info coverage` gives the meanings."""

    miss_rate: np.ndarray
    coverage_gap: np.ndarray
    width: np.ndarray
    pinball_loss: np.ndarray
    infinite_share: np.ndarray
    empty_share: np.ndarray
    scores: np.ndarray
    highest_score: np.ndarray
    lowest_score: np.ndarray
