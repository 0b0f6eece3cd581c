from collections.abc import Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

from bench_core import BanditLearner, CannotPlay, InputError, Problem
from bench_plugins.learners.classification.adapting import require_accepted, with_seed


class RiverBandit(BanditLearner):
    """Any bandit policy of river that takes no context, named by its import path.

    Rule: `model` is built with the other keys as its parameters. By default it is
    river.bandit.UCB with `delta` = 1, which is UCB1 with ties broken at random. `reward_obj` is
    an import path too. For ThompsonSampling it is by default river.proba.Beta, which takes any
    reward but 0 as a win.

    Theorem: none.
    """

    same_as = "ucb1"

    def __init__(
        self,
        problem: Problem,
        model: type | None = None,
        reward_obj: type | None = None,
        **parameters: Any,
    ) -> None:
        model, parameters = _completed(model, reward_obj, parameters)
        self.policy = with_seed(model, "seed", problem, parameters)
        self.counts_wins = isinstance(parameters.get("reward_obj"), _river()[1].Beta)
        self.arms = list(range(problem.dimension))
        # A pull moves the policy's own generator, and `predict` must change nothing.
        self.next_arm: int = self.policy.pull(self.arms)

    @classmethod
    def check_parameters(cls, given: Mapping[str, Any]) -> None:
        with suppress(CannotPlay):  # without river, its runs are skipped and the others go on
            others = {key: given[key] for key in given.keys() - {"model", "reward_obj"}}
            require_accepted(*_completed(given.get("model"), given.get("reward_obj"), others))

    def predict(self) -> int:
        return self.next_arm

    def update(self, arm: int, reward: float) -> None:
        if self.counts_wins and reward not in (0, 1):
            raise InputError(
                "river-bandit's Beta prior takes any reward but 0 as a win, and these are not all "
                '0 or 1. Set `reward_obj` to "river.proba.Gaussian".'
            )
        self.policy.update(int(arm), float(reward))
        self.next_arm = self.policy.pull(self.arms)


def _completed(
    model: type | None, reward_obj: type | None, parameters: dict[str, Any]
) -> tuple[type, dict[str, Any]]:
    """The policy's class and parameters, with the defaults filled in."""
    bandit, proba = _river()
    if model is None:
        model, parameters = bandit.UCB, {"delta": 1.0, **parameters}
    if not issubclass(model, bandit.base.Policy) or issubclass(model, bandit.base.ContextualPolicy):
        raise InputError(f"{model.__name__} is not a river bandit policy that takes no context.")
    if reward_obj is None and issubclass(model, bandit.ThompsonSampling):
        reward_obj = proba.Beta
    return model, parameters | ({"reward_obj": reward_obj()} if reward_obj else {})


def _river() -> tuple[ModuleType, ModuleType]:
    try:
        from river import bandit, proba
    except ImportError:
        raise CannotPlay("needs the `river` extra: pip install river") from None
    return bandit, proba
