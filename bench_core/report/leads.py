"""The words for what a duel concludes."""

from collections.abc import Collection

from bench_core.standings.duels import Conclusion

RARE_BAD_GAME = "A rare bad game may still make it worse on average."
APPROXIMATE = (
    "± is an approximate 95% interval of the mean, which misses any game too rare for the repeats."
)


def how_ahead(found: Collection[Conclusion]) -> str:
    """How a learner is ahead of some others, as the end of "It is better ..."."""
    kinds = set(found) - {Conclusion.EXACT}
    if not kinds:
        return "exactly, with nothing left to chance"
    if kinds == {Conclusion.ON_AVERAGE}:
        return "on average"
    return "in most games" if kinds == {Conclusion.USUALLY} else "in most games or on average"
