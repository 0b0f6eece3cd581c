"""Annotations that give a parameter its range. Any `annotated_types` constraint works too."""

from typing import Annotated, Any

from annotated_types import Ge, Gt, Le, Lt

from bench_core import limits

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Probability = Annotated[float, Ge(0), Le(1)]
Fraction = Annotated[float, Gt(0), Lt(1)]
Count = Annotated[int, Ge(1)]
Natural = Annotated[int, Ge(0)]
Dimension = Annotated[int, Ge(1), Le(limits.DIMENSION)]


class Candidates:
    """The values that tuning tries for a parameter: `eta: Annotated[float, Candidates(0.1, 1)]`."""

    def __init__(self, *values: Any) -> None:
        self.values = values
