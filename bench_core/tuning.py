"""Choosing learners' parameters on seeds of their own, before a suite is played."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bench_core.errors import warn
from bench_core.runner.one_run import build_sequence
from bench_core.runner.options import RunOptions
from bench_core.runner.suite_run import run_and_store
from bench_core.standings.contests import Contest
from bench_core.standings.overview import Overview
from bench_core.standings.tuning import choose
from bench_core.store.folder import Folder
from bench_core.suite.plan import Suite
from bench_core.text import label

FOLDER = "tuning"
_OTHER_SEED = 1 << 30
_MOST_REPEATS = 5


def tune(suite: Suite, folder: Folder, options: RunOptions) -> tuple[Suite, list[dict[str, Any]]]:
    """The suite with one value for each tuned parameter, and a record of each choice."""
    candidates = {(s.name, s.params_json): s for each in suite.tunings for s in each.candidates}
    trial = replace(
        suite,
        name=f"{suite.name}: tuning",
        learners=[replace(spec, label=None) for spec in candidates.values()],
        seed=suite.seed ^ _OTHER_SEED,
        repeats=min(suite.repeats, _MOST_REPEATS),
        tunings=(),
    )
    inner = Folder(folder.path / FOLDER)
    with inner.locked():
        contests = Overview(run_and_store(trial, inner, options)).contests
    fixed = _with_fixed_data(trial, contests)
    chosen, records, warnings = {}, [], list(suite.warnings)
    for tuning in suite.tunings:
        record: dict[str, Any] = choose(tuning, contests) | {"fixed_data": fixed}
        chosen[id(tuning.candidates[0])] = best = tuning.candidates[record["chosen"]]
        records.append(record | {"learner": best.label or label(best.name, best.params_json)})
        if record["at_edge"] and tuning.is_written_out:
            warnings.append(f"{records[-1]['learner']}: {edge_warning(record)}")
            warn(warnings[-1])
    learners = [chosen.get(id(spec), spec) for spec in suite.learners]
    distinct = {(spec.name, spec.params_json): spec for spec in learners}
    return replace(suite, learners=list(distinct.values()), tunings=(), warnings=warnings), records


def edge_warning(record: Mapping[str, Any]) -> str:
    keys = " and ".join(record["at_edge"])
    return f"the best {keys} is at the edge of its grid, so a better one may lie beyond."


def _with_fixed_data(trial: Suite, contests: list[Contest]) -> list[str]:
    """The sequences for which another seed gives no other data, or only another order."""
    runs, fixed = {run.id: run for run in replace(trial, repeats=1).runs()}, []
    for contest in contests:
        run = runs[contest.pairs[0].rows[0]["run_id"]]
        is_fixed = any(pair.is_deterministic for pair in contest.pairs)
        if is_fixed or run.sequence.data_files() or _has_own_length(run):
            fixed.append(contest.title)
    return fixed


def _has_own_length(run: Any) -> bool:
    """Generated data last as long as they are asked to."""
    lengths = {build_sequence(replace(run, horizon=rounds)).length for rounds in (20, 30)}
    return len(lengths) == 1 and None not in lengths
