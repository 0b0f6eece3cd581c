"""The repeats of one learner on one sequence, taken together."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bench_core.contracts.claims import BOUND
from bench_core.contracts.setting import View
from bench_core.referee.outcome import CLAIM_COLUMNS, PAIR
from bench_core.referee.ratios import ratios, tolerance_of
from bench_core.referee.statistics import half_width, is_wide
from bench_core.referee.verdicts import Verdict
from bench_core.standings.curves import Curve, Curves
from bench_core.standings.duels import Costs
from bench_core.store.frames import records
from bench_core.store.results import StoredResults
from bench_core.text import label, printable

_OF_A_CLAIM = ("measured", "bound", "bound_tolerance", "ratio")
_OTHER_CURVES = "its curves are another claim's"


@dataclass(frozen=True, eq=False)
class Pair:
    """One learner on one sequence, with a row of results for each repeat."""

    learner: str
    sequence: str
    """Both are labels, with their parameters. The horizon is there if the suite sweeps it."""
    rows: list[dict[str, Any]]
    curves: Curves
    view: View
    claims: Mapping[str, "Pair"] = field(default_factory=dict)
    """If it has others than `bound`: the same repeats, with each claim's columns as their own."""

    @cached_property
    def finished(self) -> list[dict[str, Any]]:
        return [row for row in self.rows if row["status"] == "ok"]

    def first(self, column: str) -> Any:
        """The first value of a column that some repeat has."""
        return next((row[column] for row in self.rows if row.get(column) is not None), None)

    def values(self, column: str) -> np.ndarray:
        """One for each finished repeat, NaN where it is missing."""
        return np.array([row.get(column) for row in self.finished], dtype=float)

    def has(self, column: str) -> bool:
        return bool(self.finished) and all(row.get(column) is not None for row in self.finished)

    def mean(self, column: str) -> float:
        if not self.has(column):
            return np.nan
        if (declared := self.view.quantities.get(column)) and declared.is_geometric:
            with np.errstate(divide="ignore"):
                return float(np.exp(np.log(self.values(column)).mean()))
        return float(self.values(column).mean())

    def interval(self, column: str) -> float:
        """Half the width of the mean's approximate 95% interval."""
        if ends := self.own_interval(column):
            return (ends[1] - ends[0]) / 2
        return float(half_width(self.values(column))) if self.has(column) else np.nan

    def own_interval(self, column: str) -> list[float]:
        """The ends of an estimate's interval, if the game gives them; the mean over repeats."""
        names = self.view.quantity(column).interval
        return [self.mean(name) for name in names] if all(map(self.has, names)) else []

    def caveat(self, column: str) -> str | None:
        """Why an estimate's interval may miss the learner's mean, if the game says that it may."""
        return self.first(name) if (name := self.view.quantity(column).caveat) else None

    def curve(self, column: str) -> Curve | None:
        rows = [r for r in self.finished if column not in _OF_A_CLAIM or not r.get(_OTHER_CURVES)]
        return self.curves.of([row["run_id"] for row in rows], column)

    def curve_names(self) -> list[str]:
        return [name for name in self.curves.names if self.curve(name)]

    @cached_property
    def by_verdict(self) -> dict[Verdict, list[dict[str, Any]]]:
        """The rows, the most urgent verdict first. One that did not finish has its status."""
        rows = defaultdict(list)
        for row in self.rows:
            rows[Verdict(row["verdict"] if row["status"] == "ok" else row["status"])].append(row)
        return {verdict: rows[verdict] for verdict in sorted(rows, key=Verdict.place)}

    @property
    def verdict(self) -> Verdict:
        return next(iter(self.by_verdict))

    @property
    def by_claim(self) -> Mapping[str, "Pair"]:
        """Its `claims`, or else itself as the one claim `bound`."""
        return self.claims or {BOUND: self}

    @property
    def broken_claims(self) -> set[str]:
        return {name for name, pair in self.by_claim.items() if pair.verdict is Verdict.VIOLATED}

    @property
    def failures(self) -> set[Verdict]:
        """How it lost any repeats: they failed, or ran out of time."""
        return self.by_verdict.keys() & {Verdict.FAILED, Verdict.TIMEOUT}

    @cached_property
    def _peak(self) -> tuple[float, int | None]:
        if self.first("in_expectation") and (bound := self.curve("bound")):
            means = {
                name: np.interp(bound.rounds, curve.rounds, curve.mean)
                for name in ("measured", "bound_tolerance")
                if (curve := self.curve(name))
            }
            found = ratios(means["measured"], bound.mean, tolerance_of(means))
            rounds = bound.rounds.astype(int).tolist()
        elif self.first("in_expectation") and self.has("bound") and self.first(_OTHER_CURVES):
            last = {name: np.array([self.mean(name)]) for name in ("measured", "bound")}
            found, rounds = (
                ratios(last["measured"], last["bound"], tolerance_of(last)),
                [self.first("rounds")],
            )
        else:
            found = self.values("bound_ratio")
            rounds = [row.get("bound_ratio_round") for row in self.finished]
        if np.isnan(found).all():
            return np.nan, None
        return float(np.nanmax(found)), rounds[np.nanargmax(found)]

    @property
    def bound_ratio(self) -> float:
        """The largest of any repeat; for a bound in expectation, the largest of their mean."""
        return self._peak[0]

    @property
    def bound_ratio_round(self) -> int | None:
        return self._peak[1]

    @property
    def bound_is_trivial(self) -> bool:
        return any(row.get("bound_is_trivial") for row in self.finished)

    @cached_property
    def is_deterministic(self) -> bool:
        """Whether nothing was left to chance. A game that draws nothing is that of every seed."""
        return any(row.get("is_deterministic") for row in self.finished)

    def limits(self, column: str) -> tuple[float, float]:
        """The least and the most that a column was known beforehand to be, in any repeat."""
        ends = self.values(f"least_{column}"), self.values(f"most_{column}")
        least, most = (
            each[0] if np.allclose(each, each[0], rtol=1e-9, atol=0) else unknown
            for each, unknown in zip(ends, (-np.inf, np.inf), strict=True)
        )
        return least, most

    def is_exact_in(self, column: str) -> bool:
        """Whether a column is the same in every repeat, by construction."""
        is_noisy = column == "seconds" or self.view.quantity(column).interval
        return self.is_deterministic and not is_noisy and np.ptp(self.values(column)) == 0

    def costs(self, column: str) -> Costs:
        """A column's values and limits, with the sign that makes less better."""
        values = self.values(column)
        least, most = (values[0],) * 2 if self.is_exact_in(column) else self.limits(column)
        if self.view.quantity(column).higher_is_better:
            return Costs(-values, -most, -least)
        return Costs(values, least, most)

    def totals(self, column: str) -> list[float]:
        """The sizes of the totals that a column is a difference of."""
        names = self.view.quantity(column).difference_of
        return [abs(self.mean(name)) for name in names if self.has(name)]

    def rounding(self, column: str) -> float:
        """The size below which a column's values are only the rounding of those totals."""
        return 1e-12 * max(self.totals(column), default=0.0)

    def bracket(self, column: str) -> tuple[float, float] | None:
        """The range that a mean truly lies in, if a search left it too wide to ignore."""
        quantity, value = self.view.quantity(column), self.mean(column)
        width = self.mean(quantity.bracketed_by) if quantity.bracketed_by else None
        if not (width and is_wide(width, value, next(iter(self.totals(column)), None))):
            return None
        return (value - width, value) if quantity.may_be_lower else (value, value + width)


