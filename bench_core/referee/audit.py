"""One claim against the measurements of a batch of games."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from bench_core.contracts.claims import Claim, title_of
from bench_core.contracts.trace import Trace
from bench_core.errors import FoulPlay, NotApplicable
from bench_core.game.alongside import learners_start_alike
from bench_core.game.base import Block, Columns, FinalBound, Game
from bench_core.referee import repeats
from bench_core.referee.batch import Batch, shared_reason
from bench_core.referee.formulas import Formula, Formulas, Twins
from bench_core.referee.known_limits import SIDES, ClaimLimits, DeclaredCurves, Knowledge
from bench_core.referee.measuring import Measurer
from bench_core.referee.ratios import Scan, rate_reason, scan
from bench_core.referee.rounding import OF_OWN_SIZE, rounding_of_formulas
from bench_core.referee.stale_reads import are_sound_in_any_game, why_misread
from bench_core.referee.tally import Tally
from bench_core.referee.traces import Traces
from bench_core.referee.verdicts import Verdict
from bench_core.stacking import Each, Reason, agreed, agreed_array, of_each

MISREAD = "_is_misread"
"""Marks a claim that cannot mean what its author wrote."""
_NEARLY = 0.99
"""A bound that is this share of the trivial one, or more, counts as trivial."""
_FIXED_SEED = (
    "the learner seeds a generator of its own, so the repeats do not average over its luck. "
    "Draw from `problem.rng`"
)


class Audit:
    """Checks a claim against each block of some games, and then gives their verdicts.

    Its arrays have an entry for each game, then one for each round, and perhaps for each expert.
    """

    def __init__(self, batch: Batch, twins: Twins, place: int, is_whole: bool) -> None:
        """`twins` state the claim at this `place`. With `is_whole`, each game is one block."""
        self._batch, self._games = batch, batch.games
        self._twins, self._is_whole, self.claim = twins, is_whole, batch.entries[0].claims[place]
        self._hypotheses = [each.hypotheses[place] for each in batch.entries]
        self._bounds = Formulas(twins, partial(_limit_of, claim=self.claim), is_whole)
        self._restated: list[Callable[[Block], Block] | None] | None = None
        self._measurer: Measurer | None = None
        self._label: str | None = None
        self._known_limits: list[ClaimLimits] = []
        self._failed_hypothesis: Reason = None
        self._misreading: str | None = None
        self._tallies = [Tally() for _ in self._games]
        self._limit = np.full(len(self._games), np.inf)
        self._last: dict[str, Any] = {"measured": np.nan, "bound": np.nan}
        self._is_trivial: Each | bool = False
        self._awaits_repeats = False

    def observe(self, blocks: Sequence[Block]) -> Columns:
        """Check a block of each entry. Returns the judged rounds, and curves such as `bound`."""
        failure = shared_reason([each.failure for each in self._hypotheses])
        if self._hypotheses[0].rules_out_measuring:
            self.last_traces = self._batch.traces([block.trace for block in blocks])
            self._failed_hypothesis, self._label = failure, self.claim.quantity
            return {}
        if self._restated is None:
            self._restated = []
            try:
                self._restated = of_each(self._for_claim, self._batch.scorers)
            except NotApplicable as error:
                failure = failure or str(error)
        if any(self._restated):
            pairs = zip(self._restated, blocks, strict=True)
            blocks = [restate(block) if restate else block for restate, block in pairs]
        completed = [self._completed(entry, block.trace) for entry, block in enumerate(blocks)]
        traces = self.last_traces = self._batch.traces(completed)
        limit: np.ndarray | None = (infinite := np.full(len(traces), np.inf))
        try:
            if not self._failed_hypothesis:
                limit = self._bounds(traces)
        except NotApplicable as error:
            failure = failure or str(error)
        except Exception:
            if not failure:  # a game outside the theorem may lack what the bound reads
                raise
        if limit is None and self._measurer is None:
            return {}
        self._failed_hypothesis = self._failed_hypothesis or failure
        self._limit = infinite if limit is None or self._failed_hypothesis else limit
        scorers = self._batch.scorers
        name = agreed([each.quantity(self.claim, self._limit.ndim == 3) for each in scorers])
        if self._measurer is None or self._measurer.name != name:
            self._measurer = Measurer(scorers[0], self._twins, name, traces[0], self._is_whole)
            label = agreed([each.quantity_label for each in scorers])
            self._label = f"{label}_{name}" if label else name
        if self._failed_hypothesis and name not in traces:
            return {}
        try:
            return self._compare(traces, self._measurer, agreed_array([b.judged for b in blocks]))
        except NotApplicable as error:  # the method that measures the quantity raised it
            self._failed_hypothesis = self._failed_hypothesis or str(error)
            return {}

    def _for_claim(self, game: Game) -> Callable[[Block], Block] | None:
        return game.for_claim(FinalBound(self.claim, partial(_final_bound, game, self.claim)))

    def _completed(self, entry: int, trace: Trace) -> Trace:
        """The trace with what is this claim's own."""
        own: dict[str, Any] = {}
        if own_range := self._hypotheses[entry].own_range:
            own["promised_range"] = own_range.promised
        if self.claim.reads and (recorders := self._batch.entries[entry].recorders):
            states = Each(each.state(self.claim.reads, trace.rounds) for each in recorders)
            own["state"] = states if len(states) > 1 else states[0]
        return trace.extended_by(own) if own else trace

    def _compare(self, traces: Traces, measurer: Measurer, judged: np.ndarray | None) -> Columns:
        name, (values, widths, rounding) = measurer.name, measurer.measure(traces)
        is_shared = self._limit.ndim == 2 and name != self.claim.quantity
        limit = _shaped_like(self._limit[..., None] if is_shared else self._limit, values, name)
        rows = self._rows_to_judge(judged, values, limit)
        if not len(rounds := traces.rounds[rows]):
            return {}
        here = values[:, rows], limit[:, rows]
        widths = None if widths is None else widths[:, rows]
        found = scan(*here, rounding[:, rows], widths)
        for game, finding in enumerate(found.findings):
            if (place := finding.first_invalid) >= 0:
                what = self.claim.name if np.isnan(here[1][game, place]).any() else name
                raise FoulPlay(f"round {rounds[place]:.0f}: the {what} is not a number")
        if self._widened(rounding, traces, measurer, values, limit, found):
            found = scan(*here, rounding[:, rows], widths)
        for game, finding in enumerate(found.findings):
            self._tallies[game].add(finding, rounds, found.measured[game], found.bound[game])
        self._last = {name: Each(getattr(found, name)[:, -1].tolist()) for name in self._last}
        is_checked = agreed([bool(each.checked_rounds) for each in found.findings])
        declared = DeclaredCurves(measurer.quantity, traces)
        if is_checked and not self.claim.up_to_constant:
            self._is_trivial = _are_trivial(declared, found.bound, rounds)
        curves = {"round": rounds, "measured": found.measured, "bound": found.bound}
        curves["bound_tolerance"] = rounding[:, rows]
        if widths is not None:
            curves["uncertainty"] = widths
        if self.claim.is_chance:
            for each in self._limits_of(measurer):
                curves |= each.measure(declared, here[0], rows)
        if self.claim.in_expectation and values.ndim == 3 and not self._failed_hypothesis:
            curves |= {"each_measured": here[0], "each_bound": here[1]}
        return curves

    def _rows_to_judge(
        self, judged: np.ndarray | None, values: np.ndarray, limit: np.ndarray
    ) -> Any:
        if judged is None or not self._games[0].knows_every_round:
            return slice(None) if judged is None else judged
        is_known = ~np.isnan(values + limit).reshape(*values.shape[:2], -1).any(axis=2)
        is_known[:, judged] = True
        return np.flatnonzero(agreed_array(list(is_known)))

    def _widened(
        self,
        rounding: np.ndarray,
        traces: Traces,
        measurer: Measurer,
        values: np.ndarray,
        limit: np.ndarray,
        found: Scan,
    ) -> bool:
        """Add the rounding of the claim's own formulas, where it could decide a verdict or a ratio.

        Returns whether any game needed that.
        """
        reads_data, is_widened = not self._bounds.names_read <= {"rounds"}, False
        for game, finding in enumerate(found.findings):
            is_exceeded = finding.first_violated >= 0 and not self.claim.up_to_constant
            count = reads_data + bool(methods := measurer.methods)
            if not (finding.checked_rounds and count + is_exceeded >= 2):
                continue
            formulas = [(methods.method(game), measurer.computed[game])] if methods else []
            formulas += [(self._bounds.method(game), limit[game])] * reads_data
            flat, limits = (each[game].reshape(each.shape[1], -1) for each in (values, limit))
            with np.errstate(invalid="ignore"):
                excess = (flat - limits).max(axis=1) * is_exceeded
            negligible = np.maximum(rounding[game], OF_OWN_SIZE * np.abs(flat).min(axis=1))
            scale_of = partial(measurer.scale_of, traces[game])
            lost = rounding_of_formulas(formulas, traces[game], scale_of, excess, negligible)
            rounding[game], is_widened = np.maximum(rounding[game], lost), True
        return is_widened

    def _limits_of(self, measurer: Measurer) -> list[ClaimLimits]:
        """Only a mean needs a lower limit."""
        if not self._known_limits:
            own = {"least": self.claim.lower_limit, "most": self.claim.upper_limit}
            self._known_limits = [
                ClaimLimits(self._games, measurer.name, measurer.quantity, side, own[side])
                for side in SIDES
                if side == "most" or self.claim.in_expectation
            ]
        return self._known_limits

    def check_reading(self) -> None:
        """Note it if a formula reads what playing has changed, as its author may expect it to."""
        if not (self.applies and (measurer := self._measurer) and self.claim.name):
            return
        values = {self.claim.name: self._limit}
        values |= {measurer.name: measurer.computed} if measurer.methods else {}
        first, traces, reasons = self._games[0], self.last_traces, []
        are_alike = learners_start_alike(first) and all(game.is_compiled for game in self._games)
        if are_alike and are_sound_in_any_game(values, first):
            return
        for place, game in enumerate(self._games):
            own = {name: each[place] for name, each in values.items()}
            twin = self._twins.standing_for(place)
            reasons.append(why_misread(own, twin, game.learner_as_played(), traces[place]))
        self._misreading = agreed(reasons)

    def finish(self, curve: Columns, knowledge: Knowledge) -> None:
        """Complete the curves that `observe` gave, once they are cut down to the checkpoints."""
        # Where nothing is left to chance, one game is the mean of them all.
        self._awaits_repeats = self.claim.is_chance and not knowledge.is_deterministic
        if "measured" not in curve:
            return
        measured = curve["measured"]
        tolerance = np.maximum(curve["bound_tolerance"], OF_OWN_SIZE * np.abs(measured))
        curve["bound_tolerance"] = tolerance
        if self.claim.failure_probability:
            curve["exceeded"] = (measured > curve["bound"] + tolerance).astype(float)
        for each in self._known_limits:
            curve[each.side] = each.take_tightest(curve, self._bounds.names_read, knowledge)
        if not (applies := self.applies):
            curve.pop("bound", None)
        if not (applies and self._awaits_repeats):
            for name in ("each_bound", "each_measured"):
                curve.pop(name, None)

    @property
    def applies(self) -> bool:
        if self._failed_hypothesis or self._misreading:
            return False
        return agreed([each.checked_rounds > 0 for each in self._tallies])

    def columns(self) -> dict[str, Any]:
        """The claim's part of the games' rows, after `finish`; empty if it is not made here."""
        if not (label := self._label):
            return {}
        columns: dict[str, Any] = {"bounded_quantity": label, "measured": self._last["measured"]}
        if not self.claim.name:
            return columns | {"verdict": Verdict.NO_BOUND}
        columns = {"claim": self.claim.name, **columns}
        if self.claim.reads:
            columns["rests_on"] = ", ".join(self.claim.reads)
        if self.claim.up_to_constant:
            columns["up_to_constant"] = True
        if self._misreading:
            return columns | {
                "verdict": Verdict.UNDECIDED,
                "reason": self._misreading,
                MISREAD: True,
            }
        if not self.applies:
            reason = self._failed_hypothesis or "the bound is infinite at every round"
            return columns | {"verdict": Verdict.NOT_APPLICABLE, "reason": reason}
        columns |= {
            "bound": self._last["bound"],
            "bound_ratio": Each([each.ratio for each in self._tallies]),
            "bound_ratio_round": Each([each.ratio_round for each in self._tallies]),
            "bound_is_trivial": self._is_trivial,
            "checked_rounds": Each([each.checked_rounds for each in self._tallies]),
            "in_expectation": self.claim.in_expectation,
            "failure_probability": self.claim.failure_probability,
        }
        if self._awaits_repeats:
            return columns | self._until_repeats()
        if self.claim.is_chance:
            columns["is_deterministic"] = True
        return columns | self._verdict(label.replace("_", " "))

    def _rate_reasons(self) -> Each:
        return Each([rate_reason(each.ratio) for each in self._tallies])

    def _until_repeats(self) -> dict[str, Any]:
        """What the verdict on all the repeats needs to know of these."""
        missing = {each.side: each.why_missing for each in self._known_limits}
        kind = "in expectation" if self.claim.in_expectation else "that holds with high probability"
        columns: dict[str, Any] = {
            "verdict": Verdict.UNDECIDED,
            "reason": f"a bound {kind} needs many repeats",
            repeats.MISSING_LIMITS: {side: why for side, why in missing.items() if why},
        }
        lucks = [game.match.luck for game in self._games]
        if agreed([luck.has_fixed_seed and not luck.has_drawn("learner") for luck in lucks]):
            columns[repeats.DOUBT] = columns["reason"] = _FIXED_SEED
        if self.claim.up_to_constant:
            columns["reason"] = self._rate_reasons()
        if self.claim.failure_probability:
            columns["exceeded_at"] = Each([e.violation and e.violation[0] for e in self._tallies])
            columns["all_rounds_at_once"] = bool(self.claim.all_rounds_at_once)
        return columns

    def _verdict(self, label: str) -> dict[str, Any]:
        if self.claim.up_to_constant:
            return {"verdict": Verdict.UNDECIDED, "reason": self._rate_reasons()}
        if violation := agreed([each.violation for each in self._tallies]):
            first, measured, bound = violation
            reason = f"round {first}: {label} {measured:.10g} exceeds the bound {bound:.10g}"
            reason += title_of(self.claim.name, "", " of the claim `{}`")
            if doubt := agreed([each.untested_hypothesis for each in self._batch.scorers]):
                return {"verdict": Verdict.UNDECIDED, "reason": f"{reason}; but {doubt}"}
            return {"verdict": Verdict.VIOLATED, "first_violation": first, "reason": reason}
        if undecided := agreed([each.first_undecided for each in self._tallies]):
            reason = f"round {undecided}: the optimum's bracket straddles the bound"
            return {"verdict": Verdict.UNDECIDED, "reason": reason}
        return {"verdict": Verdict.HOLDS}


