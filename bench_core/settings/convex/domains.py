"""The domains that a suite can name."""

from bench_core import Ball, Box, Domain, Simplex, Space


def named_domain(name: str, dimension: int, radius: float) -> Domain:
    """The domain that a suite's keys `domain` and `radius` describe."""
    if name == "ball":
        return Ball(dimension, radius)
    if name == "box":
        return Box(dimension, -radius, radius)
    return Simplex(dimension) if name == "simplex" else Space(dimension)
