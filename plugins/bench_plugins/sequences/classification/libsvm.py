from pathlib import Path

import bench_core
from bench_core import RecordedClasses, Setup, counted


class Libsvm(RecordedClasses):
    """Your own examples, in LIBSVM's sparse format.

    The larger of two labels is +1. With more classes, `positive` names the one that is.
    """

    def __init__(
        self, setup: Setup, path: Path, positive: str | None = None, encoding: str | None = None
    ) -> None:
        super().__init__(*bench_core.read_libsvm_classes(path, positive, encoding))
        size = f"{counted(len(self.targets), 'row')} of {counted(self.dimension, 'feature')}"
        self.read_as = f"{path.name}: {size}"
