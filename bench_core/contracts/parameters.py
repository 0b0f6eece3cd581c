"""Annotations that give a parameter its range. Any `annotated_types` constraint works too."""

from typing import Annotated, Any

from annotated_types import Ge, Gt, Le, Lt

from bench_core import limits

Positive = Annotated[float, Gt(0)]
"""A number above 0."""
NonNegative = Annotated[float, Ge(0)]
"""A number from 0 up."""
Probability = Annotated[float, Ge(0), Le(1)]
"""A number from 0 to 1, both included."""
Fraction = Annotated[float, Gt(0), Lt(1)]
"""A number strictly between 0 and 1."""
Count = Annotated[int, Ge(1)]
"""A whole number from 1 up."""
Natural = Annotated[int, Ge(0)]
"""A whole number from 0 up."""
Dimension = Annotated[int, Ge(1), Le(limits.DIMENSION)]
"""A number of experts, arms or features."""


class Candidates:
    """The values that tuning tries for a parameter: `eta: Annotated[float, Candidates(0.1, 1)]`."""

    def __init__(self, *values: Any) -> None:
        self.values = values
