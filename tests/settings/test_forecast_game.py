"""Combining forecasts: R opera's numbers, without the faults of opera and its peers."""

import json

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from bench_core import (
    BenchWarning,
    Pointwise,
    RecordedForecasts,
    forecast_loss,
    load_loss,
    play,
)
from bench_core.contracts.schedule import Schedule
from bench_core.runner.one_run import build_sequence, match_for
from bench_core.runner.single import single_run
from bench_core.settings.forecast.blends import best_blends
from bench_core.settings.forecast.game import ForecastGame, Series
from tests.experts_helpers import built_in

SQUARE = load_loss("square")
HEDGE, NO_GRADIENT = {"use": "hedge", "eta": 1e-7}, {"gradient": False}
RULES = {
    "uniform": ("uniform", {}),
    "ewa_nograd": (HEDGE, NO_GRADIENT),
    "ewa_grad": (HEDGE, {}),
    "fixed_share_nograd": ({"use": "fixed-share", "eta": 1e-7, "alpha": 0.01}, NO_GRADIENT),
    "mlpol": ("ml-poly", {}),
    "mlprod": ("ml-prod", {}),
    "boa": ("boa", {}),
    "ridge": ({"use": "ridge", "penalty": 1e6}, {}),
    "mlpol_pinball90": ("ml-poly", {"loss": "pinball", "tau": 0.9}),
    "mlpol_absolute": ("ml-poly", {"loss": "absolute"}),
    "mlpol_sleeping": ("ml-poly", {}),
    "ewa_nograd_sleeping": (HEDGE, NO_GRADIENT),
}
UNIT_FREE = [
    *("uniform", "follow-the-leader", "adahedge", "flipflop", "normalhedge"),
    *("regret-matching", "ml-poly", "boa", "calibrated-hedge"),
]


@pytest.fixture
def opera(reference_data):
    """A case's reference values, and its table."""
    cases = json.loads((reference_data / "forecast_reference.json").read_text())

    def case(name, **keys):
        path = reference_data / cases[name]["file"]
        return cases[name], {"use": "forecast-table", "path": path, "outcome": "outcome", **keys}

    return case


def arrays_of(table):
    sequence = build_sequence(single_run("uniform", table, None))
    return sequence.forecasts, sequence.outcomes


def combine(learner, table):
    run = single_run(learner, table, None)
    forecasts, outcomes = arrays_of(table)
    series = Series(forecasts, outcomes, Schedule.prompt(len(outcomes)))
    return ForecastGame(match_for(run)).combine(series)


@pytest.mark.parametrize("name", RULES)
def test_a_rule_gives_operas_numbers(opera, name):
    learner, keys = RULES[name]
    expected, table = opera(name, **keys)
    outcome, predictions = play(learner, table), combine(learner, table).predictions
    square_loss = ((predictions - arrays_of(table)[1]) ** 2).sum()
    assert square_loss == pytest.approx(expected["total_square_loss"], rel=1e-8)
    assert outcome.loss == pytest.approx(expected.get("total_own_loss", square_loss), rel=1e-8)
    assert predictions[:5] == pytest.approx(expected["first_5_predictions"], rel=1e-8)
    assert outcome.final_weights == pytest.approx(expected["final_weights"], rel=1e-8, abs=1e-20)


def test_calibrated_hedge_is_within_five_percent_of_opera(opera):
    expected, table = opera("ewa_auto")
    loss = play("calibrated-hedge", table).loss
    assert loss == pytest.approx(expected["total_square_loss"], rel=0.05)


@pytest.mark.parametrize(
    ("name", "column", "switches"),
    [
        ("oracle_expert", "comparator_loss", 1),
        ("oracle_convex", "best_convex_loss", 1),
        ("oracle_linear", "best_linear_loss", 1),
        *((f"oracle_shifting_{k}", "best_shifting_loss", k) for k in (0, 1, 3, 10)),
    ],
)
def test_an_oracle_has_operas_loss(opera, name, column, switches):
    expected, table = opera(name, switches=switches)
    loss = play("uniform", table).row[column]
    assert loss == pytest.approx(expected["total_square_loss"], rel=1e-8)


@pytest.mark.parametrize(("index", "name", "tolerance"), [(0, "convex", 1e-6), (1, "linear", 1e-8)])
def test_a_best_blend_has_operas_weights(opera, index, name, tolerance):
    expected, table = opera(f"oracle_{name}")
    forecasts, outcomes = arrays_of(table)
    weights = best_blends(forecasts, outcomes, Pointwise(SQUARE))[index].point
    assert weights == pytest.approx(expected["final_weights"], abs=tolerance)
    assert forecasts[:5] @ weights == pytest.approx(expected["first_5_predictions"], rel=1e-8)


