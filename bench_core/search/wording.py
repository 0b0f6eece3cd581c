"""The sentences that say what a search found."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from bench_core.contracts.claims import BOUND, title_of
from bench_core.referee.outcome import Outcome
from bench_core.referee.repeats import DOUBT, MISSING_LIMITS
from bench_core.referee.verdicts import Verdict
from bench_core.search.breakdowns import Breakdown
from bench_core.search.confirming import FALSE_ALARMS
from bench_core.search.growth import Ladder, table_of
from bench_core.search.parameter_values import Variation
from bench_core.search.trials import is_misread
from bench_core.text import counted, label, listed, number, words

if TYPE_CHECKING:
    from bench_core.search.result import WorstCase

CLEARLY = 1.05
"""A ratio late in a long game that no small additive term explains."""
_REACHED = {
    "horizon": "{} rounds",
    "size": "a size of {}",
    "scale": "a scale of {}",
    "small scale": "a scale of {}",
    "delay": "a delay of {}",
}
_UNDERFLOW = (
    ". One of its weights underflowed in this game, so the fault may lie in the arithmetic and not "
    "in the theorem: keep the weights as logarithms"
)


def finding(found: "WorstCase") -> str:
    """The result in a sentence that follows the learner's name."""
    said = _finding(found)
    if found.lacks_adversary:
        said += ". Only fixed sequences were tried, as this setting has no adaptive adversary"
    if found.better_setting == found.setting:
        said += f". The claim was tested with --setting {found.setting}"
    return said


def _finding(found: "WorstCase") -> str:
    limit = title_of(found.claim)
    if found.is_fault:
        hint = _UNDERFLOW if found.has_underflow else ""
        what = f"violates {limit}" if found.outcome.status == "ok" else "fails"
        return f"{what} with {found.where}: {found.outcome.reason}{_late_finding(found)}{hint}"
    if found.rival:
        return _beside(found, name_of(found.rival))
    if is_misread(found.outcome):
        return f"leaves {limit} undecided: {found.outcome.reason}"
    if found.ratio is None and found.verdict is Verdict.NOT_REFUTED:
        return f"keeps to {limit}, whose limit is 0, so there is no ratio. No violation was found"
    if found.ratio is None:
        return _without_bound(found)
    if found.is_rate:
        return _on_rate(found)
    said = f"reaches {found.ratio:.4f} of {limit} in round {found.ratio_round:,}"
    said += f", with {found.where}"
    if (allowed := found.outcome.failure_probability) and found.share_above is not None:
        said += (
            f". That is its {1 - allowed:g} quantile: {found.share_above:.1%} of "
            f"{found.suite_keys['repeats']:,} repeats exceed the bound, where {allowed:.1%} may"
        )
    if broken := next((each for each in found.breakdowns if each.broke_claim), None):
        return f"{said}. {_on_breakdown(broken)}"
    if found.lock_in:
        return f"{said}. But {found.lock_in}"
    if found.is_undecided:
        return f"{said}, but {_why_undecided(found)}"
    if found.long_ratio is not None and found.long_ratio < found.ratio - 5e-5:
        said += f"; from round 100 on, {found.long_ratio:.4f}"
    return f"{said}. No violation was found"


def _why_undecided(found: "WorstCase") -> str:
    notes = found.outcome.rulings[0].columns
    if why := notes.get(DOUBT) or notes.get(MISSING_LIMITS, {}).get("least"):
        return f"no number of repeats can rule out chance, since {why}"
    return f"{found.suite_keys['repeats']:,} repeats do not rule out chance"


def _late_finding(found: "WorstCase") -> str:
    if found.late_ratio is None:
        return ""
    said = f". Late in a game of {found.late_horizon:,} rounds it reaches {found.late_ratio:.3f}"
    if found.late_ratio > CLEARLY:
        return f"{said} of the bound, so more than a small additive term is wrong"
    if found.late_ratio > 1:
        return f"{said} of the bound, which leaves open whether its constant is wrong too"
    said += " of the bound. That is the most that a short search found"
    return f"{said}, so the leading constant was not shown to be wrong"


def _on_rate(found: "WorstCase") -> str:
    name = f"`{found.claim}`"
    if ladder := found.doubtful_ladder:
        return f"has a doubtful rate, {name}: {ladder}. The last of these games has {found.where}"
    needed = f"It needs a constant of at least {number(found.ratio, 3)}, with {found.where}"
    if found.verdict is Verdict.NOT_REFUTED:
        tops = {each.along: number(each.sizes[-1], 3) for each in found.ladders}
        reached = [_REACHED[along].format(top) for along, top in tops.items()]
        return (
            f"has a rate that was not refuted, {name}: no family of games keeps raising its "
            f"constant, on ladders that reach {listed(reached, 6)}. {needed}"
        )
    still_open = (each for each in found.ladders if each.verdict is Verdict.UNDECIDED)
    trends = "; ".join(map(str, still_open)) or "the search cannot vary what it grows with"
    return f"has a rate that is undecided, {name}: {trends}. {needed}"


