"""The regression setting."""

from bench_core import Quantity, Setting, View
from bench_core.settings.labelled import samples
from bench_core.settings.regression.contracts import RecordedTargets, RegressionSequence, Regressor
from bench_core.settings.regression.search import SEARCH

SETTING = Setting(
    name="regression",
    about="The learner sees an example, predicts a number, and pays the square of its error.",
    games=[(Regressor, RegressionSequence, f"{__name__}.game:RegressionGame")],
    quantities={
        "loss": Quantity(
            "The learner's square loss so far",
            is_objective=True,
            shown_in=("table", "dashboard"),
            lower_limit=0,
        ),
        "regret": samples.REGRET.shown("table", "figure", "dashboard"),
    },
    view=View(
        comparator="penalised least squares in hindsight",
        growth="regret",
        players="regressors",
        dimension_symbol="d",
    ),
    trace={
        "absolute_loss": "The same as `loss`",
        "comparator_loss": samples.of_sequence(
            "The least square loss plus the learner's `penalty` times ‖u‖²"
        ),
        "comparator": samples.of_sequence("That u, for the whole game"),
        "log_determinant": samples.of_sequence("ln det(I + Σ x xᵀ / `penalty`)"),
        "largest_target": samples.of_sequence("The largest size of a target"),
        "plays": "The learner's prediction in each round",
        "paid": "Its square error in each round",
        "features": samples.of_sequence("Each round's example"),
        "targets": samples.of_sequence("Each round's target"),
    },
    search=SEARCH,
    workloads=lambda: [RecordedTargets(*samples.noisy_scores(10_000))],
    starter="vovk-azoury-warmuth",
)
