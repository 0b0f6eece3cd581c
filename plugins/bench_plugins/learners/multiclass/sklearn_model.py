from collections.abc import Mapping
from typing import Any

import numpy as np

from bench_plugins.learners.classification.adapting import with_seed
from bench_plugins.learners.classification.sklearn_model import SklearnModel
from bench_plugins.settings.multiclass import MulticlassLearner, MulticlassProblem


class MulticlassSklearn(MulticlassLearner):
    """Any scikit-learn classifier that has `partial_fit`, named by its import path.

    Rule: `model` is built with the other keys as its parameters, and by default is
    sklearn.linear_model.SGDClassifier. Before the first example, the guess is the first class.

    Theorem: none.
    """

    def __init__(
        self, problem: MulticlassProblem, model: type | None = None, **parameters: Any
    ) -> None:
        from sklearn.linear_model import SGDClassifier

        self.model = with_seed(model or SGDClassifier, "random_state", problem, parameters)
        self.classes, self.is_fitted = np.arange(problem.classes), False

    @classmethod
    def check_parameters(cls, given: Mapping[str, Any]) -> None:
        SklearnModel.check_parameters(given)

    def predict(self, x: np.ndarray) -> int:
        return int(self.model.predict(x[None])[0]) if self.is_fitted else 0

    def update(self, x: np.ndarray, label: int) -> None:
        self.model.partial_fit(x[None], [label], classes=self.classes)
        self.is_fitted = True