def _limit_of(twin: Any, claim: Claim) -> Callable[[Trace], Any]:
    """A claim with no name sets no limit: its quantity is only to be measured."""
    return getattr(twin, claim.name) if claim.name else lambda trace: np.inf


def _final_bound(game: Game, claim: Claim, trace: Trace) -> tuple[float, set[str]]:
    """The bound's last value, or infinity if it has none, and the names that it read."""
    bound = Formula(_limit_of(game.new_twin(), claim), is_whole=True)
    with suppress(Exception), np.errstate(all="ignore"):
        limit: Any = bound(trace)
        if (last := float(np.ravel(limit)[-1])) >= 0:
            return last, bound.names_read
    return np.inf, bound.names_read


def _are_trivial(declared: DeclaredCurves, bound: np.ndarray, rounds: np.ndarray) -> Each:
    """Whether each game's last finite bound is one that no learner could exceed."""
    last = -1
    if not bound[:, -1].max() < np.inf:
        last = agreed([int(np.flatnonzero(each < np.inf)[-1]) for each in bound])
    row, limits = declared.traces.rounds.searchsorted(rounds[last]), bound[:, last]
    is_trivial = np.zeros(len(bound), bool)
    for most, _ in declared.on("most").values():
        is_trivial |= most is not None and limits >= _NEARLY * most[:, row]
    return Each(is_trivial.tolist())


def _shaped_like(limit: np.ndarray, values: np.ndarray, quantity: str) -> np.ndarray:
    if limit.ndim == 2 and values.ndim == 3:
        raise FoulPlay(
            f"a bound on {quantity} needs two axes, rounds and experts. "
            "Write limit[None, :] for one per expert, or limit[:, None] for one per round"
        )
    if limit.shape == values.shape:
        return limit
    own, missing = limit.shape[1:], (1,) * (values.ndim - limit.ndim)
    try:
        return np.broadcast_to(limit.reshape(len(limit), *missing, *own), values.shape)
    except ValueError:
        message = f"bound returned shape {own}, but {quantity} has {values.shape[1:]}"
        raise FoulPlay(message) from None
