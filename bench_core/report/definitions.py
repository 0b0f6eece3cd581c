"""What a table's words and letters mean, with their values on its sequence."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from bench_core.report.rankings import Contest
from bench_core.text import counted, label, number, span, words

_FLOOR = (
    "Floor is the least expected regret that any learner can have here; "
    "a mean over a few repeats may fall below it."
)


def regret_definition(contest: Contest) -> str:
    """Empty where the table shows no regret."""
    view, pairs = contest.view, [pair for pair in contest.complete if pair.has("regret")]
    if not pairs or "regret" not in (*view.table, contest.metric):
        return ""
    losses = [pair.mean("comparator_loss") for pair in pairs if pair.has("comparator_loss")]
    sentence = f"Regret is the learner's loss less that of {view.comparator}"
    if losses:
        sentence += f", which is {span(losses)}"
        sentence += " on average" * any(np.ptp(p.values("comparator_loss")) > 0 for p in pairs)
        sentence += ", depending on the learner" * (number(min(losses)) != number(max(losses)))
    return f"{sentence}. It is negative if the learner does better."


def column_definitions(contest: Contest) -> list[str]:
    """Of the setting's own columns that the table shows."""
    view = contest.view
    shown = [
        name
        for name in dict.fromkeys([*view.table, contest.metric])
        if any(pair.has(name) for pair in contest.pairs)
    ]
    own = [
        f"{words(name).capitalize()}: {meaning[:1].lower()}{meaning[1:]}."
        for name in shown
        if name != "floor" and (meaning := view.columns.get(name))
    ]
    return [*own, _FLOOR] if "floor" in shown else own


def sizes(contest: Contest) -> str:
    """The letters that the theorems use."""
    first, view = contest.pairs[0], contest.view
    found = [f"T = {counted(contest.rounds, view.rounds_count)}"]
    if first.has("dimension"):
        count = counted(first.first("dimension"), view.dimension_counts)
        found.insert(0, f"{view.dimension_symbol} = {count}")
    return f"Here {' and '.join(found)}, and t is the {view.curves_count} so far."


def parameters(contest: Contest, manifest: Mapping[str, Any]) -> str:
    """The sequence's parameters: those that the suite gave, and the defaults of the rest."""
    first = contest.pairs[0]
    defaults = manifest.get("sequence_defaults", {}).get(first.first("sequence"), {})
    values = defaults | json.loads(first.first("sequence_params"))
    listed = ", ".join(label("", {key: value})[1:-1] for key, value in values.items())
    return f"Parameters: {listed}." if listed else ""
