"""The columns that stored results always have, and leave empty where a setting lacks them."""

IN_EVERY_RUN = (
    "loss", "mistakes", "comparator_loss", "regret", "objective", "dual_objective", "gap",
)  # fmt: skip
IN_EVERY_CURVE = ("loss", "mistakes", "regret", "gap")
IN_EVERY_SUMMARY = ("loss", "mistakes", "regret", "shifting_regret", "gap", "test_error", "seconds")
"""Any suite may also rank by one of these."""
BRACKET = "comparator_uncertainty"
SUMMED_LOSS = "loss"
