"""The columns that every store has, and how they are read where a setting declares nothing.

A setting needs no `Quantity` for these. This is the only file outside the settings and their
toolkit that knows a quantity by name.
"""

from bench_core.contracts.quantity import Quantity

SUMMED_LOSS = "loss"
BRACKET = "comparator_uncertainty"
FLOOR = Quantity(
    "The least expected regret that any learner can have here; "
    "a mean over a few repeats may fall below it",
    in_trace=False,
    legend="floor: the least expected regret; a mean may fall below it",
)
"""The record of the curve that `Sequence.floor` gives."""
USUAL = {
    "loss": Quantity("", difference_of=("loss",)),
    "mistakes": Quantity("", trivial_limit=lambda trace: trace.rounds),
    "regret": Quantity(
        "",
        comparator="comparator_loss",
        difference_of=("loss", "comparator_loss"),
        bracketed_by=BRACKET,
    ),
    "gap": Quantity("", difference_of=("objective", "loss"), bracketed_by=BRACKET),
    "floor": FLOOR,
}
IN_EVERY_RUN = (
    "loss", "mistakes", "comparator_loss", "regret", "objective", "dual_objective", "gap",
)  # fmt: skip
IN_EVERY_CURVE = ("loss", "mistakes", "regret", "gap")
IN_EVERY_SUMMARY = ("loss", "mistakes", "regret", "shifting_regret", "gap", "test_error", "seconds")
"""Any suite may also rank by one of these."""
COMPARED = ("regret", "gap", "mistakes", "loss")
"""What `compare` falls back on, in this order, if the runs lack what their setting ranks by."""
TRACKED = ("mistakes", "loss", "regret", "objective")
"""What the dashboard follows of a learner whose setting is not installed at some commit."""
