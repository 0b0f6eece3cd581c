"""Helpers for learners. Each works interpreted, and as a fused loop inside a compiled class."""

from bench_core.maths.least_squares import LeastSquares, rotate_in
from bench_core.maths.span import Span
from bench_core.maths.vectors import (
    add_outer,
    add_scaled,
    decay,
    dot,
    leaders,
    normalise,
    norms,
    rescale,
    set_product,
    set_scaled,
    smallest,
    softmin,
    squares,
    tied,
)

__all__ = [
    "LeastSquares",
    "Span",
    "add_outer",
    "add_scaled",
    "decay",
    "dot",
    "leaders",
    "normalise",
    "norms",
    "rescale",
    "rotate_in",
    "set_product",
    "set_scaled",
    "smallest",
    "softmin",
    "squares",
    "tied",
]