def load(rounds=150, experts=5, sleeping=False):
    """Biased, noisy forecasts of values near 60,000. The first sleeper starts asleep."""
    rng = np.random.default_rng(1)
    outcomes = 60_000 + 5000 * np.sin(np.arange(rounds) / 9)
    bias, noise = rng.normal(0, 500, experts), rng.uniform(300, 1500, experts)
    forecasts = outcomes[:, None] + bias + noise * rng.normal(size=(rounds, experts))
    if sleeping:
        forecasts[:30, 0] = np.nan
        forecasts[:, 1:-1][rng.random((rounds, experts - 2)) < 0.2] = np.nan
    return forecasts, outcomes


def least_convex_square_loss(forecasts, outcomes):
    """The point of the errors' hull nearest the origin, by non-negative least squares."""
    errors = forecasts - outcomes[:, None]
    system = np.vstack([errors / np.abs(errors).max(), np.ones(errors.shape[1])])
    weights = nnls(system, np.eye(len(system))[-1])[0]
    return ((errors @ weights / weights.sum()) ** 2).sum()


def assert_square_oracles_are_exact(forecasts, outcomes):
    outcome = play("uniform", RecordedForecasts(forecasts, outcomes, SQUARE))
    residuals = forecasts @ np.linalg.lstsq(forecasts, outcomes)[0] - outcomes
    convex = least_convex_square_loss(forecasts, outcomes)
    assert outcome.best_convex_loss == pytest.approx(convex, rel=1e-8, abs=0)
    assert outcome.best_linear_loss == pytest.approx(residuals @ residuals, rel=1e-8, abs=0)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e9, 0), (1, 1e9)])
def test_the_blends_are_exact_on_values_of_any_size(scale, shift):
    forecasts, outcomes = load(experts=12)
    assert_square_oracles_are_exact(scale * forecasts + shift, scale * outcomes + shift)


def test_the_blends_are_exact_with_a_repeated_column():
    forecasts, outcomes = load()
    assert_square_oracles_are_exact(forecasts[:, [0, 1, 1, 2]], outcomes)


def test_the_blends_are_exact_on_many_real_forecasters(reference_data):
    values = np.genfromtxt(reference_data / "regional_daily.csv", delimiter=",", skip_header=1)
    assert_square_oracles_are_exact(values[:, :-1], values[:, -1])


@pytest.mark.parametrize("scale", [1, 1e6])
@pytest.mark.parametrize(("name", "tau"), [("absolute", None), ("pinball", 0.9)])
def test_the_blends_match_a_linear_program_for_losses_with_a_kink(name, tau, scale):
    forecasts, outcomes = load()
    (rounds, experts), over, under = forecasts.shape, 1 - (tau or 0), tau or 1
    costs = np.repeat([0, over, under], [experts, rounds, rounds])
    rows = np.hstack([forecasts, -np.eye(rounds), np.eye(rounds)])
    free = [(None, None)] * experts + [(0, None)] * (2 * rounds)
    linear = linprog(costs, A_eq=rows, b_eq=outcomes, bounds=free).fun
    convex = linprog(costs, A_eq=np.vstack([rows, costs == 0]), b_eq=[*outcomes, 1]).fun
    loss = forecast_loss(load_loss(name), tau)
    outcome = play("uniform", RecordedForecasts(scale * forecasts, scale * outcomes, loss))
    found = outcome.best_convex_loss / scale, outcome.best_linear_loss / scale
    assert found == pytest.approx((convex, linear), rel=1e-7)


@pytest.mark.parametrize("sleeping", [False, True], ids=["awake", "sleeping"])
@pytest.mark.parametrize("gradient", [True, False], ids=["gradient", "plain"])
@pytest.mark.parametrize("loss", ["square", "absolute"])
@pytest.mark.parametrize("learner", [*UNIT_FREE, "ml-prod"])
def test_units_and_column_order_change_nothing(learner, loss, gradient, sleeping):
    def weights(forecasts, outcomes):
        table = RecordedForecasts(forecasts, outcomes, load_loss(loss), gradient)
        return combine(learner, table).weights

    forecasts, outcomes = load(rounds=80, sleeping=sleeping)
    usual, order = weights(forecasts, outcomes), [3, 0, 4, 2, 1]
    np.testing.assert_allclose(weights(forecasts[:, order], outcomes), usual[:, order], atol=1e-7)
    if learner in UNIT_FREE:
        for scale, shift in [(1e-9, 0), (1e7, 0), (1.8, -100_000)]:
            converted = weights(scale * forecasts + shift, scale * outcomes + shift)
            np.testing.assert_allclose(converted, usual, atol=1e-7)


