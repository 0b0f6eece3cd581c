from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from bench_core import CannotPlay, Classifier, InputError, Problem
from bench_plugins.learners.classification.adapting import require_accepted, with_seed


class RiverModel(Classifier):
    """Any binary classifier of river, named by its import path.

    Rule: `model` is built with the other keys as its parameters, and by default is
    river.linear_model.LogisticRegression. The score is +1 or -1, or 0 if it abstains.

    Theorem: none.
    """

    bias = True

    def __init__(self, problem: Problem, model: type | None = None, **parameters: Any) -> None:
        self.model = with_seed(
            model or linear_model("LogisticRegression"), "seed", problem, parameters
        )

    @classmethod
    def check_parameters(cls, given: Mapping[str, Any]) -> None:
        with suppress(CannotPlay):  # without river, its runs are skipped and the others go on
            model = given.get("model") or linear_model("LogisticRegression")
            if not (hasattr(model, "learn_one") and hasattr(model, "predict_proba_one")):
                raise InputError(f"{model.__name__} is not a river classifier.")
            require_accepted(model, given)

    def predict(self, x: np.ndarray) -> float:
        answer = self.model.predict_one(dict(enumerate(x.tolist())))
        return 0.0 if answer is None else 2.0 * bool(answer) - 1

    def update(self, x: np.ndarray, label: int) -> None:
        self.model.learn_one(dict(enumerate(x.tolist())), bool(label > 0))


def linear_model(name: str) -> type:
    try:
        from river import linear_model
    except ImportError:
        raise CannotPlay("needs the `river` extra: pip install river") from None
    model: type = getattr(linear_model, name)
    return model