def _on_breakdown(breakdown: Breakdown) -> str:
    values = listed([f"{name} = {shown(value)}" for name, value in breakdown.values.items()])
    what = "a game breaks the claim" if breakdown.broke_claim else "it fails"
    return (
        f"At {values} {what} ({breakdown.reason}), but only after a number has left the range of "
        "a float, so that is put down to floating point and not to the theorem"
    )


def _on_parameters(variation: Variation) -> Iterator[str]:
    varied = [
        f"{name} ({_span(variation.defaults[name], values)})"
        for name, values in variation.values.items()
    ]
    if varied:
        yield f"The search varies {listed(varied, len(varied))}. `--set NAME=VALUE` holds one."
    if given := list(variation.given):
        yield f"It holds {listed(given, len(given))} as given."
    if unshared := list(variation.unshared):
        yield f"It holds {listed(unshared, len(unshared))}, which the theorem does not take."
    if undeclared := list(variation.undeclared):
        yield (
            f"It holds {listed(undeclared, len(undeclared))}, for want of a range. To have a "
            "number varied, annotate it as `Positive`, `Fraction` or "
            "`Annotated[float, Gt(0), Le(2)]`, or give any parameter `Candidates`."
        )


def _span(default: Any, others: Sequence[Any]) -> str:
    values = [each for each in (default, *others) if each is not None]
    if all(type(each) in (int, float) for each in values):
        return f"{shown(min(values))} to {shown(max(values))}"
    return ", ".join(map(shown, values))


def shown(value: Any) -> str:
    """The value of a parameter or a condition."""
    return f"{value:g}" if isinstance(value, float) else str(value)


def _rungs(ladder: Ladder) -> list[str]:
    return ["", table_of([ladder]).to_string(index=False, float_format=number), ""]


def _beside(found: "WorstCase", rival: str) -> str:
    assert found.excess is not None
    amount = f"{number(abs(found.excess))} in {words(found.ranked_by or '')}"
    if repeats := found.suite_keys.get("repeats"):
        amount += f", on average over {repeats:,} repeats"
    if found.excess > 0:
        return f"is worse than {rival} by {amount}, with {found.where}"
    return f"was never worse than {rival}. Its least lead is {amount}, with {found.where}"


def _without_bound(found: "WorstCase") -> str:
    outcome, why = found.outcome, "states no bound"
    if outcome.verdict != Verdict.NO_BOUND:
        which = title_of(found.claim, "a theorem", "a claim, `{}`,")
        why = f"has {which} that never applied ({outcome.reason})"
    if outcome.verdict == Verdict.NO_BOUND and outcome.measured is not None:
        why += f"; its {words(outcome.bounded_quantity)} reaches {outcome.measured:.6g}"
    elif found.ranked_by and found.claim in (None, BOUND):
        why += f"; its {words(found.ranked_by)} reaches {outcome.row[found.ranked_by]:.6g}"
    if setting := found.better_setting:
        why += f". It does apply in the {setting} setting, so give --setting {setting}"
    return why


def in_full(found: "WorstCase") -> str:
    others = [each for each in found.claims if each.claim != found.claim]
    lines = [f"{found.learner} {finding(found)}.", *(f"It {finding(each)}." for each in others)]
    lines += _rungs(found.doubtful_ladder) if found.doubtful_ladder else []
    if failed := next((each for each in found.breakdowns if not each.broke_claim), None):
        lines += [f"{_on_breakdown(failed)}."]
    if found.variation and (said := " ".join(_on_parameters(found.variation))):
        lines += [said]
    games = counted(found.tried, "game")
    if found.is_fault:
        if found.outcome.status == "timeout":
            lines += ["If it is only slow, give a longer --timeout."]
        if found.verdict == Verdict.VIOLATED and "repeats" in found.suite_keys:
            lines += [
                "The sequence is fixed beforehand, and the repeats have fresh seeds. A search "
                f"refutes a true bound with a chance of at most {FALSE_ALARMS:.0%}."
            ]
        return "\n".join(lines)
    if found.grid:
        values = ", ".join(f"{value:g}" for value in found.grid)
        values = f"{{{values}}}{' at the default parameters' if found.parameters else ''}"
        lines += [f"Exhaustive search of that size, over {values}: {games} played."]
    else:
        lines += [f"Local search: {games} played."]
    if found.verdict == Verdict.DOUBTFUL:
        lines += ["No finite game refutes a rate: the constant could still level off."]
    elif not found.rival:
        lines += [
            "Finding nothing is not a proof: other sequences, sizes or parameters may be worse."
        ]
    return "\n".join(lines)


def name_of(outcome: Outcome) -> str:
    return label(outcome.learner, outcome.learner_params)
