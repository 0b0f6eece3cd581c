"""Multiclass classification, with the true class revealed or only whether the guess was right."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from bench_core import CannotPlay, Examples, Trace, accelerated, pull
from bench_core.game import (
    Block,
    FinalBound,
    FoulPlay,
    Game,
    Match,
    as_number,
    first_round,
    limits,
    read_only,
    round_numbers,
    spans,
    uncounted,
)
from bench_core.maths import norms
from bench_plugins.settings.multiclass.comparators import Comparator, comparators, dense
from bench_plugins.settings.multiclass.contracts import (
    BanditClassifier,
    MulticlassOptions,
    MulticlassProblem,
)


class MulticlassGame(Game):
    """It is one block, since the comparator needs every example."""

    moves = ("plays", "paid", "features", "targets")

    def __init__(self, match: Match) -> None:
        if others := match.options.keys() - MulticlassOptions.__optional_keys__:
            raise CannotPlay(f"`{min(others)}` is not for data of many classes")
        self._examples, self._classes = Examples(match), match.sequence.classes
        features, targets = self._examples.features, self._examples.targets
        if (is_bad := ~np.isin(targets, np.arange(self._classes))).any():
            raise FoulPlay(
                f"round {first_round(is_bad, 0)}: the sequence gave the class "
                f"{targets[is_bad][0]:g}, and the classes are 0 to {self._classes - 1}"
            )
        self._features, self._labels = features, targets.astype(np.int64)
        size = self._classes * features.shape[1]
        limits.require_at_most(size, limits.STORED_VALUES, "Classes × features")
        super().__init__(
            match, MulticlassProblem(features.shape[1], len(targets), classes=self._classes)
        )
        self._is_bandit = isinstance(self.learner, BanditClassifier)

    def blocks(self) -> Iterator[Block]:
        guesses = np.empty(self.horizon, np.int64)
        for start, stop in spans(self.horizon, self.dimension):
            rows, labels = dense(self._features[start:stop]), self._labels[start:stop]
            if self._is_bandit:
                room, draws = np.zeros((1, self._classes)), self.match.rng.random(stop - start)
                self.play(_play_bandit, start, rows, labels, draws, room, guesses[start:stop])
            else:
                self.play(_play_full, start, rows, labels, self._classes, guesses[start:stop])
        paid, rounds = 1.0 * (guesses != self._labels), round_numbers(0, self.horizon)
        made = paid.cumsum()
        values = dict.fromkeys(("loss", "absolute_loss", "mistakes"), made)
        values |= {"rounds": rounds, "paid": paid, "plays": guesses, "targets": self._labels}
        lazy = {"features": lambda: dense(self._features), "radius": self._radii}
        self._trace = Trace(values, lazy)
        reported = {"loss": made, "mistakes": made, "error_rate": made / rounds}
        yield Block(self._against(lambda: self._usual, self._trace), reported)

    def _radii(self) -> np.ndarray:
        return np.maximum.accumulate(np.hypot(norms(self._features), self.twin.bias))

    @cached_property
    def _comparators(self) -> list[Comparator]:
        return comparators(self._features, self._labels, self._classes, bool(self.twin.bias))

    @cached_property
    def _usual(self) -> Comparator:
        """The separator of least norm, or else the one that suits the perceptron's bound."""
        radius = self._radii()[-1]

        def worth(each: Comparator) -> tuple[bool, float]:
            size, loss = 2 * (radius * each.norm) ** 2, each.hinge.sum()
            return loss > 1e-9, loss + size + np.sqrt(size * loss)

        return min(self._comparators, key=worth)

    def _against(self, chosen: Callable[[], Comparator], trace: Trace) -> Trace:
        """Nothing is searched for until a theorem reads it."""
        lazy = {
            "comparator_loss": lambda: chosen().hinge.cumsum(),
            "comparator_norm": lambda: np.full(self.horizon, chosen().norm),
            "regret": lambda: trace.loss - chosen().hinge.cumsum(),
        }
        names = ("rounds", "loss", "absolute_loss", "mistakes", "radius", *self.moves)
        constants = {
            "separable": lambda: bool(chosen().hinge.max() <= 1e-9),
            "comparator": lambda: chosen().weights,
        }
        return Trace({}, {name: partial(trace.read, name) for name in names} | lazy, constants)

    def for_claim(self, final_bound: FinalBound) -> Callable[[Block], Block] | None:
        """A bound that reads the comparator's loss holds for any, so it gets the best for it."""
        names_read = final_bound(self._against(lambda: self._usual, self._trace))[1]
        if "comparator_loss" not in names_read or final_bound.claim.quantity == "regret":
            return None
        traces = (self._against(lambda each=each: each, self._trace) for each in self._comparators)  # type: ignore[misc]
        best = min(traces, key=lambda trace: final_bound(trace)[0])
        return lambda block: block._replace(trace=best)

    def totals(self) -> dict[str, Any]:
        totals = {"classes": self._classes, "feedback": "bandit" if self._is_bandit else "full"}
        features, labels = self._examples.test_features, self._examples.test_targets
        if not len(labels):
            return totals
        wrong = 0.0
        for start, stop in spans(len(labels), self.dimension):
            loop = _test_bandit if self._is_bandit else _test_full
            wrong += self.players.run(
                loop, dense(features[start:stop]), labels[start:stop].astype(np.int64)
            )
        return totals | {"test_error": wrong / len(labels)}


@accelerated
def _play_full(
    learner: Any,
    cursor: np.ndarray,
    examples: np.ndarray,
    labels: np.ndarray,
    classes: int,
    guesses: np.ndarray,
) -> None:
    examples = uncounted(examples)
    for t in range(len(labels)):
        cursor[0] = t
        guess = as_number(learner.predict(read_only(examples[t])))
        if not (0 <= guess < classes and guess == int(guess)):
            raise FoulPlay("predict returned {:g}, and the classes are 0 to {}", guess, classes - 1)
        guesses[t] = int(guess)
        learner.update(read_only(examples[t]), labels[t])


@accelerated
def _play_bandit(
    learner: Any,
    cursor: np.ndarray,
    examples: np.ndarray,
    labels: np.ndarray,
    draws: np.ndarray,
    room: np.ndarray,
    guesses: np.ndarray,
) -> None:
    examples, rewards, unrecorded = uncounted(examples), room[0], room[:0]
    for t in range(len(labels)):
        cursor[0] = t
        guess = pull(learner.predict(read_only(examples[t])), draws[t], rewards, unrecorded, t)[0]
        guesses[t] = guess
        learner.update(read_only(examples[t]), guess, bool(guess == labels[t]))


@accelerated
def _test_full(learner: Any, examples: np.ndarray, labels: np.ndarray) -> float:
    wrong = 0.0
    for t in range(len(labels)):
        wrong += as_number(learner.predict(read_only(examples[t]))) != labels[t]
    return wrong


@accelerated
def _test_bandit(learner: Any, examples: np.ndarray, labels: np.ndarray) -> float:
    """Its likeliest class is its answer, since there is nothing left to explore for."""
    wrong = 0.0
    for t in range(len(labels)):
        wrong += np.argmax(learner.predict(read_only(examples[t]))) != labels[t]
    return wrong
