"""Looking for a rare misfortune that a learner never recovers from, as when it drops the best arm.

One repeat in fifty may have it, and a mean shows it only in very long games. So many short games
are played to find the seeds that have it, and only one such seed goes up the ladder.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bench_core.referee.outcome import Outcome
from bench_core.registry.specifying import specify
from bench_core.search.confirming import Confirmer
from bench_core.search.families import Candidate
from bench_core.search.growth import STEP
from bench_core.search.judge import Judge
from bench_core.search.trials import Trial

SHORT, _LONGEST = 4**5, 4**10
"""Rounds."""
_FIRST_SEEDS, _FEWEST_SEEDS, _MORE_SEEDS = 96, 24, 400
_AS_BAD = 0.7
"""A repeat that loses this share of the worst one's, late in the game, has the same misfortune."""
_CLEARLY = 5.0
"""The mean ratio at which the referee's bet is won with the fewest rounds in all."""
_TO_WIN_THE_BET = 16
"""About how many repeats with the misfortune that takes."""
_LOOKING, _TESTING = 0.25, 6
"""The work of looking for one, and the most for testing it, in units of a search's effort."""


class LockIn(NamedTuple):
    """A game whose mean should break the bound, and the repeats that it takes to show that."""

    game: Candidate
    repeats: int

    def __str__(self) -> str:
        entry, one_in = self.game.entry(), round(self.repeats / _TO_WIN_THE_BET)
        keys = ", ".join(f"{key} = {value}" for key, value in entry.items() if key != "use")
        return (
            f"on {entry['use']} ({keys}) about one repeat in {one_in:,} never recovers from a bad "
            f"start. That should break the bound in {self.game.horizon:,} rounds, but it takes "
            f"{self.repeats:,} repeats or more to show. Give a suite that many"
        )


class _Unlucky(NamedTuple):
    """The worst repeat of a short game."""

    game: Candidate
    repeat: int
    per_round: float
    """What it added to the bounded quantity, late in that game."""
    share: float
    """Of the repeats that were as bad."""


def confirmed_lock_in(
    judge: Judge, confirmer: Confirmer, games: Sequence[Candidate], effort: float
) -> Trial | LockIn | None:
    """One of these `SHORT` games of i.i.d. rounds, made long enough to break the bound.

    It is a `LockIn` if the work allowed could not settle that.
    """
    if not (found := _likeliest(judge, games, _LOOKING * effort)):
        return None
    work = found.repeats * judge.price(found.game.family, found.game.width, found.game.horizon)
    if work > _TESTING * effort:
        return found
    trial = confirmer.confirmed(found.game, 6 * work, fewest=found.repeats)
    return trial if trial.is_fault else found if trial.is_suspect(1) else None


def _likeliest(judge: Judge, games: Sequence[Candidate], work: float) -> LockIn | None:
    """Half the work goes to their first repeats."""
    price = sum(judge.price(each.family, each.width, each.horizon) for each in games)
    if (seeds := int(min(_FIRST_SEEDS, work / 2 / price))) < _FEWEST_SEEDS:
        return None
    end = judge.work + work
    found = [each for game in games if (each := _unluckiest(judge, game, seeds))]
    lasting = [each for each in found if _ratio_if_lasting(judge, each, STEP**2 * SHORT)]
    # The rarer it is and the less it costs, the more repeats it needs, and the longer ones.
    for unlucky in sorted(lasting, key=lambda each: -each.share * each.per_round)[:3]:
        if judge.work > end:
            break
        again = _late_losses(_played(judge, unlucky.game, _MORE_SEEDS))
        as_bad = unlucky.share * seeds + (again >= _AS_BAD * unlucky.per_round).sum()
        if lock_in := _lengthened(judge, unlucky._replace(share=as_bad / (seeds + _MORE_SEEDS))):
            return lock_in
    return None


def _played(judge: Judge, game: Candidate, count: int) -> list[Outcome]:
    return judge.play_repeats(game, specify("sequences", game.entry()), judge.new_seeds(count))


def _late_losses(outcomes: Sequence[Outcome]) -> np.ndarray:
    """For each: the bounded quantity's rise in a round, between the last two checkpoints."""

    def slope(outcome: Outcome) -> float:
        if outcome.bound_ratio is None or not outcome.in_expectation:
            return -math.inf
        measured, rounds = outcome.curve["measured"], outcome.curve["round"]
        return float((measured[-1] - measured[-2]) / (rounds[-1] - rounds[-2]))

    return np.array([slope(each) for each in outcomes])


def _unluckiest(judge: Judge, game: Candidate, seeds: int) -> _Unlucky | None:
    losses = _late_losses(outcomes := _played(judge, game, seeds))
    if not (worst := losses.max()) > 0:
        return None
    share = float(np.mean(losses >= _AS_BAD * worst))
    return _Unlucky(game, outcomes[losses.argmax()].repeat, worst, share)


def _ratio_if_lasting(judge: Judge, unlucky: _Unlucky, rounds: int) -> float | None:
    """What such repeats add to the mean ratio in a longer game; None if the learner recovers."""
    game = unlucky.game.at_length(rounds)
    outcome = judge.play(game, specify("sequences", game.entry()), unlucky.repeat)
    if _late_losses([outcome])[0] < _AS_BAD * unlucky.per_round or not (outcome.bound or 0) > 0:
        return None
    return float(unlucky.share * outcome.measured / outcome.bound)


def _lengthened(judge: Judge, unlucky: _Unlucky) -> LockIn | None:
    """At the length that breaks the bound clearly, unless the bound keeps up."""
    rounds, before = STEP * SHORT, 0.0
    while (ratio := _ratio_if_lasting(judge, unlucky, rounds) or 0.0) > math.sqrt(2) * before:
        if (needed := rounds * _CLEARLY / ratio) <= min(STEP * rounds, _LONGEST):
            game = unlucky.game.at_length(int(float(f"{max(needed, SHORT):.2g}")))
            return LockIn(game, math.ceil(_TO_WIN_THE_BET / unlucky.share))
        if (rounds := STEP * rounds) > _LONGEST:
            break
        before = ratio
    return None
