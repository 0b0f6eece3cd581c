"""Whether a loss can be minimised over some examples."""

import numpy as np

from bench_core import CannotPlay, Loss


def require_optimisable(loss: Loss, targets: np.ndarray) -> None:
    if not loss.convex:
        raise CannotPlay("the loss is not convex, so it can be measured but not optimised")
    if loss.needs_classes and (np.abs(targets) != 1).any():
        raise CannotPlay("the loss needs labels +1 and -1, and this sequence has real targets")


def require_defined(loss: Loss, lowest: np.ndarray, highest: np.ndarray) -> None:
    low, high = loss.defined_on
    if lowest.min() < low or highest.max() > high:
        raise CannotPlay(
            f"the loss is defined between {low:g} and {high:g}, and the domain reaches "
            f"predictions from {lowest.min():g} to {highest.max():g}"
        )
