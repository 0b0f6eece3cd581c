"""Rates that are wrong by a power, or true: `python -m tests.search.false_claims.rates wrong`.

Each wrong rate lies below a published lower bound for its setting or for its algorithm.
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd

from bench_core import claim, refute
from bench_core.registry import catalogue


def ln(value):
    return np.log(1 + value)


RATES = {
    "ln t": lambda t, n: ln(t) * ln(n),
    "ln² t": lambda t, n: ln(t) ** 2 * ln(n),
    "t^1/4": lambda t, n: t**0.25 * ln(n),
    "t^1/3": lambda t, n: t ** (1 / 3) * ln(n),
    "t^2/3": lambda t, n: t ** (2 / 3) * (n * ln(n)) ** (1 / 3),
    "√t": lambda t, n: np.sqrt(t * ln(n)),
    "n ln t": lambda t, n: n * ln(t),
    "n t^1/3": lambda t, n: n * t ** (1 / 3),
    "√(n t)": lambda t, n: np.sqrt(n * t * ln(n)),
    "√t alone": lambda t, n: np.sqrt(t),
    "√(t ln t)": lambda t, n: np.sqrt(t * ln(t)),
    "ln t alone": lambda t, n: ln(t),
}
WRONG = [
    *((name, "ln t") for name in ("hedge", "adahedge", "squint", "flipflop", "regret-matching")),
    *((name, "t^1/3") for name in ("anytime-hedge", "prod", "optimistic-hedge")),
    *((name, "t^1/4") for name in ("doubling-hedge", "adanormalhedge")),
    ("follow-the-perturbed-leader", "ln² t"),
    ("follow-the-leader", "√t"),
    ("follow-the-leader", "t^2/3"),
    *((name, "n ln t") for name in ("exp3", "tsallis-inf", "ucb1", "thompson", "linucb")),
    ("moss", "n t^1/3"),
    *((name, "√(n t)") for name in ("explore-then-commit", "epsilon-greedy")),
    *((name, "√t") for name in ("exp3", "exp3-ix")),
    *((name, "√t alone") for name in ("tsallis-inf", "moss")),
    ("linucb", "√(t ln t)"),
    *((name, "n ln t") for name in ("ogd", "ftrl", "adagrad")),
    *((name, "ln t alone") for name in ("universal-portfolio", "vovk-azoury-warmuth")),
    ("exponentiated-gradient", "t^1/4"),
]
STRIPPED = [
    *((name, "√t") for name in ("hedge", "anytime-hedge", "doubling-hedge")),
    *((name, "√(n t)") for name in ("exp3", "tsallis-inf", "moss")),
    ("ogd", "√t alone"),
]
"""True rates, as papers abbreviate these bounds."""


def load(name):
    return catalogue.find("learners", name).load()


def with_rate(name, rate):
    """A built-in whose theorem keeps its hypotheses, and has this rate instead."""
    base = load(name)

    class Stated(base):
        def __init__(self, problem):
            super().__init__(problem)
            self.stated_size = getattr(problem, "arms", problem.dimension)
            self.stated_unit = 1.0
            if base.setting == "convex" and name != "universal-portfolio":
                self.stated_unit = problem.require_diameter() * problem.require_lipschitz()

        @claim(up_to_constant=True)
        def bound(self, trace):
            own = super().bound(trace)
            if rate is None:
                return None if own is None else own / 7
            return self.stated_unit * RATES[rate](trace.rounds, self.stated_size)

    if rate is None:
        Stated.__init__ = base.__init__
    return Stated


def main(part, first=0, step=1):
    """`true` takes the stripped rates, and every built-in bound with its constant changed."""
    bounded = pd.read_csv("docs/best_ratios.csv").dropna(subset="ratio")["learner"]
    bounded = [name for name in bounded if load(name).setting != "batch"]  # these get no ladder
    cases = WRONG if part == "wrong" else [*STRIPPED, *((name, None) for name in bounded)]
    verdicts = []
    for name, rate in cases[int(first) :: int(step)]:
        started = time.process_time()
        found = refute(name, theorem=with_rate(name, rate))
        verdicts.append(found.verdict)
        trends = "; ".join(f"{np.round(each.constants, 3)}" for each in found.ladders)
        seconds = time.process_time() - started
        print(f"{seconds:3.0f} s: {name}, {rate}: {found.verdict} {trends}", flush=True)
    print(pd.Series(verdicts).value_counts().to_string())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
