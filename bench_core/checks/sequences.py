"""Checks of a sequence. An adversary is shown seeded random play."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bench_core import clock
from bench_core.checks.faults import agree, twice_without_global_randomness
from bench_core.contracts.arrays import as_examples, count
from bench_core.contracts.problem import Setup
from bench_core.errors import Fault, Irrelevant
from bench_core.game.rules import require_in_every_round
from bench_core.registry.pairing import setting_of
from bench_core.registry.specs import Spec

_ROUNDS = 300
_SEEDS = range(3)


def reproducible(spec: Spec) -> None:
    """The same seed gives the same rounds, with no global random state."""
    if not agree(*twice_without_global_randomness(lambda: _rounds(spec, 0)[1:], "setup.rng")):
        raise Fault(
            "Two sequences with one seed differ. Draw only from `setup.rng`, and keep state on "
            "`self`, not on the class or in the module."
        )


def within_range(spec: Spec) -> None:
    """Its rounds have the shape and the values that it declares."""
    for seed in _SEEDS:
        sequence, rows, targets = _rounds(spec, seed)
        if sequence.dimension is not None:
            if rows.ndim < 2 or rows.shape[-1] != sequence.dimension:
                shape = rows.shape[1:]
                raise Fault(f"`dimension` is {sequence.dimension}; a round's shape is {shape}.")
            is_fine = np.isfinite(rows) | (np.isnan(rows) & sequence.allows_nan)
            require_in_every_round(is_fine, "a value that is NaN or infinite")
        if targets is not None:
            require_in_every_round(np.isfinite(targets), "a target that is NaN or infinite")
        for check in _settings_checks(spec):
            if check.__name__ == within_range.__name__:
                check(sequence, rows, targets)


def added_checks(spec: Spec) -> dict[int, Callable[..., None]]:
    """Those that its setting adds under names of their own, by their places in its list."""
    checks = enumerate(_settings_checks(spec))
    return {place: check for place, check in checks if check.__name__ != within_range.__name__}


def run_added_check(place: int, spec: Spec) -> None:
    check = _settings_checks(spec)[place]
    for seed in _SEEDS:
        sequence, rows, targets = _rounds(spec, seed)
        if not getattr(sequence, check.__name__, True):
            raise Irrelevant("It does not claim to be.")
        check(sequence, rows, targets)


def _settings_checks(spec: Spec) -> Sequence[Callable[..., None]]:
    setting = setting_of(spec.cls)
    return setting.checks if setting else ()


def _rounds(spec: Spec, seed: int) -> tuple[Any, Any, Any]:
    """The sequence, its rows, and their targets if it has any."""
    clock.begin_loading()
    sequence = spec.build(Setup(_ROUNDS, np.random.default_rng(seed)))
    clock.begin_game(_ROUNDS)
    length, setting = sequence.length or _ROUNDS, setting_of(spec.cls)
    if hasattr(sequence, "block"):
        spans = [span for span in [(0, length // 3), (length // 3, length)] if span[0] < span[1]]
        pieces = [_block(sequence, *span) for span in spans]
    elif setting and setting.random_move:
        rng = np.random.default_rng(seed)
        pieces = [_turn(sequence, setting.random_move(sequence, rng)) for _ in range(length)]
    else:
        raise Irrelevant("It has no `block`, and its setting no `random_move` to show it.")
    rows, targets = zip(*pieces, strict=True)
    return sequence, np.concatenate(rows), None if targets[0] is None else np.concatenate(targets)


def _block(sequence: Any, start: int, stop: int) -> tuple[Any, Any]:
    block = copy.deepcopy(sequence.block(start, stop))
    rows, targets = block[:2] if isinstance(block, tuple) else (block, None)
    if count(rows) != stop - start or (targets is not None and len(targets) != count(rows)):
        raise Fault(f"`block({start}, {stop})` must give {stop - start} rounds, a row each.")
    rows = rows.toarray() if hasattr(rows, "toarray") else rows
    return rows if getattr(rows, "ndim", 0) > 2 else as_examples(rows), targets


def _turn(adversary: Any, action: Any) -> tuple[Any, Any]:
    if hasattr(adversary, "respond"):
        return np.array([adversary.respond(action)], dtype=float), None
    return np.array([adversary.present()], dtype=float), [adversary.reveal(action)]


CHECKS = [reproducible, within_range]
