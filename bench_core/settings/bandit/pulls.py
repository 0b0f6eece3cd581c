"""The referee's draw of an arm, from a distribution or from the arm that a learner names."""

from typing import Any

import numpy as np

from bench_core.game import FoulPlay, as_vector, compiled_as, note, weighted_mean


def is_arm(shown: Any) -> bool:
    return isinstance(shown, int | np.integer) and not isinstance(shown, bool)


def _pull_named(
    arm: int, draw: float, rewards: np.ndarray, plays: np.ndarray, t: int
) -> tuple[int, float, float]:
    if not 0 <= arm < len(rewards):
        raise FoulPlay("predict returned arm {}, and the arms are 0 to {}", arm, len(rewards) - 1)
    if len(plays):
        for i in range(len(rewards)):
            plays[t, i] = 1.0 if i == arm else 0.0
    return arm, rewards[arm], 1.0


def _pull_drawn(
    shown: np.ndarray, draw: float, rewards: np.ndarray, plays: np.ndarray, t: int
) -> tuple[int, float, float]:
    chances = as_vector(shown, len(rewards))
    expected = weighted_mean(chances, rewards)
    note(plays, t, chances)
    arm, below = 0, 0.0
    for i in range(len(chances) - 1):
        below += chances[i]
        arm += int(below <= draw)
    while chances[arm] <= 0:  # chances that sum to a hair under 1 must not reach a dead arm
        arm -= 1
    return arm, expected, chances[arm]


@compiled_as(_pull_drawn, for_integer=_pull_named)
def pull(
    shown: Any, draw: float, rewards: np.ndarray, plays: np.ndarray, t: int
) -> tuple[int, float, float]:
    """Pull an arm for a learner that shows one, or a distribution, given a uniform `draw`.

    Returns the arm, the expected reward and the chance that the arm had. The move is noted in row
    `t` of `plays`.
    """
    if is_arm(shown):
        return _pull_named(int(shown), draw, rewards, plays, t)
    if np.ndim(shown) == 0:
        raise FoulPlay(
            "expected an integer arm or {} chances but got {!r:.60}", len(rewards), shown
        )
    return _pull_drawn(shown, draw, rewards, plays, t)


def _name_or_hide(arm: int, last_pull: np.ndarray, may_draw: bool) -> np.ndarray:
    if not may_draw and 0 <= arm < len(last_pull):
        for i in range(len(last_pull)):
            last_pull[i] = 1.0 if i == arm else 0.0
    return last_pull


def _reveal(shown: np.ndarray, last_pull: np.ndarray, may_draw: bool) -> np.ndarray:
    chances = as_vector(shown, len(last_pull))
    weighted_mean(chances, last_pull)  # refuses a foul before it reaches the adversary
    return chances


@compiled_as(_reveal, for_integer=_name_or_hide)
def visible(shown: Any, last_pull: np.ndarray, may_draw: bool) -> np.ndarray:
    """What an adversary may see. If a named arm may be a draw, it sees only the last one."""
    if np.ndim(shown) == 0:
        return _name_or_hide(shown, last_pull, may_draw or not is_arm(shown))
    return _reveal(shown, last_pull, may_draw)
