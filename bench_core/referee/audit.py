"""One claim against one run's measurements."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from bench_core.compiler.recorder import Recorder
from bench_core.contracts.claims import BOUND, Claim
from bench_core.contracts.learners import Learner
from bench_core.contracts.quantity import Quantity
from bench_core.contracts.trace import Trace
from bench_core.errors import FoulPlay, NotApplicable, warn
from bench_core.game.base import Block, Columns, Game
from bench_core.referee.formulas import Formula
from bench_core.referee.hypotheses import Hypotheses, stating
from bench_core.referee.lower_limits import LowerLimits, value_of
from bench_core.referee.measuring import Measurer, records_of
from bench_core.referee.ratios import ROUNDING, rate_reason, scan

_READS_STATE = (
    "`{}` reads attributes that playing changes, and is judged on their starting values. "
    "Read running quantities from the trace, or list the attributes in @claim(reads=[...])"
)
_NEARLY = 0.99
"""A bound that is this share of the trivial one, or more, counts as trivial."""


class Audit:
    """Checks a claim against each block of a game, and then gives its verdict."""

    def __init__(
        self,
        game: Game,
        twin: Any,
        claim: Claim,
        hypotheses: Hypotheses,
        recorder: Recorder | None,
        is_whole: bool,
    ) -> None:
        """`twin` states the claim. `is_whole` says that the game comes as one block."""
        self._game, self._twin, self.claim, self._is_whole = game, twin, claim, is_whole
        self._hypotheses, self._recorder = hypotheses, recorder
        self._bound = Formula(getattr(twin, claim.name, _no_limit), is_whole)
        self._restated: Callable[[Block], Block] | None = None
        self._has_begun = False
        self._measurer: Measurer | None = None
        self._label: str | None = None
        self._lower_limits: LowerLimits | None = None
        self._failed_hypothesis: str | None = None
        self._first_violation: tuple[int, float, float] | None = None
        self._first_undecided: int | None = None
        self._ratio, self._ratio_round = -np.inf, 0
        self._checked_rounds = 0
        self._limit, self._reads_state = np.array(np.inf), False
        self._last = {"measured": np.nan, "bound": np.nan}
        self._is_trivial, self._quantity = False, ""

    def observe(self, block: Block) -> Columns:
        """Check a block. Returns the judged rounds, and curves such as `bound` at them."""
        failure = self._hypotheses.failure
        if self._hypotheses.known_failure and self.claim.name != BOUND:
            self.last_trace = block.trace
            return self._skipped(failure)
        if not self._has_begun:
            self._has_begun = True
            try:
                with stating(self._game, self.claim):
                    self._restated = self._game.for_claim(self._final_bound)
            except NotApplicable as error:
                failure = failure or str(error)
        block = self._restated(block) if self._restated else block
        trace = self.last_trace = self._completed(block.trace)
        limit: Any = np.inf
        try:
            if not self._failed_hypothesis:
                limit = self._bound(trace)
        except NotApplicable as error:
            failure = failure or str(error)
        except AttributeError:
            if not failure:  # a game outside the theorem may lack what the bound reads
                raise
        if limit is None and self._measurer is None:
            return {}
        self._failed_hypothesis = self._failed_hypothesis or failure
        self._limit = np.asarray(np.inf if limit is None or self._failed_hypothesis else limit)
        with stating(self._game, self.claim):
            name = self._game.quantity(is_per_expert=self._limit.ndim == 2)
        if self._measurer is None or self._measurer.name != name:
            self._measurer = Measurer(self._game, self._twin, name, trace, self._is_whole)
            self._label = "_".join(filter(None, [self._game.quantity_label, name]))
        if self._failed_hypothesis and name not in trace:
            return {}
        return self._compare(trace, self._measurer, block.judged)

    def _completed(self, trace: Trace) -> Trace:
        """The trace with what is this claim's own."""
        own: dict[str, Any] = {}
        if self._hypotheses.own_range:
            own["promised_range"] = self._hypotheses.own_range.promised
        if self.claim.reads and self._recorder and not self._hypotheses.known_failure:
            own["state"] = self._recorder.state(self.claim.reads, trace.rounds)
        return trace.extended_by(own) if own else trace

    def _skipped(self, failure: str | None) -> Columns:
        """A further claim that cannot apply costs nothing, and is not even measured."""
        self._failed_hypothesis, self._label = failure, self.claim.quantity
        return {}

    def _final_bound(self, trace: Trace) -> tuple[float, set[str]]:
        """The bound's last value, or infinity if it has none, and the names that it read."""
        bound = Formula(getattr(self._game.new_twin(), self.claim.name, _no_limit), is_whole=True)
        with suppress(Exception), np.errstate(all="ignore"):
            limit: Any = bound(trace)
            if (last := float(np.ravel(limit)[-1])) >= 0:
                return last, bound.names_read
        return np.inf, bound.names_read

    def compare_with_player(self, player: Learner) -> None:
        """Warn if the bound reads what `update` has stored, as an author may expect it to."""
        if not self.applies:
            return
        with suppress(Exception):
            limit = np.asarray(getattr(player, self.claim.name)(self.last_trace), float)
            self._reads_state = not np.allclose(
                limit, self._limit, rtol=1e-9, atol=0, equal_nan=True
            )
        if self._reads_state:
            warn(f"{type(player).__name__}: {_READS_STATE.format(self.claim.name)}")

    def _compare(self, trace: Trace, measurer: Measurer, judged: np.ndarray | None) -> Columns:
        name, (values, widths, scale) = measurer.name, measurer.measure(trace)
        is_shared = self._limit.ndim == 1 and name != self.claim.quantity
        limit = _shaped_like(self._limit[:, None] if is_shared else self._limit, values, name)
        rows: Any = slice(None) if judged is None else judged
        if judged is not None and self._game.knows_every_round and self.claim.name != BOUND:
            is_known = ~np.isnan(values + limit).reshape(len(values), -1).any(axis=1)
            rows = np.union1d(judged, np.flatnonzero(is_known))
        rounds, values, limit, scale = trace.rounds[rows], values[rows], limit[rows], scale[rows]
        if not len(rounds):
            return {}
        found = scan(
            values, limit, scale, np.zeros(len(rounds)) if widths is None else widths[rows]
        )
        measured, bound = found.measured, found.bound
        if (place := found.first_invalid) >= 0:
            what = self.claim.name if np.isnan(limit[place]).any() else name
            raise FoulPlay(f"round {rounds[place]:.0f}: the {what} is not a number")
        if (place := found.first_violated) >= 0 and self._first_violation is None:
            self._first_violation = int(rounds[place]), measured[place], bound[place]
        if found.first_undecided >= 0 and self._first_undecided is None:
            self._first_undecided = int(rounds[found.first_undecided])
        if found.largest_ratio > self._ratio:
            self._ratio, self._ratio_round = found.largest_ratio, int(rounds[found.peak])
        self._checked_rounds += found.checked_rounds
        self._last = {"measured": measured[-1], "bound": bound[-1]}
        if found.checked_rounds and not self.claim.up_to_constant:
            last = -1 if bound[-1] < np.inf else np.flatnonzero(bound < np.inf)[-1]
            trivial = self._trivial_limit(trace, name, measurer.quantity, rounds[last])
            self._is_trivial = bound[last] >= _NEARLY * trivial
        curves = {"round": rounds, "measured": measured, "bound": bound, "scale of rounding": scale}
        if self._needs_repeats:
            self._quantity = name
            declared = measurer.quantity.trivial_limit
            most = np.inf if declared is None else value_of(declared, trace)
            curves["declared limit"] = np.broadcast_to(most, trace.rounds.shape)[rows]
        if widths is not None:
            curves["uncertainty"] = widths[rows]
        if self.claim.in_expectation:
            told = self.claim.lower_limit
            if told is None and self.claim.quantity == self._twin.bounded_quantity:
                told = self._twin.least_measured
            self._lower_limits = self._lower_limits or LowerLimits(
                self._game, records_of(self._game), measurer.quantity, told
            )
            lowest = values.min(axis=1) if values.ndim == 2 else values
            curves |= self._lower_limits.measure(trace, lowest, rows)
            if values.ndim == 2 and not self._failed_hypothesis:
                curves |= {"each_measured": values, "each_bound": limit}
        return curves

    def _trivial_limit(self, trace: Trace, name: str, quantity: Quantity, at: float) -> float:
        limit = self._game.trivial_bound(name, at)
        if quantity.trivial_limit is None:
            return limit
        declared = np.broadcast_to(value_of(quantity.trivial_limit, trace), trace.rounds.shape)
        return min(limit, declared[np.searchsorted(trace.rounds, at)])

    def finish(self, curve: Columns) -> None:
        """Complete the curves that `observe` gave, once they are cut down to the checkpoints."""
        if "measured" not in curve:
            return
        measured, scale = curve["measured"], curve.pop("scale of rounding")
        curve["bound_tolerance"] = ROUNDING * np.maximum(scale, np.abs(measured))
        if self._needs_repeats:
            self._keep_trivial_limit(curve, curve.pop("declared limit"))
        if self.claim.failure_probability:
            curve["exceeded"] = (measured > curve["bound"] + curve["bound_tolerance"]).astype(float)
        if self._lower_limits:
            curve["least"] = self._lower_limits.best(curve, self._bound.names_read)
        if not self.applies:
            for name in ("bound", "each_bound", "each_measured"):
                curve.pop(name, None)

    def _keep_trivial_limit(self, curve: Columns, declared: np.ndarray) -> None:
        """Where no learner could exceed the bound, a verdict needs no more repeats."""
        if self._is_trivial:
            limits = [self._game.trivial_bound(self._quantity, each) for each in curve["round"]]
            curve["trivial_limit"] = np.fmax(np.minimum(limits, declared), curve["measured"])

    @property
    def _needs_repeats(self) -> bool:
        return bool(self.claim.in_expectation or self.claim.failure_probability)

    @property
    def applies(self) -> bool:
        return self._checked_rounds > 0 and not self._failed_hypothesis

    def columns(self) -> dict[str, Any]:
        """The claim's part of a run's row. It is empty if the learner makes no such claim here."""
        if not (label := self._label):
            return {}
        columns: dict[str, Any] = {"claim": self.claim.name, "bounded_quantity": label}
        columns["measured"] = self._last["measured"]
        if self.claim.reads:
            columns["rests_on"] = ", ".join(self.claim.reads)
        if self.claim.up_to_constant:
            columns["up_to_constant"] = True
        if not self.applies:
            reason = self._failed_hypothesis or "the bound is infinite at every round"
            return columns | {"verdict": "not-applicable", "reason": reason}
        columns |= {
            "bound": self._last["bound"],
            "bound_ratio": self._ratio,
            "bound_ratio_round": self._ratio_round or None,
            "bound_is_trivial": self._is_trivial,
            "checked_rounds": self._checked_rounds,
            "in_expectation": self.claim.in_expectation,
            "failure_probability": self.claim.failure_probability,
        }
        return columns | self._verdict(label.replace("_", " "))

    def _verdict(self, label: str) -> dict[str, Any]:
        if self.claim.up_to_constant:
            return {"verdict": "undecided", "reason": rate_reason(self._ratio)}
        if self.claim.in_expectation:
            return {"verdict": "undecided", "reason": "a bound in expectation needs many repeats"}
        if self.claim.failure_probability:
            return {
                "verdict": "undecided",
                "reason": "a bound that holds with high probability needs many repeats",
                "exceeded_at": self._first_violation[0] if self._first_violation else None,
                "all_rounds_at_once": bool(self.claim.all_rounds_at_once),
            }
        if self._first_violation:
            first, measured, bound = self._first_violation
            reason = f"round {first}: {label} {measured:.10g} exceeds the bound {bound:.10g}"
            if self.claim.name != BOUND:
                reason += f" of the claim `{self.claim.name}`"
            if self._reads_state:
                reason += f"; but {_READS_STATE.format(self.claim.name)}"
            if doubt := self._game.untested_hypothesis:
                return {"verdict": "undecided", "reason": f"{reason}; but {doubt}"}
            return {"verdict": "violated", "first_violation": first, "reason": reason}
        if self._first_undecided:
            reason = f"round {self._first_undecided}: the optimum's bracket straddles the bound"
            return {"verdict": "undecided", "reason": reason}
        return {"verdict": "holds"}


def _no_limit(trace: Trace) -> float:
    """Stands in for a bound, where a quantity is only to be measured."""
    return np.inf


def _shaped_like(limit: np.ndarray, values: np.ndarray, quantity: str) -> np.ndarray:
    if limit.ndim == 1 and values.ndim == 2:
        raise FoulPlay(
            f"a bound on {quantity} needs two axes, rounds and experts. "
            "Write limit[None, :] for one per expert, or limit[:, None] for one per round"
        )
    try:
        return np.broadcast_to(limit, values.shape)
    except ValueError:
        message = f"bound returned shape {limit.shape}, but {quantity} has {values.shape}"
        raise FoulPlay(message) from None
