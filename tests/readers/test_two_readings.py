"""Where a file could mean two things it is refused, and each key that is advised settles it."""

import warnings

import numpy as np
import pandas as pd
import pytest

from bench_core import InputError, RecordedScores, combine, play, read_table

RNG = np.random.default_rng(0)
LOAD = 100 + RNG.normal(0, 3, 60)
CLEAN = pd.DataFrame(
    {
        "date": pd.date_range("2024-01-01", periods=60).astype(str),
        "gam": LOAD + RNG.normal(0, 1, 60),
        "arima": LOAD + RNG.normal(0, 2, 60),
        "load": np.where(np.arange(60) < 57, LOAD, np.nan),
    }
).round(2)


@pytest.fixture(autouse=True)
def _says_nothing_more():
    with warnings.catch_warnings(action="error"):
        yield


def combined(table, **keys):
    return combine(table, "load", learners=["ml-poly"], **keys).forecasts["combined"].tolist()


def with_cell(column, rows, value):
    table = CLEAN.copy()
    table.loc[rows, column] = value
    return table


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ({"copy": CLEAN.load.round(3)}, "'copy' is a copy of the outcome"),
        ({"later": CLEAN.load + np.resize([0, 0.1, -0.1], 60)}, "'later' is off by 0.0667 on"),
        ({"Load (final)": (2 * CLEAN.load + CLEAN.gam) / 3}, "is nearest to the outcome and named"),
        ({"flag": 7}, "'flag' is always 7"),
        ({"noise": RNG.normal(0, 1, 60)}, "'noise' is typically off by"),
        ({"gam_error": CLEAN.gam}, "'gam_error' is named like a forecast's error"),
        ({"gam_upper": CLEAN.gam + 9}, "'gam_upper' is named like the end"),
        ({"x": CLEAN.gam + 9}, "'x' is on one side"),
        ({"x": CLEAN.gam - 1.5, "z": CLEAN.gam + 1.5}, "each of 'x' and 'z' is on one side"),
    ],
)
def test_no_forecaster_is_added_or_dropped_on_a_guess(column, words):
    table = CLEAN.assign(**column)
    with pytest.raises(InputError, match=f"{words}.*`index`.*`columns`"):
        combined(table)
    assert combined(table, index=[*column]) == combined(CLEAN)
    assert combined(table, columns=["gam", "arima", *column]) != combined(CLEAN)


def test_a_good_forecast_that_says_so_in_its_name_needs_no_key():
    table = CLEAN.assign(load_forecast=(2 * CLEAN.load + CLEAN.gam) / 3)
    assert combined(table) == combined(table, columns=["gam", "arima", "load_forecast"])


def test_a_copy_of_the_outcome_is_no_model_of_a_long_table():
    long = CLEAN.assign(seen=CLEAN.load).melt(["date", "load"], var_name="model")
    with pytest.raises(InputError, match=r"the model 'seen' is a copy of the outcome.*`columns`"):
        combined(long, model="model", value="value")
    assert combined(long, model="model", value="value", columns=["gam", "arima"]) == combined(CLEAN)


def test_a_score_that_stands_for_a_gap_is_skipped_as_advised(save):
    scores = [*range(1, 21)]
    text = "score\n" + "\n".join(map(str, [*scores[:9], -999, *scores[9:]]))
    table = {"use": "score-table", "path": save(text)}
    with pytest.raises(InputError, match="set `gaps` to -999"):
        play("aci", table)
    found = play("aci", table | {"gaps": -999}, compiled=False)
    assert "1 row with no score left out" in found.read_as
    assert found.loss == play("aci", RecordedScores(scores), compiled=False).loss
    with pytest.raises(InputError, match="stands for a gap, fill it in or remove its row"):
        play("hedge", table | {"use": "loss-table"})


