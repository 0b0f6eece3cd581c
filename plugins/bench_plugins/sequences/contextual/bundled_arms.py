from typing import Literal

from bench_core import Setup
from bench_plugins.sequences.bundled import sklearn_data
from bench_plugins.sequences.contextual.class_arms import ClassArms


class BundledArms(ClassArms):
    """One of scikit-learn's small data sets, standardised and shuffled, played as `labelled-arms`.

    Each class is an arm, and the right one pays 1.
    """

    def __init__(
        self, setup: Setup, name: Literal["breast-cancer", "wine", "iris"] = "wine"
    ) -> None:
        features, classes = sklearn_data(name)
        features = (features - features.mean(axis=0)) / features.std(axis=0)
        super().__init__(features, classes, setup.rng.permutation(len(classes)))
