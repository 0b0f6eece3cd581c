"""Combining forecasts: the learner weighs the experts who are awake, and pays its forecast's loss.

An experts learner is charged the linearised loss of each forecast, or its plain loss, and a
sleeper is charged what the combined forecast would be. With plain losses that is less than the
learner's own charge, so a rule that `uses_regrets` sees its own charge there instead: otherwise
sleep would earn an expert weight. The learner's theorem is judged on the charges.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bench_core import CannotPlay, Pointwise, Problem, Schedule
from bench_core.game import (
    Block,
    FoulPlay,
    Game,
    Ledger,
    LossRange,
    Match,
    Scoreboard,
    checked_block,
    limits,
    spans,
)
from bench_core.settings.experts.contracts import ExpertsLearner
from bench_core.settings.forecast.blends import best_blends, fill_sleepers
from bench_core.settings.forecast.rounds import play_charged, play_forecaster


class Series(NamedTuple):
    """Rows that one copy of a learner plays."""

    forecasts: np.ndarray
    outcomes: np.ndarray
    schedule: Schedule

    def with_next_row(self) -> "Series":
        """One more row, with everybody awake and no outcome, whose weights are the next ones."""
        return Series(
            np.vstack([self.forecasts, fill_sleepers(self.forecasts[-1:])]),
            np.append(self.outcomes, np.nan),
            self.schedule.with_a_last_row(),
        )


class Combined(NamedTuple):
    weights: np.ndarray
    predictions: np.ndarray
    charges: np.ndarray
    charge_paid: np.ndarray


class ForecastGame(Game):
    moves = ("plays", "paid", "losses", "advice", "targets")

    def __init__(self, match: Match) -> None:
        sequence = match.sequence
        size = match.rounds * sequence.dimension
        limits.require_at_most(size, limits.STORED_VALUES, "The number of forecasts")
        known = {"loss": sequence.loss, "gradient": bool(sequence.gradient)}
        super().__init__(match, Problem(sequence.dimension, match.rounds, **known))
        self.loss = Pointwise(sequence.loss)
        self._is_charged = isinstance(self.learner, ExpertsLearner)
        self.quantity_label = "charged" if self._is_charged else None
        # Charges depend on the learner's own blend, and a blend can beat every forecaster.
        self.toolkit_quantities = {
            name: replace(each, avoidable_by=None)
            for name, each in Ledger.QUANTITIES.items()
            if not (self._is_charged and each.depends_on == "sequence")
        }

    def entrants(self) -> list[Any]:
        is_charged = isinstance(self.learner, ExpertsLearner)
        return [self.learner, self.sequence.loss] if is_charged else [self.learner]

    def blocks(self) -> Iterator[Block]:
        forecasts, outcomes = self._table = self._gather()
        combined = self._play_table(forecasts, outcomes)
        allowed = getattr(self.twin, "loss_range", None) if self._is_charged else None
        seen = Scoreboard(self, LossRange(allowed))
        true = Scoreboard(self, LossRange(None)) if self._is_charged else seen
        for start, stop in spans(self.horizon, self.dimension):
            weights, predictions, charges, charge_paid = (part[start:stop] for part in combined)
            advice, targets = forecasts[start:stop], outcomes[start:stop]
            losses = self.loss.values(fill_sleepers(advice), targets[:, None])
            moves = {"plays": weights, "advice": advice, "targets": targets}
            trace, totals, _ = true.enter(losses, self.loss.values(predictions, targets), **moves)
            if self._is_charged:
                seen.check_range(charges, start)
                trace = seen.enter(charges, charge_paid, **moves).trace
            reported = {name: totals[name] for name in totals if name != "shifting_regret"}
            reported.setdefault("best_shifting_loss", totals["comparator_loss"])
            yield Block(trace, reported)

    def _gather(self) -> tuple[np.ndarray, np.ndarray]:
        forecasts, outcomes = np.empty((self.horizon, self.dimension)), np.empty(self.horizon)
        for start, stop in spans(self.horizon, self.dimension):
            shown, targets = self.sequence.block(start, stop)
            size = stop - start
            forecasts[start:stop] = checked_block(
                shown, start, size, self.dimension, allow_nan=True
            )
            outcomes[start:stop] = checked_block(targets, start, size)
        if (nobody := np.isnan(forecasts).all(axis=1)).any():
            raise FoulPlay(f"round {nobody.argmax() + 1}: no expert is awake")
        return forecasts, outcomes

    def _play_table(self, forecasts: np.ndarray, outcomes: np.ndarray) -> Combined:
        schedules, parts, start = self.sequence.schedules, [], 0
        if schedules:
            self.failed_hypothesis = "the theorem needs one series, with no cutoffs"
        for schedule in schedules or [Schedule.prompt(self.horizon)]:
            if start == self.horizon:
                break
            if self.problem.delay and not schedule.is_prompt:
                raise CannotPlay("a table with cutoffs takes no `delay`")
            is_played = start + np.arange(len(schedule.known)) < self.horizon
            rows = slice(start, start + int(is_played.sum()))
            series = Series(
                forecasts[rows], outcomes[rows], schedule.only(is_played).later(self.problem.delay)
            )
            combined = self.combine(series.with_next_row(), start)
            parts.append([part[:-1] for part in combined])
            self._final_weights, start = combined.weights[-1], rows.stop
        return Combined(
            *(parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True)))
        )

    def combine(
        self, series: Series, start: int = 0, rivals: dict[type, Combined] | None = None
    ) -> Combined:
        """A new copy of the learner plays a series. `rivals` are contenders that already have."""
        rounds = max(int(np.isfinite(series.outcomes).sum()), 1)
        problem = replace(self.problem, horizon=rounds)
        contenders = getattr(self.match.learner_class, "contenders", ())
        if not contenders:
            return self._played(self.match.make_learner, problem, series, start)
        played = [
            (rivals or {}).get(rule) or self._played(rule, problem, series, start)
            for rule in contenders
        ]
        shown = series._replace(forecasts=np.column_stack([each.predictions for each in played]))
        problem = replace(problem, dimension=len(played))
        chosen = self._played(self.match.make_learner, problem, shown, start)
        weights = np.einsum("tk,kti->ti", chosen.weights, [each.weights for each in played])
        return chosen._replace(weights=weights)

    def _played(
        self, make: Callable[[Problem], Any], problem: Problem, series: Series, start: int
    ) -> Combined:
        learner = make(replace(problem, rng=self.match.learner_rng()))
        forecasts, outcomes, schedule = series
        if not getattr(learner, "handles_sleepers", True) and np.isnan(forecasts).any():
            raise CannotPlay("needs every expert's forecast in every round")
        self.seat(learner)
        weights, predictions = np.zeros(forecasts.shape), np.empty(len(outcomes))
        charges, paid = np.zeros(forecasts.shape), np.zeros(len(outcomes))
        rows = forecasts, outcomes, *schedule
        if not isinstance(learner, ExpertsLearner):
            self.play(play_forecaster, start, *rows, weights, predictions)
            return Combined(weights, predictions, charges, paid)
        gradient = bool(self.sequence.gradient)
        if not gradient:
            charges = self.loss.values(forecasts, outcomes[:, None])
        combined = Combined(weights, predictions, charges, paid)
        self.play(play_charged, start, *rows, gradient, bool(learner.uses_regrets), *combined)
        return combined

    def totals(self) -> dict[str, Any]:
        forecasts, outcomes = self._table
        convex, linear = best_blends(fill_sleepers(forecasts), outcomes, self.loss)
        return {
            "best_convex_loss": convex.upper,
            "best_linear_loss": linear.upper,
            "best_convex_uncertainty": convex.width,
            "best_linear_uncertainty": linear.width,
            "final_weights": self._final_weights.tolist(),
        }
