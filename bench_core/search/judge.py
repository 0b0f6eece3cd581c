"""Playing a candidate exactly as a suite would, and counting what that costs."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bench_core import clock
from bench_core.contracts.claims import declarations
from bench_core.contracts.learners import Learner
from bench_core.errors import CannotPlay, RunsInterpreted, WideBracket, warn
from bench_core.referee.entries import NoClaim
from bench_core.referee.outcome import Outcome
from bench_core.referee.repeats import needs_repeats
from bench_core.referee.verdicts import Verdict
from bench_core.registry.specifying import specify, with_parameters
from bench_core.registry.specs import Spec
from bench_core.runner.batching import Batching, cells_of
from bench_core.runner.one_run import Playing, game_for, unfinished
from bench_core.runner.single import single_run
from bench_core.search import last_game
from bench_core.search.costs import GAME, Costs
from bench_core.search.families import Candidate, Family
from bench_core.search.known_games import KnownGames, key_of, kind_of
from bench_core.search.trials import Trial, by_ratio, is_misread, ranked_cost
from bench_core.suite.runs import Run

CHECKPOINTS = 4
"""Where a comparator is searched for, each checkpoint costs. The sizes vary instead."""
COMMON_SEEDS = range(3)
"""Most games of chance are played with these repeats, so that luck cancels between two of them."""
FRESH_SEEDS = range(3, 19)
_TAIL_REPEATS = 6
SLOW_IN_PYTHON = 20_000
"""Rounds."""
_CROSS_CHECKED = 10
"""The first candidates are also played interpreted. If one differs, so are all the rest."""
_MOST_AT_ONCE = 32


class _Game(NamedTuple):
    candidate: Candidate
    sequence: Spec
    repeat: int


@dataclass(frozen=True)
class Budget:
    """A search ends at the first of these limits."""

    work: float = math.inf
    games: float = math.inf
    seconds: float = math.inf

    def times(self, share: float) -> "Budget":
        return Budget(self.work * share, max(self.games * share, 1), self.seconds * share)

    @property
    def as_work(self) -> float:
        """About how much work it allows, whichever limit it has."""
        return min(self.work, self.games * 2 * GAME, self.seconds * 1e6 / 4)


class Judge:
    """Scores games by one claim, or by how much better a rival does, or else by their regret."""

    def __init__(
        self,
        learner: Spec,
        seed: int,
        budget: Budget,
        claim: str | NoClaim | None,
        rival: Spec | None = None,
    ) -> None:
        self.learner, self.seed, self.budget = learner, seed, budget
        self.claim, self.rival = claim, rival
        self.games, self.work = 0, 0.0
        self.costs: dict[Family, Costs] = {}
        self.is_compiled = False
        owner = next(base for base in learner.cls.__mro__ if "compiled" in vars(base))
        self.tries_compiling = owner is Learner
        """Whether to compile a learner whose author has not said either way."""
        self.python_agrees = True
        self.avoided: list[Mapping[str, Any]] = []
        """Far values at which no more games are played."""
        self._variants: dict[str, Spec | None] = {}
        self.on_progress: Callable[[float], None] = lambda share: None
        self._may_compile, self._has_warned = True, False
        self._started, self._batching, self._known = clock.now(), Batching(), KnownGames()

    @property
    def seconds(self) -> float:
        return clock.now() - self._started

    @property
    def spent(self) -> float:
        """The share of the budget that is gone."""
        work, games, seconds = self.budget.work, self.budget.games, self.budget.seconds
        return max(self.work / work, self.games / games, self.seconds / seconds)

    @property
    def largest_game(self) -> float:
        """The most rounds × dimension to which the claim is applied."""
        theorem = (self.learner.theorem or self.learner).cls
        declared = declarations(theorem, self.claim) if isinstance(self.claim, str) else {}
        return declared.get("largest_game") or math.inf

    def price(self, family: Family, width: int, horizon: int) -> float:
        overhead = family.search.overhead
        each = self.costs[family].of_round(width)[self.is_compiled] if family in self.costs else 20
        return GAME * (overhead + self.is_compiled) + horizon * (each + (overhead - 1) / 2)

    def learner_for(self, candidate: Candidate) -> Spec | None:
        """With the game's parameters; None if it refuses them, or they are to be avoided."""
        if not (far := candidate.far_values):
            return self.learner
        if any(each.items() <= far.items() for each in self.avoided):
            return None
        if (key := repr(parameters := candidate.parameters)) not in self._variants:
            self._variants[key] = self._variant(candidate, parameters)
        return self._variants[key]

    def _variant(self, candidate: Candidate, parameters: dict[str, Any]) -> Spec | None:
        """A constructor that raises for a value narrows the range, as `NotApplicable` would."""
        if not parameters:
            return self.learner
        sample = candidate.family.sample(candidate.conditions, candidate.width, 24)
        sample.save_for_crash_report()
        try:
            learner = with_parameters(self.learner, parameters)
            with suppress(CannotPlay, ArithmeticError, SystemExit), np.errstate(all="ignore"):
                game_for(single_run(learner, sample.entry(), sample.horizon))
        except Exception:
            return None
        return learner

    def __call__(self, candidate: Candidate, repeats: range | None = None) -> Trial:
        """One game; or, if the result is a matter of chance, these repeats of it."""
        return self.each_of([candidate], repeats)[0]

    def at_once(self, candidate: Candidate) -> int:
        """How many games like this one to hand to `each_of`. Only small ones gain by it."""
        if self.rival or self.games < _CROSS_CHECKED:
            return 1
        fixed, price = (
            self.price(candidate.family, candidate.width, t) for t in (0, candidate.horizon)
        )
        left = (1 - self.spent) * self.budget.as_work / price
        return max(int(min(_MOST_AT_ONCE, left / 4)), 1) if price < 2 * fixed else 1

    def each_of(self, candidates: Sequence[Candidate], repeats: range | None = None) -> list[Trial]:
        """Their trials. Those that differ only in their cells are played as a batch.

        A game that is known is not played again. It is charged for, so a search ends as it would.
        """
        if self.rival:
            return [self._beside_rival(each, repeats or COMMON_SEEDS) for each in candidates]
        alike, trials, first = defaultdict(list), {}, repeats[0] if repeats else 0
        keys = {each: (key_of(each), self.claim, first) for each in candidates}
        for each in candidates:
            if (known := self._known.trial(keys[each], each)) and self.learner_for(each):
                self._charge(each, known.outcome)
                trials[each] = known
            else:
                game = _Game(each, specify("sequences", each.entry()), first)
                alike[kind_of(each), game.sequence.cls].append(game)
        for games in alike.values():
            for (each, sequence, _), outcome in zip(games, self._play(games), strict=True):
                trials[each] = self._with_repeats(each, sequence, outcome, repeats)
                self._known.add(keys[each], trials[each])
        return [trials[each] for each in candidates]

    def _with_repeats(
        self, candidate: Candidate, sequence: Spec, first: Outcome, repeats: range | None
    ) -> Trial:
        if not needs_repeats(first.row):
            return self.scored(candidate, [first])
        others = (repeats or self._repeats_for(candidate, first))[1:]
        return self.scored(candidate, [first, *self.play_repeats(candidate, sequence, others)])

    def _repeats_for(self, candidate: Candidate, first: Outcome) -> range:
        """Seeds that never change would never show a rare misfortune, such as a bad first draw.

        So a game has its own under a probability, and where one row leaves little to climb.
        """
        if first.failure_probability:
            return self.new_seeds(_TAIL_REPEATS)
        if candidate.family.search.population == 1:
            return self.new_seeds(len(COMMON_SEEDS))
        return COMMON_SEEDS

    def new_seeds(self, count: int) -> range:
        """Repeats that no game of this search has had."""
        return range(FRESH_SEEDS.stop + self.games, FRESH_SEEDS.stop + self.games + count)

    def measured_afresh(self, trial: Trial) -> Trial:
        """On seeds that did not choose it, and as many of them as are affordable."""
        if not 1 < trial.repeats < len(FRESH_SEEDS) or trial.is_fault:
            return trial
        game = trial.candidate
        affordable = int(1e6 / self.price(game.family, game.width, game.horizon))
        return self(game, FRESH_SEEDS[: max(affordable, len(COMMON_SEEDS))])

    def play(self, candidate: Candidate, sequence: Spec, repeat: int, **changes: Any) -> Outcome:
        """`changes` are to the `Run`; or `in_python`."""
        return self._play([_Game(candidate, sequence, repeat)], **changes)[0]

    def play_repeats(
        self, candidate: Candidate, sequence: Spec, repeats: range, **changes: Any
    ) -> list[Outcome]:
        games = [_Game(candidate, sequence, repeat) for repeat in repeats]
        return self._play(games, **changes) if games else []

    def _play(self, games: list[_Game], in_python: bool = False, **changes: Any) -> list[Outcome]:
        candidate, may_compile = games[0].candidate, self._may_compile and not in_python
        learner = self.learner_for(candidate)
        usual: dict[str, Any] = {
            "learner": learner or self.learner,
            "horizon": candidate.horizon,
            "seed": self.seed,
            "is_drawn": False,
            "checkpoints": CHECKPOINTS,
            "claim": self.claim or NoClaim.PLAY,
            "tries_compiling": self.tries_compiling and may_compile,
        }
        runs = [Run(**usual | changes, sequence=g.sequence, repeat=g.repeat) for g in games]
        if not learner:
            self.games, self.work = self.games + len(runs), self.work + len(runs) * GAME / 4
            return [unfinished(run, "skipped", "it refuses these parameters") for run in runs]
        candidates = {id(run): game.candidate for run, game in zip(runs, games, strict=True)}
        options = Playing(
            may_compile,
            with_trial=self.games < _CROSS_CHECKED,
            before_each=lambda run: candidates.get(id(run), candidate).save_for_crash_report(
                run.seed, run.repeat
            ),
        )
        cells = cells_of(candidate.horizon, candidate.table.shape[1])
        outcomes = [e for batch in self._batching.batches(runs, options, cells) for e in batch]
        for outcome in outcomes:
            if outcome.status == "ok" and not in_python and "learner" not in changes:
                self._may_compile = self.is_compiled = bool(outcome.compiled)
            self._pass_on_warning(candidate, outcome, runs[0].tries_compiling)
            self._charge(candidate, outcome)
        self.on_progress(self.spent)
        if last_game.current:
            last_game.current.progress = self.spent, self.games
        return outcomes

    def _pass_on_warning(self, game: Candidate, outcome: Outcome, tried_compiling: bool) -> None:
        """Only the first that concerns the user."""
        for message in outcome.warnings if outcome.warnings and not game.far_values else ():
            is_unasked = tried_compiling and RunsInterpreted in outcome.kinds_raised
            is_quiet = is_unasked or message == outcome.kinds_raised.get(WideBracket)
            if not (self._has_warned or is_quiet):
                self._has_warned = True
                warn(message)

    def _charge(self, candidate: Candidate, outcome: Outcome) -> None:
        self.games += 1
        self.work += self.price(candidate.family, candidate.width, outcome.rounds or 0)
        if outcome.compiled and outcome.first_violation and candidate.horizon > SLOW_IN_PYTHON:
            each = self.costs[candidate.family].of_round(candidate.width)
            self.work += candidate.horizon * each.interpreted  # the guard has played it again

    def _beside_rival(self, candidate: Candidate, repeats: range) -> Trial:
        view, excesses = candidate.family.setting.view, []
        sequence = specify("sequences", candidate.entry())
        for repeat in repeats:
            own = self.play(candidate, sequence, repeat)
            if own.status != "ok":
                return Trial(candidate, own, -math.inf)
            theirs = self.play(
                candidate, sequence, repeat, learner=self.rival, tries_compiling=False
            )
            costs = [ranked_cost(view, each.row, by_rank=True) for each in (own, theirs)]
            if theirs.status != "ok" or not (costs[0] and costs[1]):
                skipped = Outcome({**theirs.row, "status": "skipped"})
                return Trial(candidate, skipped, -math.inf)
            excesses.append(costs[0][1] - costs[1][1])
            if own.is_deterministic and theirs.is_deterministic:
                break
        return Trial(candidate, own, float(np.mean(excesses)), repeats=len(excesses), beside=theirs)

    def scored(self, candidate: Candidate, outcomes: list[Outcome]) -> Trial:
        """The trial of one game, or of some repeats of a game of chance."""
        spoilt = (each for each in outcomes if each.status == "failed" or is_misread(each))
        first = next(spoilt, outcomes[0])
        if self.claim is NoClaim.MEASURE and first.status == "ok":
            return Trial(candidate, first, -math.inf if first.measured is None else first.measured)
        if first.verdict == Verdict.NO_BOUND:
            cost = ranked_cost(candidate.family.setting.view, first.row)
            return Trial(candidate, first, -math.inf if cost is None else cost[1])
        if first.status != "ok" or any(each.bound_ratio is None for each in outcomes):
            return Trial(candidate, first, -math.inf)
        return by_ratio(candidate, first, outcomes)
