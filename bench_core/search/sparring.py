"""Filling in the rows of a program that react to the learner, by playing a copy of it."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from bench_core.registry.specs import Spec
from bench_core.runner.one_run import game_for
from bench_core.runner.single import single_run
from bench_core.search.families import Candidate
from bench_core.search.programs import Phase, Program

GREEDY = "greedy"
_PRICES = {None: 1.0, GREEDY: 5.0}
"""What a round costs, in interpreted rounds."""
_SETTINGS_REACTION = 3.0


def price(program: Program) -> float:
    """The cost of `reacted`, in interpreted rounds."""
    played = _through_last_reaction(program)
    return sum(each.rounds * _PRICES.get(each.reaction, _SETTINGS_REACTION) for each in played)


def reacted(planned: Candidate, program: Program, learner: Spec, seed: int) -> Candidate:
    """The planned game, with its reactions played out. The result is a plain table again."""
    kind, table = planned.family.search.sparring, planned.save_for_crash_report(seed)
    reactions = [p.reaction for p in _through_last_reaction(program) for _ in range(p.rounds)]
    if not (kind and reactions):
        return planned
    # If the learner fails, the rows up to there are kept, and the judge meets the same failure.
    with suppress(Exception), np.errstate(all="ignore"):
        game = game_for(single_run(learner, planned.entry(), planned.horizon, seed))
        player = game.entrants()[0]
        partner = kind(
            player[0] if isinstance(player, tuple) else player, game.problem, planned.conditions
        )
        for t, reaction in enumerate(reactions):
            if reaction == GREEDY:
                table[t] = max(_options(table[t], planned.width), key=partner.gain)
            elif reaction:
                table[t] = getattr(partner, reaction)(table[t])
            partner.play(table[t].copy())
    cells = np.fmax(table, 0)  # a NaN becomes 0
    return planned.with_table(np.minimum(cells, 1, out=cells))


def _through_last_reaction(program: Program) -> list[Phase]:
    if not any(phase.reaction for phase in program.phases):
        return []
    phases = program.unrolled()
    last = max((place for place, phase in enumerate(phases) if phase.reaction), default=-1)
    return phases[: last + 1]


def _options(row: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """The row, its mirror image and its rotation; each also with the last extra column flipped."""
    main, extras = row[:width], row[width:]
    for variant in (main, 1 - main, np.roll(main, 1))[: 2 + (width > 2)]:
        yield np.concatenate([variant, extras])
        if len(extras):
            yield np.concatenate([variant, extras[:-1], 1 - extras[-1:]])
