from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from bench_core import CannotPlay
from bench_plugins.learners.classification.adapting import with_seed
from bench_plugins.learners.classification.river_model import RiverModel, linear_model
from bench_plugins.settings.multiclass import MulticlassLearner, MulticlassProblem


class MulticlassRiver(MulticlassLearner):
    """Any multiclass classifier of river, named by its import path.

    Rule: `model` is built with the other keys as its parameters, and by default is
    river.linear_model.SoftmaxRegression. Where it abstains, the guess is the first class.

    Theorem: none.
    """

    def __init__(
        self, problem: MulticlassProblem, model: type | None = None, **parameters: Any
    ) -> None:
        model = model or linear_model("SoftmaxRegression")
        self.model = with_seed(model, "seed", problem, parameters)
        if problem.classes > 2 and not getattr(self.model, "_multiclass", True):
            raise CannotPlay(f"river's {model.__name__} takes only two classes")

    @classmethod
    def check_parameters(cls, given: Mapping[str, Any]) -> None:
        with suppress(CannotPlay):  # without river, its runs are skipped and the others go on
            model = given.get("model") or linear_model("SoftmaxRegression")
            RiverModel.check_parameters({**given, "model": model})

    def predict(self, x: np.ndarray) -> int:
        return int(self.model.predict_one(dict(enumerate(x.tolist()))) or 0)

    def update(self, x: np.ndarray, label: int) -> None:
        self.model.learn_one(dict(enumerate(x.tolist())), int(label))
