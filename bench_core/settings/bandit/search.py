"""The games that the worst-case search plays with a bandit: tables of losses, and i.i.d. arms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bench_core import Search
from bench_core.settings.bandit.contracts import RecordedRewards
from bench_core.settings.experts import search as experts


def _rewards(
    losses: np.ndarray,
    rewards: tuple[float, float] = experts.UNIT,
    switches: int | None = None,
    scale: float = 1.0,
) -> RecordedRewards:
    return RecordedRewards(scale * experts.stretched(1 - losses, rewards), switches)


def as_they_are(rewards: np.ndarray) -> dict[str, str]:
    """The key with which a table's rewards are replayed unscaled, if they need one."""
    return {} if 0 <= rewards.min() <= rewards.max() <= 1 else {"reward_range": "any"}


def _table_of(history: Mapping[str, np.ndarray], sequence: Any) -> Any:
    table, ends = experts.cells_of(1 - history["losses"])
    return 1 - table, {"rewards": ends, "switches": sequence.switches}


def _table_conditions(learner: Any) -> dict[str, list[Any]]:
    rewards = experts.ranges(learner.reward_range)
    return {"rewards": rewards, "scale": [1.0], **experts.switch_counts(learner)}


def _arms(
    losses: np.ndarray,
    is_prior: bool,
    gaps: float,
    place: float,
    noise: float | None,
    scale: float,
    level: float = 0.0,
) -> dict[str, Any]:
    """The means span `gaps`, at this `place` in what that leaves of [0, 1], or of four `noise`s.

    `level` is then added to them all.
    """
    if is_prior:
        return {"use": "bernoulli-arms", "arms": losses.shape[1]}
    noise = noise or (None if (scale, level) == (1, 0) else 0.5)  # coins have only one range
    gaps = gaps if noise else min(gaps, 1.0)
    means = (1 - gaps) * place + gaps * (1 - losses[0])
    if noise:
        return {
            "use": "gaussian-arms",
            "means": (scale * (level + 4 * noise * means).round(9)).tolist(),
            "noise": scale * noise,
        }
    return {"use": "bernoulli-arms", "means": means.round(9).tolist()}


def _arms_conditions(learner: Any) -> dict[str, list[Any]]:
    return {
        "is_prior": [False, False, False, True],
        "noise": [None] if learner.reward_range else [None, 0.5, 0.05, 2.0, 10.0],
        "gaps": [1.0, 0.5, 0.25, 0.12, 0.06, 0.03, *([] if learner.reward_range else [16.0])],
        "place": [0.5, 0.0, 1.0],
        "scale": [1.0],
        **({} if learner.reward_range else {"level": [0.0, 0.0, 100.0, -100.0]}),
    }


SEARCHES = [
    Search(
        _rewards,
        long_game=50_000,
        saved=lambda game: experts.named("arm", game.rewards),
        replay=lambda game: experts.with_switches("reward-table", game) | as_they_are(game.rewards),
        conditions=_table_conditions,
        widths=(2, 128),
        scales=lambda learner: experts.scales(learner.reward_range),
        table_of=_table_of,
    ),
    Search(
        _arms,
        conditions=_arms_conditions,
        widths=(2, 128),
        population=1,
        scales=lambda learner: (1.0, 1.0) if learner.reward_range else (1e-8, 1e8),
    ),
    experts.ADAPTIVE,
]