@pytest.mark.parametrize(
    ("column", "rows", "code"),
    [
        ("gam", [58], -999),
        ("gam", [3], 9999),
        ("arima", [58], 0),
        ("load", [57, 58, 59], 0),
        ("load", [57, 58, 59], -1),
        ("load", [57, 58, 59], 999),
    ],
)
def test_a_code_for_a_gap_counts_in_the_rows_ahead_too(column, rows, code):
    table = with_cell(column, rows, code)
    with pytest.raises(InputError, match=f'set `gaps` to {code}.*"none"'):
        combined(table)
    assert combined(table, gaps=code) == combined(with_cell(column, rows, np.nan))
    assert combined(table, gaps="none") != combined(table, gaps=code)


@pytest.mark.usefixtures("in_process")
def test_a_column_of_horizons_needs_a_delay_in_a_suite_too(tmp_path):
    table = CLEAN.assign(horizon=8)
    with pytest.raises(InputError, match=r"set `delay` to 7.*set `delay` to 0"):
        combined(table)
    assert combined(table, delay=7) == combined(CLEAN, delay=7) != combined(table, delay=0)
    assert "assumed to be made one step ahead" in combine(CLEAN, "load", learners="boa").read_as
    table.to_csv(path := tmp_path / "t.csv", index=False)
    entry = {"use": "forecast-table", "path": str(path), "outcome": "load"}
    with pytest.raises(InputError, match="set `delay` to 7"):
        play("ml-poly", entry, compiled=False)
    assert play("ml-poly", entry | {"delay": 7}, compiled=False).status == "ok"


def test_a_column_of_models_is_not_taken_for_series_whatever_the_forecasts_are_called():
    def long(value):
        parts = (
            CLEAN[["date", "load"]].assign(model=m, **{value: CLEAN[m], "0.9": CLEAN[m] + 4})
            for m in ("gam", "arima")
        )
        return pd.concat(parts)

    for value in ("mean", "centre"):
        with pytest.raises(InputError, match=f"`model` to 'model', and `value` to '{value}'"):
            combined(long(value))
        assert combined(long(value), model="model", value=value) == combined(CLEAN)


