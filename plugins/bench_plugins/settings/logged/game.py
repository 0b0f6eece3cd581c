"""Replaying a log: what would a learner have earned, had it been the one that chose?

Every row counts towards the estimate, with the weight w = π(a) / p. The learner learns from a row
with chance c w, where c is the least propensity, so those rows look like a game of its own.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import CannotPlay, ContextualLearner, Trace, accelerated, warn
from bench_core.game import Block, Game, Match, checked_block, round_numbers, sampled_rounds, spans
from bench_core.maths import dot
from bench_plugins.settings.logged.contracts import LoggedProblem
from bench_plugins.settings.logged.intervals import Evidence, interval
from bench_plugins.settings.logged.replayed import Replayed, ReplayedBandit, ReplayedInContext

_MOST_VALUES = 10**7
"""In one row's contexts."""


class Replay(Game):
    moves = ("weights", "is_learned")

    def __init__(self, match: Match) -> None:
        log, rows = match.sequence, match.rounds
        self._decisions = log.decisions(rows)
        self._least = float(self._decisions.propensities.min())
        self._has_context = issubclass(match.learner_class, ContextualLearner)
        dimension, norm = log.arms, None
        if self._has_context:
            dimension *= log.dimension + 1
            if log.arms * dimension > _MOST_VALUES:
                raise CannotPlay(f"would need {log.arms * dimension:,} numbers of context a row")
            self._contexts = (
                checked_block(log.block(0, rows), 0, rows, log.dimension)
                if log.dimension
                else np.empty((rows, 0))
            )
            norm = float(np.sqrt(1 + np.einsum("ti,ti->t", self._contexts, self._contexts).max()))
        horizon = max(round(self._least * rows), 1)
        known = {"arms": log.arms, "noise": 0.5, "context_norm": norm, "arm_names": log.arm_names}
        super().__init__(match, LoggedProblem(dimension, horizon, **known))
        self.horizon, self.dimension = rows, log.arms
        self.failed_hypothesis = "a log shows one reward a row, so no regret is known"

    def entrants(self) -> list[Any]:
        if self._has_context:
            return [
                (ReplayedInContext(self.learner, self.dimension, self.sequence.dimension), Replayed)
            ]
        return [(ReplayedBandit(self.learner, self.dimension), Replayed)]

    def checkpoints(self) -> np.ndarray | None:
        return super().checkpoints() if self.match.checkpoints else sampled_rounds(self.horizon)

    def blocks(self) -> Iterator[Block]:
        weights, is_learned, modelled = self._replayed()
        rewards, rounds = self._decisions.rewards, round_numbers(0, self.horizon)
        marks = self.checkpoints()
        marks = rounds.astype(int) if marks is None else np.union1d(marks, self.horizon).astype(int)
        kept = marks - 1
        lower, upper = interval(
            weights, rewards, marks, modelled if self._has_one_policy() else None
        )
        total, earned = weights.cumsum()[kept], (weights * rewards).cumsum()[kept]
        with np.errstate(invalid="ignore"):
            snips, effective = earned / total, total**2 / (weights**2).cumsum()[kept]
        logged = interval(np.ones(self.horizon), rewards, marks[-1:])
        estimates = {
            "value": np.clip(snips, lower, upper),
            "value_lower": lower,
            "value_upper": upper,
            "value_ips": earned / marks,
            "value_snips": snips,
            "value_dr": (modelled.guesses + modelled.surprises).cumsum()[kept] / marks,
            "logged_value": rewards.cumsum()[kept] / marks,
        }
        low, high = self.sequence.scaled_from or (0.0, 1.0)
        self._logged_ends = [float(low + (high - low) * each[0]) for each in logged]
        estimates = {name: low + (high - low) * each for name, each in estimates.items()}
        estimates["value_ips"] += low * (total / marks - 1)
        estimates |= {"effective_rows": np.nan_to_num(effective), "mean_weight": total / marks}
        estimates["rounds_learned"] = is_learned.cumsum()[kept]
        self._warn_of_weights(weights)
        reported = {name: np.interp(rounds, marks, each) for name, each in estimates.items()}
        values = {"rounds": rounds, "absolute_loss": rounds}
        yield Block(Trace(values | {"weights": weights, "is_learned": is_learned}), reported, kept)

    def _replayed(self) -> tuple[np.ndarray, np.ndarray, Evidence]:
        """Each row's weight, whether it was learned from, and its doubly robust estimate."""
        found, constant = np.empty((4, self.horizon)), self.sequence.reward_model
        model = np.array(
            [
                np.full(self.dimension, 0.5 if constant is None else constant),
                np.zeros(self.dimension),
            ]
        )
        counts = np.zeros(1)
        for start, stop in spans(self.horizon, self.dimension):
            contexts = (
                self._contexts[start:stop] if self._has_context else np.empty((stop - start, 0))
            )
            rows = [np.array(each[start:stop]) for each in self._decisions]
            draws, out = (
                self.match.rng.random(stop - start) / self._least,
                np.empty((4, stop - start)),
            )
            self.play(
                _replay,
                start,
                contexts,
                *rows,
                draws,
                self.problem.horizon,
                constant is None,
                model,
                counts,
                out,
            )
            found[:, start:stop] = out
        weights, is_learned, guesses, surprises = found
        return weights, is_learned, Evidence(surprises, guesses, 1 / self._least)

    def _has_one_policy(self) -> bool:
        """Whether each arm always had the same chance. Those sum to 1, so none is unseen."""
        actions, _, propensities = self._decisions
        chances = np.zeros(self.dimension)
        chances[actions] = propensities
        return bool(
            chances.all()
            and abs(chances.sum() - 1) < 1e-3
            and (chances[actions] == propensities).all()
        )

    def _warn_of_weights(self, weights: np.ndarray) -> None:
        miss, error = weights.mean() - 1, weights.std() / np.sqrt(len(weights))
        if abs(miss) > max(4 * error, 0.05):
            cause = (
                "too small" if miss > 0 else "too large, or it plays arms that the log rarely tried"
            )
            warn(
                f"{type(self.learner).__name__}'s weights on the log do not average near 1, as "
                f"`mean_weight` shows, so trust its value little. The propensities are {cause}."
            )

    def totals(self) -> dict[str, Any]:
        return dict(zip(("logged_lower", "logged_upper"), self._logged_ends, strict=True))


@accelerated
def _replay(
    learner: Any,
    cursor: np.ndarray,
    contexts: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    propensities: np.ndarray,
    draws: np.ndarray,
    most_learned: int,
    fits_model: bool,
    model: np.ndarray,
    counts: np.ndarray,
    out: np.ndarray,
) -> None:
    """`model` has each arm's guessed reward and its rows. `counts[0]` is the rows learned from."""
    means, rows = model[0], model[1]
    for t in range(len(actions)):
        cursor[0] = t
        arm, reward, chances = actions[t], rewards[t], learner.chances(contexts[t])
        weight = chances[arm] / propensities[t]
        out[0, t], out[2, t], out[3, t] = (
            weight,
            dot(chances, means),
            weight * (reward - means[arm]),
        )
        out[1, t] = draws[t] < weight and counts[0] < most_learned
        if out[1, t]:
            counts[0] += 1
            learner.learn(arm, reward)
        if fits_model:
            rows[arm] += 1
            means[arm] += (reward - means[arm]) / rows[arm]
