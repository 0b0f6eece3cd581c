from pathlib import Path
from typing import Literal, Unpack

import bench_core
from bench_core import Ball, Box, Layout, Positive, RecordedGradients, Setup, Simplex
from bench_plugins.sequences.table_arms import rounds_of


class GradientTable(RecordedGradients):
    """Your own linear losses: a row per round, and a column per coordinate.

    The `domain` is a ball or a box of this `radius`, or the simplex. Learners are told the largest
    norm of a row as the Lipschitz constant.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        radius: Positive = 1.0,
        domain: Literal["ball", "box", "simplex"] = "ball",
        **layout: Unpack[Layout],
    ) -> None:
        table = bench_core.read_table(path, **layout).in_time_order()
        gradients = table.numbers(names := table.data_columns())
        self.read_as = rounds_of(table, "gradients", "coordinate", names)
        size = gradients.shape[1]
        sized = Box(size, -radius, radius) if domain == "box" else Ball(size, radius)
        super().__init__(gradients, Simplex(size) if domain == "simplex" else sized)
