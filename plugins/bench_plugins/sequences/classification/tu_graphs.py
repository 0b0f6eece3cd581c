from pathlib import Path

import bench_core
from bench_core import RecordedClasses, Setup, counted


class TUGraphs(RecordedClasses):
    """Your own graphs, in the TU format: `path` is the folder of NAME_A.txt and its companions.

    The larger of two labels is +1. With more classes, `positive` names the one that is.
    """

    def __init__(self, setup: Setup, path: Path, positive: str | None = None) -> None:
        super().__init__(*bench_core.read_tu_graphs(path, positive))
        self.read_as = f"{path.name}: {counted(len(self.targets), 'graph')}"
