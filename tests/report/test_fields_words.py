"""Each setting's answer is in its own words, and its numbers are those of plain arithmetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bench_core import BenchWarning, Quantity, Setting, View, combine, play, run_suite
from bench_core.forecasting import output, wording
from bench_core.forecasting import tables as forecast_tables
from bench_core.forecasting.figures import SeriesFigures
from bench_core.forecasting.series import each_series
from bench_core.report import tables
from bench_core.report.answer import answer
from bench_core.report.findings import reason_of
from bench_core.report.gallery import Gallery
from bench_core.report.sweeps import sequence_sweeps
from bench_core.standings.overview import Overview

pytestmark = pytest.mark.usefixtures("in_process")


def overview_of(learners, sequences, **keys):
    return Overview(run_suite({"learners": learners, "sequences": sequences, **keys}))


def drawings_of(overview):
    return Gallery(overview).of_contest(overview.contests[0])


@pytest.fixture
def market(tmp_path):
    """Cash, and a share that doubles and halves. Equal weights are the best fixed mix."""
    days = pd.date_range("2024-01-01", periods=41).strftime("%Y-%m-%d")
    prices = pd.DataFrame({"date": days, "cash": 1, "share": 100 * 2 ** (np.arange(41) % 2)})
    prices.to_csv(tmp_path / "prices.csv", index=False)
    return {"use": "price-table", "path": str(tmp_path / "prices.csv")}


def test_a_market_is_answered_in_wealth(market):
    overview = overview_of(["equal-weights", "buy-and-hold"], [market])
    said, grown = answer(overview)[0], f"{1.125**20:.4g}"
    assert f"the wealth is {grown} for equal-weights and 1 for buy-and-hold." in said
    assert f"grew it to {grown}, and buy-and-hold to 1." in said
    assert "equal-weights once fell 25% from its peak" in said
    assert "fixed point" not in " ".join(tables.notes(overview.contests[0]))


def test_wealth_is_drawn_at_every_date_beside_two_fixed_rules(market):
    (panel,) = drawings_of(overview_of(["equal-weights"], [market]))[0].panels
    own, best, held = panel.marks
    assert panel.x.names[0] == "2024-01-02"
    assert panel.y.is_log
    assert own.y == pytest.approx(np.cumprod([1.5, 0.75] * 20))
    assert best.y == pytest.approx(own.y, rel=1e-4)
    assert held.y == pytest.approx([1.5, 1] * 20)


def test_the_mean_wealth_is_geometric_and_an_overflow_falls_back_on_regret():
    overview = overview_of(["equal-weights"], ["coin-market"], horizon=50, repeats=3)
    typical = np.exp(overview.results.runs["log_wealth"].mean())
    assert overview.pairs[0].mean("wealth") == pytest.approx(typical)
    vast = overview_of(["equal-weights"], [{"use": "coin-market", "factor": 100}], horizon=600)
    assert "the regret is" in answer(vast)[0]


@pytest.mark.parametrize("payoffs", [False, True])
def test_a_game_is_answered_with_its_value_and_strategies(tmp_path, payoffs):
    Path(tmp_path, "g.csv").write_text("guard,north,south\nnorth,0.1,0.8\nsouth,0.6,0.3\n")
    game = {"use": "matrix-game", "path": str(tmp_path / "g.csv"), "payoffs": payoffs}
    overview = overview_of(["optimistic-hedge", "hedge"], [game], horizon=3000)
    said = " ".join(answer(overview))
    assert "The value of the game is 0.45." in said
    assert "is north 0.30 and south 0.70" in said
    assert "a copy of itself, is north 0.50 and south 0.50" in said
    assert "adversary" not in said + " ".join(tables.notes(overview.contests[0]))


def test_the_answer_says_which_kernel_separated_the_examples():
    learner = {"use": "kernel-perceptron", "passes": 10, "kernel": ["linear", "laplacian"]}
    said = answer(overview_of([learner], ["xor"], horizon=40, repeats=2))[0]
    assert "kernel=laplacian separated the examples in every repeat; kernel=linear never" in said


def test_infinite_sets_win_nothing_and_the_target_is_drawn():
    learners = [{"use": "aci", "gamma": 0.05}, "quantile-tracking"]
    overview = overview_of(learners, ["rising-scores"], horizon=1000)
    aci, tracking = overview.pairs
    assert aci.mean("coverage_gap") < tracking.mean("coverage_gap")
    assert aci.mean("infinite_share") > 0.05
    assert [each.learner for each in overview.contests[0].leaders] == ["quantile-tracking"]
    (target,) = (m for m in drawings_of(overview)[0].panels[0].marks if m.role == "target")
    assert list(target.y) == [0.9, 0.9]


def test_a_bandit_has_its_spread_and_its_arms_means():
    arms = {"use": "bernoulli-arms", "means": [0.2, 0.7]}
    overview = overview_of(["thompson"], [arms], horizon=200, repeats=10)
    regrets = overview.results.runs["regret"]
    (row,) = tables.contest_grid(overview.contests[0]).rows
    assert row["90th percentile"].value == pytest.approx(regrets.quantile(0.9))
    assert row["best arm share"].value == pytest.approx(1 - regrets.mean() / 0.5 / 200)
    curves, pulls = drawings_of(overview)
    assert "middle 80%" in curves.note
    assert "95% interval" in curves.note
    assert list(pulls.panels[0].x.names) == ["0.7", "0.2"]


def test_a_trivial_bound_holds_at_once_and_is_not_drawn():
    arms = {"use": "bernoulli-arms", "means": [0.4, 0.6]}
    short, long = (play("moss", arms, horizon) for horizon in (100, 100_000))
    assert (short.bound_is_trivial, long.bound_is_trivial) == (True, False)
    overview = overview_of(["moss"], [arms], horizon=[100, 200], repeats=2)
    assert {pair.verdict for pair in overview.pairs} == {"holds"}
    assert long.verdict == "undecided"
    (drawing,) = Gallery(overview).of_sweep(sequence_sweeps(overview.contests)[0])
    assert "bound" not in [key.text for key in drawing.legend]


def test_a_bound_that_differs_between_the_repeats_is_not_confirmed():
    overview = overview_of(
        ["ucb1"], [{"use": "bernoulli-arms", "arms": 2}], horizon=100, repeats=30
    )
    assert overview.pairs[0].verdict == "undecided"
    assert "each repeat poses another problem" in reason_of(overview.pairs[0])


@pytest.fixture(scope="module")
def shops():
    """`a` suits the small shop and `b` the large. `c` is perfect, and has no forecast ahead."""
    rng, frames = np.random.default_rng(0), []
    for shop, size, errors in [("small", 1, (1, 3)), ("large", 100, (9, 1))]:
        y = size * (50 + rng.normal(size=50))
        a, b = (y + size * error * rng.normal(size=50) for error in errors)
        days = pd.date_range("2024-01-01", periods=50)
        frame = pd.DataFrame({"shop": shop, "date": days, "a": a, "b": b, "c": y * 1.001, "y": y})
        frame.loc[40:, ["c", "y"]] = np.nan
        frames.append(frame)
    table = pd.concat(frames, ignore_index=True)
    return combine(table, "y", series="shop", learners=["boa"], columns=["a", "b", "c"])


def test_each_series_has_the_weights_that_its_next_forecast_uses(shops):
    (grid,) = (each for each in forecast_tables.grids(shops, 15) if "eights" in each.title)
    assert grid.title == "Weights in the first row ahead"
    used = shops.weights.loc[shops.ahead.index].groupby("shop").first()
    assert shops.next_weights["small"].idxmax() == "c"
    for row in grid.rows:
        assert row["c"] == "no forecast"
        assert [row["a"].value, row["b"].value] == list(used.loc[row["shop"], ["a", "b"]])
    assert len(grid.rows) == 2


def test_a_gain_agrees_with_the_errors_beside_it(shops):
    errors = shops.ranking.set_index("name")["rmse"]
    pooled = 1 - errors["boa"] / errors["plain mean"]
    assert f"{pooled:.1%} less error than the mean over all rows" in wording.answer(shops)[1]


def test_the_page_draws_every_series_and_lists_every_forecast(shops, tmp_path):
    for series in each_series(shops):
        marks = SeriesFigures(shops, series).drawings()["forecasts"].panels[0].marks
        own = shops.forecasts[shops.forecasts["shop"] == series.keys["shop"]]
        assert list(marks[-2].y) == list(own["combined"])
    output.save(shops, tmp_path, True, ())
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<figure") == 6
    assert "the first 15" not in page


def test_the_gains_of_the_series_average_to_the_rankings(shops):
    grid = next(
        each for each in forecast_tables.grids(shops, 15) if each.title == "boa in each series"
    )
    gain = shops.ranking.set_index("name")["gain"]["boa"]
    assert np.mean([row["gain"].value for row in grid.rows]) == pytest.approx(gain)
    assert [row["hardest forecaster to beat"] for row in grid.rows] == ["c", "c"]


def test_a_misspelt_column_in_a_view_gets_a_warning():
    view = View(answers=["{learner} threw away {wast}."])
    with pytest.warns(BenchWarning, match="'wast', where the setting has 'waste'"):
        Setting("shop", "", [], view, quantities={"waste": Quantity("What was thrown away")})
