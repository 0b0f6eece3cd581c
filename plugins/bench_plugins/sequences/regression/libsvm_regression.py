from pathlib import Path

import bench_core
from bench_core import RecordedTargets, Setup, counted


class LibsvmRegression(RecordedTargets):
    """Your own examples with real targets, in LIBSVM's sparse format."""

    def __init__(self, setup: Setup, path: Path, encoding: str | None = None) -> None:
        features, targets, _ = bench_core.read_libsvm(path, encoding)
        super().__init__(features, targets)
        size = f"{counted(len(self.targets), 'row')} of {counted(self.dimension, 'feature')}"
        self.read_as = f"{path.name}: {size}"