def pairs_of(results: StoredResults) -> list[Pair]:
    """In the suite's order."""
    groups: dict[tuple[Any, ...], list[dict[str, Any]]] = defaultdict(list)
    horizons = defaultdict(set)
    for row in records(results.runs):
        groups[tuple(row[key] for key in PAIR)].append(row)
        horizons[row["sequence"], row["sequence_params"]].add(row["horizon"])
    curves, pairs, claims = Curves(results.curves), [], defaultdict(list)
    views = {name: View.from_stored(each) for name, each in results.manifest["views"].items()}
    if (results.claims["claim"] != BOUND).any():
        for claim in records(results.claims):
            claims[claim["run_id"]].append(claim)
    for (learner, learner_params, sequence, sequence_params, horizon), rows in groups.items():
        title = printable(rows[0].get("sequence_label") or label(sequence, sequence_params))
        name = printable(rows[0].get("learner_label") or label(learner, learner_params))
        if horizon and len(horizons[sequence, sequence_params]) > 1:
            title += f", horizon {horizon:,}"
        view = next((views[r["setting"]].for_columns(r) for r in rows if r["setting"]), View())
        pairs.append(_with_claims(Pair(name, title, rows, curves, view), claims))
    return pairs


def _with_claims(pair: Pair, claims: Mapping[str, list[dict[str, Any]]]) -> Pair:
    """Repeats may each describe another claim, so the pair keeps to that of its most urgent."""
    by_name = defaultdict(list)
    for row in pair.rows:
        for claim in claims.get(row["run_id"], ()):
            own = row | claim
            own["bounded_quantity"] = claim["quantity"]
            own[_OTHER_CURVES] = claim["claim"] != row["claim"]
            by_name[claim["claim"]].append(own)
    if by_name.keys() <= {BOUND}:
        return pair
    shown = min(pair.finished, key=lambda row: Verdict(row["verdict"]).place())["claim"]
    stating = {row["run_id"]: row for row in by_name[shown]}
    unstated = dict.fromkeys(
        [*CLAIM_COLUMNS.keys() - {"run_id", "verdict", "reason"}, "bounded_quantity"]
    )
    rows = [
        (stating.get(row["run_id"]) or row | unstated | {_OTHER_CURVES: True})
        | {key: row[key] for key in ("verdict", "reason", "first_violation")}
        for row in pair.rows
    ]
    each = {name: replace(pair, rows=own) for name, own in by_name.items() if own}
    return replace(pair, rows=rows, claims=each)
