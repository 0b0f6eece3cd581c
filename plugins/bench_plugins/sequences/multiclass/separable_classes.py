import numpy as np

from bench_core import Dimension, Fraction, InputError, Probability, Setup
from bench_core.game import limits
from bench_plugins.sequences.draws import directions
from bench_plugins.settings.multiclass import Classes, MulticlassSequence


class SeparableClasses(MulticlassSequence):
    """Independent unit vectors, each of the class whose own unit vector is nearest.

    That class's score leads every other by at least `margin`. With chance `noise`, the label is
    then replaced by any class.
    """

    def __init__(
        self,
        setup: Setup,
        classes: Classes = 5,
        dimension: Dimension = 20,
        margin: Fraction = 0.1,
        noise: Probability = 0.0,
    ) -> None:
        self.classes, self.dimension, self.rng = classes, dimension, setup.rng
        self.margin, self.noise = margin, noise
        limits.require_at_most(classes * dimension, limits.STORED_VALUES, "Classes × dimension")
        self.centres = _spread_out(setup.rng, classes, dimension)
        widest = _leads(self.centres @ self.centres.T).min()
        if margin > 0.99 * widest:
            raise InputError(
                f"{classes:,} classes in {dimension:,} dimensions leave a margin of only "
                f"{widest:.2g}. Lower `margin`, or raise `dimension`."
            )

    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        points = directions(self.rng, stop - start, self.dimension)
        labels, near = (points @ self.centres.T).argmax(axis=1), np.arange(stop - start)
        # A point inside the margin moves towards its class's own vector, until it is out.
        while len(near := near[_leads(points[near] @ self.centres.T) < self.margin]):
            points[near] += 0.2 * self.centres[labels[near]]
            points[near] /= np.linalg.norm(points[near], axis=1, keepdims=True)
        is_noisy = self.rng.random(len(labels)) < self.noise
        return points, np.where(is_noisy, self.rng.integers(self.classes, size=len(labels)), labels)


def _spread_out(rng: np.random.Generator, count: int, dimension: int) -> np.ndarray:
    """Unit vectors: evenly around a circle, at right angles if there is room, or else random."""
    if dimension == 2:
        angles = 2 * np.pi * (np.arange(count) / count + rng.random())
        return np.column_stack([np.cos(angles), np.sin(angles)])
    drawn = directions(rng, count, dimension)
    return np.linalg.qr(drawn.T)[0].T if count <= dimension else drawn


def _leads(scores: np.ndarray) -> np.ndarray:
    """Each row's highest less its next."""
    top = np.partition(scores, -2, axis=1)
    return np.asarray(top[:, -1] - top[:, -2])
