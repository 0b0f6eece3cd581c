from bench_core import Setup
from bench_plugins.sequences.bundled import sklearn_data
from bench_plugins.settings.multiclass import RecordedMulticlass


class AllDigits(RecordedMulticlass):
    """scikit-learn's handwritten digits: 1,797 images of 8 by 8, each in one of ten classes."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(*sklearn_data("digits"))
