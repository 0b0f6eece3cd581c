"""The verdicts on a claim, in one order."""

from enum import StrEnum


class Verdict(StrEnum):
    """What was found of a claim, or how a run ended without an answer. The most urgent is first.

    Each is equal to its name in the results, and prints as that.

    >>> min(Verdict.HOLDS, Verdict("undecided"), key=Verdict.place)
    'undecided'
    """

    VIOLATED = "violated"
    FAILED = "failed"
    TIMEOUT = "timeout"
    DOUBTFUL = "doubtful"
    UNDECIDED = "undecided"
    NOT_REFUTED = "not-refuted"
    NOT_APPLICABLE = "not-applicable"
    HOLDS = "holds"
    NO_BOUND = "no-bound"
    SKIPPED = "skipped"

    def place(self) -> int:
        """Its place in the order, from 0."""
        return _PLACES[self]

    @property
    def is_fault(self) -> bool:
        """The claim is broken, or the learner did not finish."""
        return self.place() <= Verdict.TIMEOUT.place()

    def __repr__(self) -> str:
        return repr(self.value)


_PLACES = {verdict: place for place, verdict in enumerate(Verdict)}
