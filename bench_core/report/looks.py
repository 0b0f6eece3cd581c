"""The colour and marker of each learner."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Okabe and Ito's colours for colour-blind readers, with olive for yellow, and two of Tol's.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
    *("#56B4E9", "#222222", "#8C8A3C", "#882255", "#332288"),
)
GREY, BLACK = "#555555", "#000000"
ON_DARK = {
    "#0072B2": "#2b8fe0",
    "#56B4E9": "#9fdcff",
    "#222222": "#f0f0f0",
    "#882255": "#f0477f",
    "#332288": "#9a86ff",
    GREY: "#a8a8a8",
    BLACK: "#ffffff",
}
"""Stand-ins for the colours that a dark page would hide."""
_MARKERS = "osD^vP*X<>p"


class Look(NamedTuple):
    colour: str
    marker: str = ""


def looks_for(names: Sequence[str]) -> dict[str, Look]:
    """Colours repeat evenly, so that no figure is left with a lone learner. Markers differ."""
    per_figure = math.ceil(len(names) / (math.ceil(len(names) / len(COLOURS)) or 1))
    return {
        name: Look(COLOURS[i % per_figure], _MARKERS[i % len(_MARKERS)])
        for i, name in enumerate(names)
    }


def looks_after(earlier: dict[str, Look], names: Sequence[str]) -> dict[str, Look]:
    """For one figure of several. A name keeps its earlier colour, unless another here has it.

    >>> first = looks_after({}, ["a", "b"])
    >>> second = looks_after(first, ["c", "b"])
    >>> second["b"] == first["b"], second["c"] in first.values()
    (True, False)
    """
    holders = {earlier[name]: name for name in names if name in earlier}
    looks = {name: look for look, name in holders.items()}
    free = [Look(colour) for colour in COLOURS if Look(colour) not in holders]
    free.sort(key=list(earlier.values()).count)
    return looks | dict(zip((name for name in names if name not in looks), free, strict=False))


def legible_groups(names: Iterable[str], looks: dict[str, Look]) -> list[list[str]]:
    """Names that can share axes, since no colour comes twice."""
    groups: list[dict[str, str]] = []
    for name in names:
        free = next((group for group in groups if looks[name].colour not in group), None)
        if free is None:
            groups.append(free := {})
        free[looks[name].colour] = name
    return [list(group.values()) for group in groups]
