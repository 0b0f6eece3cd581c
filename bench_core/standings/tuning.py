"""Which of a learner's candidates did best on the seeds that choose."""

from typing import Any

import numpy as np

from bench_core.registry.specs import Spec
from bench_core.standings.contests import Contest
from bench_core.standings.pairs import Pair
from bench_core.standings.places import places_in, rank_table
from bench_core.suite.plan import Tuning


def choose(tuning: Tuning, contests: list[Contest]) -> dict[str, Any]:
    """The record of a choice: the best mean rank, which needs no unit. The first wins a tie."""
    found = {each: [_pair_of(spec, each) for spec in tuning.candidates] for each in contests}
    played = {contest: pairs for contest, pairs in found.items() if any(pairs)}
    names = [
        next((pair.learner for pair in own if pair), None)
        for own in zip(*found.values(), strict=True)
    ]
    ranks = np.ones(len(tuning.candidates))
    if played:
        ranks = places_in(rank_table([*played]).reindex(columns=names))["mean_rank"].to_numpy()
    best = tuning.candidates[chosen := int(ranks.argmin())]
    return {
        "name": best.name,
        "candidates": [{k: s.written.get(k) for k in tuning.keys} for s in tuning.candidates],
        "mean_ranks": ranks.tolist(),
        "values": {
            contest.title: [pair and pair.mean(contest.metric) for pair in pairs]
            for contest, pairs in played.items()
        },
        "chosen": chosen,
        "at_edge": [k for k in tuning.keys if np.ptp(ranks) and _is_at_edge(k, best, tuning)],
    }


def _pair_of(spec: Spec, contest: Contest) -> Pair | None:
    """None if it did not finish every repeat."""
    for pair in contest.ranked:
        if (pair.first("learner"), pair.first("learner_params")) == (spec.name, spec.params_json):
            return pair
    return None


def _is_at_edge(key: str, best: Spec, tuning: Tuning) -> bool:
    tried = {v for s in tuning.candidates if isinstance(v := s.written.get(key), int | float)}
    return len(tried) > 1 and best.written.get(key) in (min(tried), max(tried))
