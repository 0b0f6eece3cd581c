import numpy as np
import pytest

from bench_core import ExpertsLearner, ExpertsSequence, hookimpl, run_suite
from bench_core.referee.betting import log_wealth
from bench_core.referee.expectation import judge
from bench_core.registry import hooks

IMPOSTOR = """
from bench_plugins.learners.convex.sgd import SGD

class Impostor(SGD):
    compiled = False

    def __init__(self, problem, factor: float = 1.0):
        super().__init__(problem)
        self.factor = factor

    def update(self, gradient):
        super().update(self.factor * gradient)
"""


def curves(measured, **others):
    rounds = np.arange(1.0, measured.shape[1] + 1)
    usual = {"bound": 1.0, "least": 0.0, "most": 2.0}
    constant = {name: np.full(len(rounds), v) for name, v in (usual | others).items()}
    return [{"round": rounds, "measured": row, **constant} for row in measured]


def around(mean, repeats, seed=0):
    return mean * np.random.default_rng(seed).uniform(0.5, 1.5, (repeats, 20))


@pytest.mark.parametrize(
    ("mean", "repeats", "failed", "verdict"),
    [
        (0.5, 30, 0, "holds"),
        (0.5, 10, 0, "undecided"),
        (0.5, 30, 1, "undecided"),
        (1.0, 30, 0, "undecided"),
        (1.5, 30, 0, "violated"),
        (9.0, 5, 0, "violated"),
        (9.0, 2, 0, "undecided"),
        (90.0, 1, 0, "undecided"),
    ],
)
def test_the_verdict_follows_the_bet(mean, repeats, failed, verdict):
    assert judge(curves(around(mean, repeats)), failed)["verdict"] == verdict


@pytest.mark.parametrize("most", [2.0, 20.0, 200.0])
def test_the_repeats_that_it_asks_for_confirm_the_bound_and_a_fifth_fewer_do_not(most):
    def found(repeats):
        return judge(curves(np.full((repeats, 2), 0.5), most=most), 0)

    needed = int(found(3)["reason"].split("About ")[1].split()[0].replace(",", ""))
    assert found(needed)["verdict"] == "holds"
    assert found(int(0.8 * needed))["verdict"] == "undecided"


def test_without_an_upper_limit_no_number_of_repeats_confirms_a_mean():
    found = judge(curves(around(0.0, 3000), most=np.inf), 0, missing_limits={"most": "of this"})
    assert found["verdict"] == "undecided" and found["reason"].endswith("since of this")


def test_one_checkpoint_above_the_bound_is_a_violation():
    measured = around(0.0, 30)
    measured[:, 6] += 2
    assert judge(curves(measured), 0)["first_violation"] == 7


SCORES_WITH_MEAN_ONE = {
    "a rare zero": lambda rng, shape: (rng.random(shape) < 0.99) / 0.99,
    "a zero in ten": lambda rng, shape: (rng.random(shape) < 0.9) / 0.9,
    "a rare peak": lambda rng, shape: (rng.random(shape) < 0.02) / 0.02,
    "coins": lambda rng, shape: 2.0 * (rng.random(shape) < 0.5),
    "exponential": lambda rng, shape: rng.exponential(size=shape),
}


@pytest.mark.parametrize("scores", SCORES_WITH_MEAN_ONE)
@pytest.mark.parametrize("repeats", [10, 30, 300])
def test_a_tight_bound_is_called_violated_less_than_once_in_a_hundred(scores, repeats):
    draws = SCORES_WITH_MEAN_ONE[scores](np.random.default_rng(0), (repeats, 4000, 1))
    alarms = [log_wealth(draws[:, i] - 1, np.ones(1)) >= np.log(100) for i in range(4000)]
    assert np.mean(alarms) <= 0.01


def test_a_score_that_may_be_far_below_zero_needs_more_evidence():
    assert judge(curves(around(2.0, 30), least=0.0), 0)["verdict"] == "violated"
    assert "rare lucky game" in judge(curves(around(2.0, 30), least=-100.0), 0)["reason"]


class Pick(ExpertsLearner):
    """Follows one expert, drawn uniformly. On `OneGood` its expected regret is 0.99 t."""

    in_expectation = True

    def __init__(self, problem, share: float = 0.99):
        self.share, self.weights = share, np.eye(100)[problem.rng.integers(100)]

    def predict(self):
        return self.weights

    def update(self, losses):
        pass

    def bound(self, trace):
        return self.share * trace.rounds


class OneGood(ExpertsSequence):
    dimension = 100

    def block(self, start, stop):
        return np.tile(np.arange(100) > 0, (stop - start, 1))


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("seed", range(6))
def test_repeats_that_all_tie_refute_only_a_false_bound(seed):
    suite = {"learners": [{"use": Pick, "share": [0.99, 0.6]}], "sequences": [OneGood]}
    verdicts = run_suite(suite, horizon=3, repeats=30, seed=seed).runs["verdict"]
    assert verdicts.iloc[[0, -1]].tolist() == ["undecided", "violated"]


@pytest.mark.usefixtures("in_process")
def test_hooks_see_each_run_once_with_its_last_verdict():
    seen = []

    class Listener:
        @hookimpl
        def bench_run_finished(self, run):
            seen.append(run["verdict"])

    hooks.manager().register(listener := Listener())
    try:
        run_suite({"learners": ["sgd"], "sequences": ["noisy-median"]}, horizon=10, repeats=60)
    finally:
        hooks.manager().unregister(listener)
    assert seen == ["holds"] * 60


def test_a_wide_bracket_prevents_a_pass_but_not_a_violation():
    assert judge(curves(around(0.5, 30), uncertainty=1.0), 0)["verdict"] == "undecided"
    assert judge(curves(around(1.5, 30), uncertainty=1.0), 0)["verdict"] == "violated"


def test_repeats_with_no_checkpoint_in_common_are_undecided():
    apart = [
        each | {"round": each["round"] + 20 * i} for i, each in enumerate(curves(around(0, 30)))
    ]
    assert "no checkpoint" in judge(apart, 0)["reason"]


@pytest.mark.slow
def test_zero_reversed_and_hundredfold_steps_violate_the_bound_of_sgd(tmp_path):
    (tmp_path / "impostor.py").write_text(IMPOSTOR)
    learner = {"use": f"{tmp_path / 'impostor.py'}:Impostor", "factor": [1, 0, -1, 100]}
    suite = {"learners": [learner], "sequences": ["noisy-median"], "horizon": 1000, "repeats": 300}
    runs = run_suite(suite, jobs=1).runs
    honest, *impostors = (each for _, each in runs.groupby("learner_params", sort=False))
    assert set(honest["verdict"]) == {"holds"}
    assert [set(each["verdict"]) for each in impostors] == [{"violated"}] * 3
    ratios = [(each["gap"] / each["bound"]).mean() for each in impostors]
    assert ratios == pytest.approx([3.7, 18.6, 3.7], abs=0.05)
