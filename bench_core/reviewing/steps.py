"""`review`: each part in turn. One that cannot be done is noted, and the others go on."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench_core.api import run_plan
from bench_core.checks.cases import LOST, cases_for, run_isolated
from bench_core.compiler.build import cache_folder
from bench_core.errors import InputError
from bench_core.registry.specs import Spec, parameters_for, specify
from bench_core.report.overview import Overview
from bench_core.reviewing import page
from bench_core.reviewing.field import field_suite
from bench_core.reviewing.result import Review
from bench_core.reviewing.standing import Standing
from bench_core.runner.options import RunOptions
from bench_core.runner.worker import HANG
from bench_core.search.isolation import search_isolated
from bench_core.search.judge import Budget
from bench_core.search.request import USUAL_WORK, Request
from bench_core.search.result import WorstCase
from bench_core.search.whole import worse_of
from bench_core.store.folder import Folder
from bench_core.suite.plan import checked
from bench_core.text import label

_SECONDS_PER_RUN = 120
_AFTER_A_HANG = "The other parts: it hangs or ends its process, so they were not tried."
_LEFT_TO_THE_SEARCH = "survives-search"


def review(
    learner: Any,
    *,
    tune: Mapping[str, Sequence[Any]] | None = None,
    sequences: Sequence[Any] = (),
    out: str | Path | None = None,
    jobs: int | None = None,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
) -> Review:
    """Check a learner, attack its claims, and play it against every installed rival.

    `learner` is a name, a class, or a dict of `use` and parameters. `tune` gives values to try
    beside the `Candidates` that it declares. `sequences` replace its setting's standard set.
    `progress` is told of each part as it begins. Without `out`, nothing is kept on disk.
    """
    entry = dict(learner) if isinstance(learner, Mapping) else {"use": learner}
    spec, options = specify("learners", entry), RunOptions(jobs, _SECONDS_PER_RUN)
    for key, values in (tune or {}).items():
        for value in values:
            specify("learners", entry | {key: value})
    with ExitStack() as stack:
        path = Path(out or stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        with (folder := Folder(path)).locked():
            folder.require_no_other_than("suite")
            folder.require_free([page.FILE])
        found = Review(label(spec.name, spec.params_json), spec.cls.setting, path if out else None)
        steps = _Steps(found, spec, entry, checked("seed", seed), options)
        listed = [sequences] if isinstance(sequences, str | Mapping) else sequences
        parts: dict[str, Callable[[], None]] = {
            "Checking the code": steps.check,
            "Attacking its claims": steps.attack,
            "Playing the field": lambda: steps.play(tune or {}, listed, path),
            "Attacking its claims again, if tuning changed it": steps.attack_as_tuned,
            "Looking for a game that its strongest rival wins": steps.separate,
        }
        try:
            for title, part in parts.items():
                steps.carry_out(title, part, progress)
        finally:  # after Ctrl-C too
            found.omissions += [
                f"{title}: interrupted." for title in parts if title not in steps.ended
            ]
            if out:
                page.save(found, folder)
    return found


class _Steps:
    def __init__(
        self, found: Review, learner: Spec, entry: dict[str, Any], seed: int, options: RunOptions
    ) -> None:
        self._found, self._learner, self._seed, self._options = found, learner, seed, options
        self._entry, self._hangs = entry, False
        self.ended: list[str] = []

    def carry_out(
        self, title: str, part: Callable[[], None], progress: Callable[[str], None] | None
    ) -> None:
        if progress:
            progress(title)
        try:
            if not self._hangs:
                part()
            elif _AFTER_A_HANG not in self._found.omissions:
                self._found.omissions.append(_AFTER_A_HANG)
        except InputError as error:
            self._found.omissions.append(f"{title}: {error}")
        self.ended.append(title)

    def check(self) -> None:
        cases = [case for case in cases_for(self._entry) if case.component.endswith("(learner)")]
        cases = [case for case in cases if case.check != _LEFT_TO_THE_SEARCH]
        with closing(run_isolated(cases, None)) as running:
            self._found.findings.extend(running)
        self._hangs = any(each.message == LOST for each in self._found.findings)

    def attack(self) -> None:
        if self._learner.claims:
            request = Request(self._learner, Budget(USUAL_WORK), seed=self._seed)
            found = self._found.attack = search_isolated(request, HANG, None, self._options.jobs)
            self._hangs = found.outcome.status == "timeout"

    def play(self, tune: Mapping[str, Any], sequences: Sequence[Any], out: Path) -> None:
        try:
            suite = field_suite(self._learner, self._entry, tune, sequences, self._seed)
        except InputError:
            self._found.has_bad_input = True
            raise
        shared = cache_folder() / "fields" / self._learner.cls.setting
        options = replace(self._options, shared_journal=shared)
        results = run_plan(suite, out, options)
        self._found.standing = Standing(Overview(results))

    def attack_as_tuned(self) -> None:
        """The learner that is ranked must be one whose claims were attacked."""
        found, chosen = self._found, self._chosen
        usual = {key: each.default for key, each in parameters_for(self._learner).items()}
        usual |= self._entry
        if not found.attack or all(usual.get(key) == value for key, value in chosen.items()):
            return
        tuned = specify("learners", self._entry | chosen)
        request = Request(tuned, Budget(USUAL_WORK / 2), seed=self._seed)
        again = search_isolated(request, HANG, None, self._options.jobs)
        choice = label("", chosen).strip("()")

        def marked(each: WorstCase) -> WorstCase:
            return replace(each, where=f"{each.where}, at {choice}")

        again = replace(marked(again), claims=tuple(map(marked, again.claims)))
        applied = {each.claim for each in found.attack.claims if each.ratio is not None}
        found.lost_in_tuning = [
            str(each.claim)
            for each in again.claims
            if each.claim in applied and each.verdict == "not-applicable"
        ]
        found.attack = worse_of(found.attack, again)

    @property
    def _chosen(self) -> dict[str, Any]:
        """The parameters that the tuning chose."""
        record = self._found.standing.tuning if self._found.standing else None
        chosen = record["candidates"][record["chosen"]] if record else {}
        return {key: value for key, value in chosen.items() if value is not None}

    def separate(self) -> None:
        standing = self._found.standing
        if not (standing and (rival := standing.strongest_rival)):
            return
        own = specify("learners", self._entry | self._chosen)
        theirs, budget = specify("learners", standing.entry_of(rival)), Budget(USUAL_WORK / 4)
        request = Request(own, budget, seed=self._seed, rival=theirs, is_brief=True)
        self._found.separation = search_isolated(request, HANG, None, self._options.jobs)
