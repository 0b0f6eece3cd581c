"""The batch setting."""

from typing import Any

from bench_core import Quantity, Setting, View
from bench_core.settings import classification
from bench_core.settings.batch.contracts import Solver
from bench_core.settings.labelled import samples
from bench_core.settings.labelled.contracts import LabelledSequence

_GAP: dict[str, Any] = {
    "shown_in": ("table", "figure"),
    "tends_to_zero": True,
    "difference_of": ("objective",),
    "lower_limit": 0,
}


def _share_wrong(examples: str) -> Quantity:
    meaning = f"The share of the {examples} that the answer gets wrong"
    return Quantity(meaning, in_trace=False, format=".1%")


SETTING = Setting(
    name="batch",
    about="A solver minimises its objective over all the examples, and the referee certifies it.",
    games=[(Solver, LabelledSequence, f"{__name__}.game:BatchGame")],
    quantities={
        "objective": Quantity(
            "The value of what the solver minimises",
            shown_in=("table", "dashboard"),
            difference_of=("objective",),
        ),
        "gap": Quantity(
            "The objective less a certified lower limit on its optimum",
            is_objective=True,
            bracketed_by="comparator_uncertainty",
            **_GAP,
        ),
        "duality_gap": Quantity(
            "For a `SoftMargin`: the objective less the dual objective", **_GAP
        ).shown("figure"),
        "support_vectors": Quantity(
            "The number of examples with a multiplier above 0", in_trace=False
        ),
        "mistakes": Quantity(
            "The number of training examples that the answer gets wrong",
            shown_in=("table", "dashboard"),
            in_trace=False,
        ),
        "error_on_positives": _share_wrong("training examples labelled +1"),
        "error_on_negatives": _share_wrong("training examples labelled -1"),
        "test_error": samples.TEST_ERROR,
        "test_error_on_positives": _share_wrong("held-out examples labelled +1"),
        "test_error_on_negatives": _share_wrong("held-out examples labelled -1"),
    },
    view=View(
        comparator="a certified optimum of the solver's own objective",
        rank_by=("test_error", "mistakes", "gap"),
        growth="gap",
        summary=[
            "The solvers end within {gap} of a certified optimum.",
            "Those with multipliers rest on {support_vectors} support vectors.",
        ],
        answers=[
            "In training, {learner} gets {error_on_positives} of the positive examples wrong, and "
            "{error_on_negatives} of the negative."
        ],
        charts=[samples.BOUNDARIES],
        players="solvers",
        dimension_symbol="d",
        rounds_count="example",
        curves_count="iteration",
    ),
    trace={
        "rounds": "The iterations. Some are kept and judged; the others repeat the next one kept",
        "absolute_loss": "Its size, which sets the tolerance for rounding",
        "uncertainty": "How much larger `gap` may truly be",
        "radius": samples.of_sequence("The largest norm of an example"),
        "examples": samples.of_sequence("The size of the training set"),
        "dual_objective": "For a `SoftMargin`: the dual's value",
        "multiplier_sum": "For a `SoftMargin`: the sum of the dual multipliers",
        "weight_sum": "For a `SoftMargin`: the sum of the examples' weights",
        "start_distance": samples.of_sequence(
            "For an `Objective`: the distance from the origin to the optimum, rounded up"
        ),
        "smoothness": samples.of_sequence(
            "For an `Objective`: the Lipschitz constant of its gradient, or None"
        ),
    },
    search=classification.SETTING.search,
    workloads=classification.workloads,
    check_size=samples.require_room_for_all,
    starter="gradient-descent",
)
