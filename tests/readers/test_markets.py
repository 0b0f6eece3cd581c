"""Tables of prices in each of their forms, and the rules that papers compare with."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

from bench_core import InputError, play, run_suite
from bench_core.standings.overview import Overview

pytestmark = pytest.mark.filterwarnings("ignore::bench_core.BenchWarning")
RELATIVES = np.exp(np.random.default_rng(0).normal(0, 0.03, (60, 3)))
PRICES = pd.DataFrame(
    np.vstack([np.ones(3), RELATIVES.cumprod(axis=0)]) * [20, 45, 78],
    pd.date_range("2024-01-01", periods=61, name="date"),
    ["oak", "elm", "ash"],
)
EVEN = np.log(RELATIVES.mean(axis=1)).sum()


@pytest.fixture
def market(tmp_path):
    def played(frame, learner="equal-weights", compiled=False, **keys):
        frame.to_csv(tmp_path / "p.csv", index=frame.index.name == "date")
        sequence = {"use": "price-table", "path": tmp_path / "p.csv", **keys}
        return play(learner, sequence, compiled=compiled)

    return played


def test_cells_near_one_need_to_be_called_relatives_or_prices(market):
    relatives = pd.DataFrame(RELATIVES, columns=PRICES.columns)
    for near_one in (relatives, PRICES / PRICES.iloc[0]):
        with pytest.raises(InputError, match="set `relatives = true`"):
            market(near_one)
    found = market(relatives, relatives=True)
    assert (found.rounds, found.warnings) == (60, ()) and found.log_wealth == pytest.approx(EVEN)
    found = market(PRICES / PRICES.iloc[0], relatives=False)
    assert not found.warnings and found.log_wealth == pytest.approx(EVEN)


def test_a_long_table_is_the_same_market(market):
    long = PRICES.stack().rename_axis(["date", "ticker"]).rename("close").reset_index()
    for rows in (long, long.sort_values(["ticker", "date"]), long[::-1]):
        for keys in ({}, {"index": ["ticker"]}, {"asset": "ticker"}):
            assert market(rows, **keys).log_wealth == pytest.approx(EVEN)
    with pytest.raises(InputError, match="Which of close and volume"):
        market(long.assign(volume=7))
    assert market(long.assign(volume=7), columns=["close"]).log_wealth == pytest.approx(EVEN)
    numbered = long.assign(ticker=long["ticker"].factorize()[0] + 501)
    with pytest.raises(InputError, match="set `asset` to it"):
        market(numbered)
    assert market(numbered, asset="ticker").log_wealth == pytest.approx(EVEN)


def test_a_gap_is_skipped_or_carried_and_a_delisted_asset_is_cash(market):
    gaps = PRICES.copy()
    gaps.iloc[5, 1] = gaps.iloc[50:, 2] = np.nan
    with pytest.raises(InputError, match=r"row 7, column 'elm'.*ash end early"):
        market(gaps)
    carried = market(gaps, "buy-and-hold", missing="carry")
    last = [*PRICES.iloc[-1, :2], PRICES.iloc[49, 2]]
    assert np.exp(carried.log_wealth) == pytest.approx((last / PRICES.iloc[0]).mean())
    assert "ash held as cash" in carried.read_as
    skipped = market(gaps, "buy-and-hold", missing="skip")
    assert np.exp(skipped.log_wealth) == pytest.approx((PRICES.iloc[49] / PRICES.iloc[0]).mean())
    assert skipped.rounds == 48 and "12 dates with a gap left out" in skipped.read_as


@pytest.mark.parametrize("block", [None, 30])
def test_a_fee_is_paid_on_each_trade(market, block, monkeypatch):
    if block:
        monkeypatch.setattr("bench_core.settings.convex.game.spans", lambda *_: [(0, 30), (30, 60)])
    money = np.full(3, 1 / 3) * RELATIVES[0]
    for relatives in RELATIVES[1:]:
        money = (money.sum() - 0.01 * np.abs(money - money.mean()).sum()) / 3 * relatives
    found = market(PRICES, fee=0.01)
    assert found.log_wealth == pytest.approx(np.log(money.sum()), rel=1e-9)
    assert found.net_regret == pytest.approx(found.regret + EVEN - found.log_wealth)
    held = [market(PRICES, "buy-and-hold", fee=fee).log_wealth for fee in (0, 0.01)]
    assert held[0] == pytest.approx(held[1])


@pytest.mark.usefixtures("in_process")
def test_with_a_fee_the_ranking_is_by_what_is_left(tmp_path):
    (tmp_path / "p.csv").write_text("cash,share\n" + "1,10\n1,11\n" * 20)
    sequence = {"use": "price-table", "path": str(tmp_path / "p.csv"), "fee": [0, 0.2]}
    results = run_suite({"learners": ["olmar", "buy-and-hold"], "sequences": [sequence]})
    assert [each.ranked[0].learner for each in Overview(results).contests] == [
        "olmar",
        "buy-and-hold",
    ]


def test_buy_and_hold_meets_its_bound_when_one_asset_takes_all(market):
    found = market(pd.DataFrame({"a": 3.0 ** np.arange(30), "b": 1.0, "c": 1.0}), "buy-and-hold")
    assert found.verdict == "holds" and found.bound_ratio == pytest.approx(1)


@pytest.mark.parametrize("compiled", [False, True])
def test_olmar_follows_its_paper(market, compiled):
    prices, weights, wealth = PRICES.to_numpy(), np.full(3, 1 / 3), 0.0
    for day in range(1, len(prices)):
        wealth += np.log(weights @ RELATIVES[day - 1])
        expected = prices[max(day - 4, 0) : day + 1].mean(axis=0) / prices[day]
        direction = expected - expected.mean()
        moved = weights + max(1.01 - weights @ expected, 0) / (direction @ direction) * direction
        cut = brentq(
            lambda c, v=moved: np.maximum(v - c, 0).sum() - 1, moved.min() - 1, moved.max()
        )
        weights = np.maximum(moved - cut, 0)
    found = market(PRICES, {"use": "olmar", "epsilon": 1.01}, compiled)
    assert found.log_wealth == pytest.approx(wealth, abs=1e-7) and found.compiled == compiled


def test_the_published_wealths_on_the_dow_jones(reference_data):
    djia = {"use": "price-table", "path": reference_data / "djia-relatives.csv", "relatives": True}
    newton = play({"use": "online-newton-step", "beta": 1, "delta": 0.125}, djia)
    assert np.exp(newton.log_wealth) == pytest.approx(1.53299, abs=1e-4)
    assert np.exp(-newton.comparator_loss) == pytest.approx(1.239928, abs=1e-5)
    assert newton.verdict == "not-applicable"
    gradient = play({"use": "exponentiated-gradient", "eta": 0.05}, djia)
    assert np.exp(gradient.log_wealth) == pytest.approx(0.810030, abs=1e-6)


def test_a_split_stops_until_it_is_called_real_or_ignored(market):
    split = PRICES.assign(elm=PRICES.elm * np.where(np.arange(61) < 30, 1, 0.5))
    factor = RELATIVES[29, 1] / 2
    with pytest.raises(InputError, match=f"row 32, column 'elm'.* factor of {factor:.3g}.*`jumps`"):
        market(split)
    for jumps, move in {"real": factor, "ignore": 1.0}.items():
        moves = RELATIVES.copy()
        moves[29, 1] = move
        assert market(split, jumps=jumps).wealth == pytest.approx(moves.mean(axis=1).prod())


def test_a_worthless_asset_can_be_played_as_advised(market):
    failed = PRICES.copy()
    failed.iloc[59:, 0] = 0
    with pytest.raises(InputError, match="write a tiny number there"):
        market(failed)
    failed.iloc[59:, 0] = 1e-12, np.nan
    held = market(failed, "buy-and-hold", missing="carry")
    assert held.wealth == pytest.approx(RELATIVES[:, 1:].prod(axis=0).sum() / 3)
