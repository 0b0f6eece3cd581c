"""Where programs come from: known openings, chance, and small changes to other programs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from bench_core.search.draws import cell_values, log_uniform, nudged, pick
from bench_core.search.programs import GROUPS, PATTERNS, Phase, Program

_MOST_PHASES = 5
_BURSTS = {3: [1], 10: [1], 30: [1, 7], 120: [1, 7], 500: [1, 7, 30], 4_000: [60]}
"""The lengths of the bursts in each period."""
_CLOSE_EXAMPLES = np.array([[[1, 0.9], [0.9, 1]], [[1, 1], [0.8, 0.8]]])


class Writer:
    """Writes and rewrites programs for one family."""

    def __init__(self, rng: np.random.Generator, extras: int, reactions: Sequence[str]) -> None:
        self.rng, self.extras, self.reactions = rng, extras, reactions

    def openings(self, horizon: int) -> Iterator[Program]:
        """The shapes of the classical lower bounds: a long stalemate, and then a run."""

        def phase(rounds: float, *rows: Sequence[float], last: Any = 1, **keys: Any) -> Phase:
            motif = np.ones((len(rows), GROUPS + self.extras))
            motif[:, :GROUPS] = rows
            motif[:, GROUPS:][:, -1:] = np.reshape(last, (-1, 1))
            return Phase(max(round(rounds), 1), motif, **keys)

        first_wins, evens, odds = [0, 1, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]
        run = min(3 * horizon**0.5, horizon / 2)
        shapes = [
            [phase(horizon, first_wins)],
            [phase(horizon, evens, odds)],
            [phase(horizon, evens, odds), phase(run, first_wins)],
            [phase(horizon, evens, pattern="one by one")],
            [phase(horizon, evens, pattern="one by one"), phase(2 * run, first_wins)],
            [phase(horizon, evens, evens, last=[0, 1]), phase(run, evens)],
            [phase(horizon, evens), phase(horizon, odds)],
            [phase(horizon, evens), phase(2 * horizon, odds)],
            [phase(horizon, evens, pattern="one by one", hold=math.isqrt(horizon))],
            [phase(run, evens), phase(horizon, odds, evens), phase(2 * run, odds)],
            [phase(horizon, [0, 0.5, 0.5, 0.5])],
            *([phase(horizon, evens, reaction=name)] for name in self.reactions),
        ]
        programs = [Program(tuple(shape)) for shape in shapes]
        programs.append(replace(programs[2], period=1, doubles=True))
        return (each.resized(horizon, 1.0) for each in programs)

    def textbook(self, horizon: int, population: int | None) -> list[Program]:
        """Every known shape of game, for rows that are rounds or else a `population`."""
        if population == 1:
            pairs = [(0.2, 0.45), (0.6, 0.4), *permutations((0.05, 0.4, 0.6, 0.95), 2)]
            return [self._constant([(1, pair)], 1) for pair in dict.fromkeys(pairs)]
        if population:
            return [*self._spikes(population), *self.openings(population)]
        kinds = (self.reversals, self.waves, self._spikes, self.openings)
        return [program for kind in kinds for program in kind(horizon)]

    def near_ties(self, horizon: int) -> list[Program]:
        """Two i.i.d. actions a few times 1 / √T apart, which is the usual lower bound's game."""
        gaps = (times / max(horizon**0.5, 9) for times in (9, -7, 6, -5.5, 4, -2))
        return [self._constant([(1, (0.5 - gap / 2, 0.5 + gap / 2))], 1) for gap in gaps]

    def close_pairs(self) -> list[Program]:
        """Two i.i.d. actions that are easily mistaken for each other."""
        pairs = [(0.55, 0.45), (0.45, 0.55), (0.2, 0.1), (0.9, 0.8)]
        return [self._constant([(1, pair)], 1) for pair in pairs]

    def tie_above_the_rest(self) -> Program:
        """Two i.i.d. actions that are hard to tell apart, and others that are plainly worse."""
        return self._constant([(1, (0.1, 0.3, 1))], 1)

    def plainest(self, horizon: int) -> list[Program]:
        """One action wins throughout; and in a table of several rows, a tie and a reversal."""
        first_wins, alternating, *_ = self.openings(horizon)
        return [first_wins, alternating, self.late_reversal(horizon)][: 3 if horizon > 1 else 1]

    def steady_beside_noisy(self, horizon: int) -> Program:
        """The first action always loses a half, and the others lose all and nothing in turn."""
        motif = np.ones((2, GROUPS + self.extras))
        motif[:, 0], motif[1, 1:GROUPS] = 0.5, 0
        return Program((Phase(horizon, motif),))

    def close_examples(self, horizon: int) -> Iterator[Program]:
        """Two examples in turn, with opposite labels: side by side, or one behind the other."""
        for rows in _CLOSE_EXAMPLES if self.extras > 1 else ():
            motif = np.ones((2, GROUPS + self.extras))
            motif[:, :GROUPS], motif[1, -1] = np.tile(rows, 2), 0
            yield Program((Phase(horizon, motif),))

    def last_wins(self, horizon: int) -> Program:
        """For a learner that favours the first actions, as a prior or a rule for ties may."""
        (phase,) = self._constant([(1, (0, 1))], horizon).phases
        return Program((replace(phase, pattern="mirrored"),))

    def late_reversal(self, horizon: int) -> Program:
        """The longest lead that another action can still overtake."""
        return self._constant([(0.45, (0, 1)), (0.55, (1, 0))], horizon)

    def faint_examples_and_a_blow(self, horizon: int) -> Program:
        """Tiny examples of one label, and then a full one of the other."""
        faint, blow = self._constant([(1, (0.5 + 0.5 / horizon**0.5,)), (0, (1,))], horizon).phases
        blow.motif[:, -1] = 0
        return Program((faint, blow))

    def faint_lead_and_a_blow(self, horizon: int) -> Program:
        """An action leads by very little for long, and then loses the whole range at once."""
        return self._constant([(1, (0, 1 / (4 * horizon))), (0, (1, 0))], horizon)

    def waves(self, horizon: int, blocks: int = 8) -> Iterator[Program]:
        """Blocks in turn, of actions or of labels, which punish forgetting and late feedback."""
        actions = np.ones((2, GROUPS + self.extras))
        actions[:, :GROUPS] = [1, 0, 1, 0], [0, 1, 0, 1]
        labels = np.ones_like(actions)
        labels[0, -1] = 0
        for motif in (actions, labels) if self.extras else (actions,):
            yield Program((Phase(horizon, motif, hold=max(horizon // blocks, 1)),))

    def _spikes(self, horizon: int) -> Iterator[Program]:
        """Rare large values among small ones, which punish clipping, trimming and normalising."""
        for small, between in [(0.45, 2), (0.48, 12), (0.505, 32)]:
            if between < horizon:
                motif = np.ones((2, GROUPS + self.extras)) * [[1], [small]]
                motif[:, 1:GROUPS:2] = 0.5
                yield Program((Phase(horizon, motif, "spikes", hold=between),))

    def bursts(self, horizon: int, are_vectors: bool) -> Iterator[Program]:
        """Large values now and then, which outweigh the small opposite ones between by half.

        They punish a learner that forgets the scale of the data. A vector has them in every
        coordinate, and of actions every other one has them.
        """
        for period, lengths in _BURSTS.items():
            for burst in lengths:
                motif = np.full((2, GROUPS + self.extras), 0.5)
                motif[:, GROUPS:] = 1
                motif[:, : GROUPS : 2 - are_vectors] = [[1], [0.5 - burst / (period - burst) / 3]]
                phase = Phase(horizon, motif, "spikes", hold=period - burst, burst=burst)
                yield Program((phase,))

    def crossing(self, horizon: int) -> Program:
        """An early push to one side, a long stalemate there, and a run to the other side.

        It makes falling steps pay both for being large and for being small.
        """
        one, other = np.ones((2, 1, GROUPS + self.extras))
        one[:, :GROUPS], other[:, :GROUPS] = [1, 0, 1, 0], [0, 1, 0, 1]
        stalemate, root = np.vstack([other, one]), math.isqrt(horizon)
        lengths = root // 2, max(root // 16, 1), horizon, 3 * root
        phases = map(Phase, lengths, (stalemate, one, stalemate, other))
        return Program(tuple(phases)).resized(horizon, 0.0)

    def coins(self, horizon: int) -> Program:
        motif = np.array([[0.5] * GROUPS + [1] * self.extras])
        return Program((Phase(horizon, motif, "coins"),))

    def reversals(self, horizon: int) -> Iterator[Program]:
        """One action leads, and then another is better for good: by all the range, or by half."""
        for early, late in [((0, 1), (0.5, 0)), ((0, 1), (1, 0)), ((0, 0.5), (1, 0.5))]:
            for share in (0.2, 0.04):
                yield self._constant([(share, early), (1 - share, late)], horizon)

    def lock_in(self, horizon: int) -> Program:
        """An action leads while all are poor, then falls behind, and then is the best for good.

        A bandit tries it so often at first that its estimate can hardly move again.
        """
        return self._constant([(0.1, (1, 0.95)), (0.2, (0, 1)), (0.7, (1, 0))], horizon)

    def plain_program(self, horizon: int) -> Program:
        """Two or three phases, in each of which nothing changes."""
        shares = self.rng.dirichlet(np.full(pick(self.rng, [2, 2, 3]), 0.7))
        values = self.rng.choice([0, 0.5, 1, self.rng.random()], (len(shares), 3))
        return self._constant(list(zip(shares, values, strict=True)), horizon)

    def _constant(self, phases: Sequence[tuple[float, Any]], horizon: int) -> Program:
        """Each phase's share of the rounds, and its values: the last is for all the others too."""

        def motif(values: Any) -> np.ndarray:
            return np.array(
                [[*np.pad(values, (0, GROUPS - len(values)), "edge"), *[1] * self.extras]], float
            )

        each = (Phase(max(round(share * horizon), 1), motif(values)) for share, values in phases)
        return Program(tuple(each)).resized(horizon, 1.0)

    def program(self, horizon: int) -> Program:
        lengths = [self._length(horizon) for _ in range(pick(self.rng, [0, 1, 1, 1, 2, 2, 3]))]
        lengths.insert(self.rng.integers(len(lengths) + 1), horizon)
        program = Program(tuple(map(self._phase, lengths))).resized(horizon, 1.0)
        return self._repeated(program) if self.rng.random() < 0.1 else program

    def rewritten(self, program: Program) -> Program:
        """With one change, and as many rounds."""
        rng, phases = self.rng, list(program.phases)
        horizon, place = sum(each.rounds for each in phases), int(rng.integers(len(phases)))
        phase, move = phases[place], rng.random()
        if move > 0.95:
            return self._repeated(program)
        if move < 0.3 and len(phases) > 1:
            other = (place + pick(rng, [-1, 1])) % len(phases)
            moved = log_uniform(rng, 1, phase.rounds)
            phases[place] = replace(phase, rounds=phase.rounds - moved)
            phases[other] = replace(phases[other], rounds=phases[other].rounds + moved)
        elif move < 0.45 and phase.rounds > 1 and len(phases) < _MOST_PHASES:
            new = self._phase(min(self._length(horizon), phase.rounds - 1))
            new = replace(pick(rng, [new, new, self._changed(phase)]), rounds=new.rounds)
            rest = replace(phase, rounds=phase.rounds - new.rounds)
            phases[place : place + 1] = pick(rng, [[new, rest], [rest, new]])
        else:
            phases[place] = self._phase(phase.rounds) if move < 0.52 else self._changed(phase)
        return replace(program, phases=tuple(each for each in phases if each.rounds))

    def stretched(self, program: Program) -> Program:
        """With one phase longer or shorter, and so the whole."""
        phases = list(program.phases)
        place = int(self.rng.integers(len(phases)))
        rounds = phases[place].rounds * self.rng.lognormal(0, pick(self.rng, [0.1, 0.7]))
        phases[place] = replace(
            phases[place], rounds=max(round(rounds) + pick(self.rng, [-1, 1]), 1)
        )
        return replace(program, phases=tuple(phases))

    def _repeated(self, program: Program) -> Program:
        if self.rng.random() < 0.5:
            return replace(program, period=pick(self.rng, [1, 1, 2]), doubles=True)
        period = pick(self.rng, [0, program.rounds // pick(self.rng, [2, 3, 4, 8])])
        return replace(program, period=period, doubles=False)

    def _length(self, horizon: int) -> int:
        is_long = self.rng.random() < 0.3
        return 1 + int(self.rng.integers(horizon)) if is_long else log_uniform(self.rng, 1, horizon)

    def _phase(self, rounds: int) -> Phase:
        rng = self.rng
        is_held, reacts = rng.random() < 0.25, self.reactions and rng.random() < 0.3
        return Phase(
            rounds,
            self._motif(),
            pick(rng, PATTERNS),
            hold=log_uniform(rng, 1, rounds) if is_held else 1,
            growth=pick(rng, [1.0] * 9 + [1.2, 2.0]),
            seed=int(rng.integers(2**31)),
            reaction=pick(rng, self.reactions) if reacts else None,
        )

    def _motif(self) -> np.ndarray:
        rng = self.rng
        motif = cell_values(rng, (pick(rng, [1, 1, 2, 2, 2, 3, 4]), GROUPS + self.extras))
        alike = pick(rng, [[0, 1, 1, 1], [0, 1, 0, 1], [0, 0, 0, 0], [0, 1, 2, 3]])
        if rng.random() < 0.5:
            motif[:, 1] = 1 - motif[:, 0]
        motif[:, :GROUPS] = motif[:, alike]
        if len(motif) > 1 and rng.random() < 0.5:
            motif[1, :GROUPS] = 1 - motif[0, :GROUPS]
        return motif

    def _changed(self, phase: Phase) -> Phase:
        rng, motif, move = self.rng, phase.motif.copy(), self.rng.random()
        if move < 0.6:
            row, column = map(rng.integers, motif.shape)
            twins = (motif == motif[row, column]) & (np.arange(motif.shape[1]) < GROUPS)
            twins &= (np.arange(len(motif)) == row)[:, None] | (rng.random() < 0.5)
            twins &= column < GROUPS and rng.random() < 0.6
            twins[row, column] = True
            old = motif[row, column : column + 1]
            motif[twins] = nudged(rng, old) if rng.random() < 0.6 else cell_values(rng, 1)
            return replace(phase, motif=motif)
        if move < 0.68:
            rows = rng.integers(len(motif), size=min(len(motif) + pick(rng, [0, 1]), 6))
            return replace(phase, motif=motif[rows])
        if move < 0.76:
            return replace(phase, hold=max(round(phase.hold * rng.lognormal(0, 0.7)), 1))
        key = pick(rng, ["pattern", "reaction", "growth", "seed", "hold"])
        if key == "reaction":
            return replace(phase, reaction=pick(rng, [None, *self.reactions]))
        return replace(phase, **{key: getattr(self._phase(phase.rounds), key)})