def test_an_outcome_that_was_forecast_at_a_cutoff_is_not_known_at_it():
    early = CLEAN.assign(cutoff=CLEAN.date[np.arange(60) // 5 * 5].to_numpy())
    before = (pd.to_datetime(early.cutoff) - pd.Timedelta(days=1)).astype(str)
    assert combined(early) == combined(early.assign(cutoff=before))


def test_the_forecasts_are_those_that_could_have_been_made():
    whole, shorter = (combine(each, "load") for each in (CLEAN, CLEAN[:30]))
    assert whole.best == "best-so-far"
    assert whole.forecasts["combined"][:30].equals(shorter.forecasts["combined"])
    assert combine(CLEAN, "load", learners=["uniform", "ml-poly"]).best == "uniform"


def test_the_flags_are_those_that_the_message_names(bench):
    with_cell("gam", [58], -999).to_csv("t.csv", index=False)
    command = "combine", "t.csv", "--outcome", "load", "--learner", "uniform", "--no-report"
    with warnings.catch_warnings(action="default"):
        assert "set --gaps to -999" in bench(*command).stderr
        assert [bench(*command, "--gaps", each).returncode for each in (-999, "none")] == [0, 0]


@pytest.mark.parametrize(
    ("use", "text", "readings", "column"),
    [
        (
            "price-table",
            "a,b\n1.1,1\n1.1,1\n1.1,1",
            [("relatives", True, 1.05**3), ("relatives", False, 1)],
            "wealth",
        ),
        (
            "score-table",
            "s\n1\n2\n3\n-9",
            [("absolute", True, 1), ("absolute", False, 0.75)],
            "miss_rate",
        ),
        (
            "reward-table",
            "a,b\n1.5,0\n1.5,0",
            [("reward_range", [0, 2], 3), ("reward_range", "any", 3)],
            "reward",
        ),
        (
            "loss-table",
            "a,b\n1,2\n1,2\n1,2\n3,6",
            [("totals", True, 3), ("totals", False, 4)],
            "rounds",
        ),
        (
            "loss-table",
            "date,a,b\n2024-01-01,1,0\n2024-01-02,0,1\n,9,9",
            [("totals", True, 2), ("totals", False, 3)],
            "rounds",
        ),
        (
            "loss-table",
            "x,a\n1,0\n2,0\n3,1\n4,0\n5,1",
            [("index", "x", 1), ("columns", ["x", "a"], 2)],
            "dimension",
        ),
        (
            "score-table",
            "error\n" + "1\n2\n" * 6 + "9999",
            [("gaps", "none", 13)],
            "rounds",
        ),
        (
            "price-table",
            "a,b,sum\n20,30,50\n22,33,55\n30,20,50",
            [("index", "sum", 2), ("index", [], 3)],
            "dimension",
        ),
        (
            "loss-table",
            "date,a,b\n2024-01-01,1,0\n2024-01-02,0,1\n2024-01-03,0,1\nRMSE,0.6,",
            [("totals", True, 3)],
            "rounds",
        ),
        (
            "loss-table",
            "date,a\n2024-01-01,1\n2024-01-01,0",
            [("sort_by_date", False, 2)],
            "rounds",
        ),
    ],
)
def test_each_reading_has_its_key(use, text, readings, column, save):
    learner = {
        "price-table": "equal-weights",
        "score-table": {"use": "quantile-tracking", "eta": 0.001},
        "reward-table": {"use": "fixed-policy", "arm": 0},
    }.get(use, "uniform")
    entry = {"use": use, "path": save(text)}
    for key, value, expected in readings:
        with pytest.raises(InputError, match=f"`{key}"):
            play(learner, entry, compiled=False)
        assert play(learner, entry | {key: value}, compiled=False).row[column] == pytest.approx(
            expected
        )


def test_totals_never_costs_a_row_of_data(save):
    assert len(read_table(save("day,a,b\nx,1,2\ny,3,4\nTotal,4,6"), totals=True)) == 2


@pytest.mark.parametrize("last", ["Average", "Total recall", "Plan: B", "#3 mixed"])
def test_a_last_row_that_is_named_like_a_footer_may_be_an_action(last, save):
    path = save(f"name,left,right\nBold,1,0\nShy,0,1\n{last},0.25,0.25\n")
    with pytest.raises(InputError, match=r"row 4: .* may name a row like the others.*`totals"):
        read_table(path)
    assert read_table(path, totals=False).text("name") == ["Bold", "Shy", last]
    assert read_table(path, totals=True).text("name") == ["Bold", "Shy"]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,2,3\n4,6\n7,8,9\n1,1,2\n5,5,6\n",
        "a b c\n1 2 3\n4   6\n7   9\n1 1 2\n5 5 6\n3 1 2\n",
    ],
)
def test_a_row_that_may_have_lost_any_cell_is_refused(text, save):
    with pytest.raises(InputError, match=r"row 3: there are too few cells.*Write NA"):
        read_table(save(text))


@pytest.mark.parametrize(
    ("name", "words"),
    [("job", ["blue collar", "self employed", "on leave"]), ("day", ["mon", "tue", "sat"])],
)
def test_words_among_features_may_be_categories(name, words, save):
    rows = "".join(f"{n % 5},{word},{n % 2}\n" for n, word in enumerate(words * 5))
    entry = {"use": "labelled-table", "path": save(f"x,{name},y\n{rows}"), "label": "y"}
    with pytest.raises(InputError, match=r"`index`.*`categories`"):
        play("perceptron", entry, compiled=False)
    assert play("perceptron", entry | {"index": name}, compiled=False).dimension == 1
    assert play("perceptron", entry | {"categories": [name]}, compiled=False).dimension == 4


def test_an_expert_who_seldom_speaks_is_not_taken_for_remarks(save):
    path = save("a,b,y\n" + "rain,,dry\ndry,rain,rain\ndry,,dry\n" * 3)
    with pytest.raises(InputError, match="'b' may label the rows, or be data"):
        play("weighted-majority", {"use": "advice-table", "path": path, "outcome": "y"})
