"""What the tests of the bandit and contextual settings share."""

import numpy as np

from bench_core import BanditTrace, play
from bench_core.referee.repeats import verdict_of
from bench_core.referee.rulings import shown_ruling


def trace_at(rounds, means=None, **facts):
    """What a theorem reads at these rounds: by default, of Bernoulli arms if there are means."""
    means = None if means is None else np.array(means)
    known = {
        "means": means,
        "gaps": None if means is None else means.max() - means,
        "family": None if means is None else "bernoulli",
        "has_uniform_prior": False,
        "is_adaptive": False,
    }
    return BanditTrace({"rounds": np.atleast_1d(rounds).astype(float)} | known | facts)


def repeated(learner, sequence, horizon, repeats=30, compiled=False):
    return [play(learner, sequence, horizon, repeat=r, compiled=compiled) for r in range(repeats)]


def judged(outcomes):
    return verdict_of([shown_ruling(each.rulings) for each in outcomes], failed=0)