@pytest.mark.parametrize("gradient", [True, False], ids=["gradient", "plain"])
@pytest.mark.parametrize("learner", ["boa", "ml-prod", "ml-poly"])
def test_an_expert_that_slept_from_the_start_does_not_wake_with_all_the_weight(learner, gradient):
    table = RecordedForecasts(*load(sleeping=True), SQUARE, gradient)
    combined = combine(learner, table)
    np.testing.assert_allclose(combined.charges[:30, 0], combined.charge_paid[:30], rtol=1e-12)
    assert combined.weights[30, 0] < 0.5


@pytest.mark.parametrize("learner", sorted({*UNIT_FREE, *built_in("experts")} - {"cover"}))
def test_empty_cells_leave_every_forecast_among_those_awake(learner):
    forecasts, outcomes = load(sleeping=True)
    combined = combine(learner, RecordedForecasts(forecasts, outcomes, SQUARE))
    assert not combined.weights[np.isnan(forecasts)].any()
    assert (combined.weights >= 0).all()
    np.testing.assert_allclose(combined.weights.sum(axis=1), 1)
    np.testing.assert_allclose(combined.predictions, np.nansum(combined.weights * forecasts, 1))


def test_ridge_skips_a_table_with_empty_cells():
    assert play("ridge", RecordedForecasts(*load(sleeping=True), SQUARE)).status == "skipped"


def test_for_the_oracles_a_sleeper_repeats_the_mean_of_those_awake():
    table = RecordedForecasts([[np.nan, 2, 6], [1, 5, 7]], [3, 1], SQUARE, switches=1)
    outcome = play("ml-poly", table)
    assert (outcome.comparator_loss, outcome.best_shifting_loss) == (1, 1)
    assert outcome.best_convex_loss <= 1


def test_more_switches_than_rounds_give_the_best_expert_of_each_round():
    forecasts, outcomes = load(rounds=9)
    outcome = play("uniform", RecordedForecasts(forecasts, outcomes, SQUARE, switches=10**9))
    best = ((forecasts - outcomes[:, None]) ** 2).min(axis=1).sum()
    assert outcome.best_shifting_loss == pytest.approx(best)


@pytest.mark.parametrize(("row", "why"), [(",,5", "no expert is awake"), ("1,2,", "is missing")])
def test_a_row_that_cannot_be_played_is_left_out_with_a_warning(tmp_path, row, why):
    path = tmp_path / "forecasts.csv"
    path.write_text(f"a,b,y\n1,3,1\n{row}\n2,6,2\n")
    with pytest.warns(BenchWarning, match=f"{why}: row 3"):
        outcome = play("uniform", {"use": "forecast-table", "path": path, "outcome": "y"})
    assert (outcome.rounds, outcome.loss) == (2, 5)


def test_large_losses_do_not_make_the_weights_underflow():
    forecasts, outcomes = load()
    table = RecordedForecasts(forecasts, outcomes, SQUARE, gradient=False)
    hedge, leader = combine({"use": "hedge", "eta": 1}, table), combine("follow-the-leader", table)
    np.testing.assert_allclose(hedge.predictions, leader.predictions)


def test_a_theorem_gives_a_verdict_only_if_its_hypotheses_hold_on_the_data():
    forecasts, outcomes = load()
    large = RecordedForecasts(forecasts, outcomes, SQUARE, gradient=False)
    small = RecordedForecasts(forecasts / 1e5, outcomes / 1e5, SQUARE, gradient=False)
    verdicts = play("hedge", large), play("hedge", small), play("adahedge", large)
    assert [each.verdict for each in verdicts] == ["not-applicable", "holds", "holds"]


def test_the_linearised_loss_lets_a_rule_beat_every_expert():
    table = {"forecasts": [[0, 10]] * 2000, "outcomes": [3] * 2000, "loss": SQUARE}
    blend = play("ml-poly", RecordedForecasts(**table))
    assert blend.final_weights == pytest.approx([0.7, 0.3], abs=0.01)
    assert play("ml-poly", RecordedForecasts(**table, gradient=False)).final_weights == [1, 0]
