"""A game, or a batch that one `Game` plays: the claims that judge it, and its blocks as played."""

from collections.abc import Iterator, Mapping
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from bench_core.contracts.claims import Claim, claims_of, line_of, usual_claim
from bench_core.contracts.trace import Trace
from bench_core.errors import FoulPlay
from bench_core.game.alongside import games_of
from bench_core.game.base import Block, Game
from bench_core.game.delay import outstanding, total_outstanding
from bench_core.referee.hypotheses import Hypotheses
from bench_core.referee.likeness import Likeness


class NoClaim(Enum):
    """In place of the name of the one claim to judge."""

    PLAY = "judge none"
    MEASURE = "judge none, but measure the learner's `bounded_quantity`"


class Entry:
    """A game that is built, and about to be played."""

    def __init__(self, game: Game, only: str | NoClaim | None, names: set[str]) -> None:
        """Whatever is read from its traces is added to `names`."""
        if not hasattr(game, "twin"):
            place = line_of(type(game).__init__)
            raise FoulPlay(f"the game's constructor ({place}) must call `super().__init__(match)`")
        for match in game.match.batch:
            match.luck.begin_play()
        self._likeness = Likeness(game) if game.match.alongside else None
        self.game, self.only, self.names = game, only, names
        self.claims = [each for each in claims_of(game.twin) if only in (None, each.name)]
        usual = usual_claim(game.twin)
        if only is NoClaim.MEASURE:
            self.claims = [Claim("", usual.quantity)]
        self.hypotheses = [Hypotheses(game, claim, usual) for claim in self.claims]
        self.applying = [each.claim for each in self.hypotheses if not each.rules_out_measuring]
        reads = {name for claim in self.applying for name in claim.reads}
        self.recorders = [each.record_attributes(reads) for each in games_of(game)] if reads else []

    @property
    def may_stream(self) -> bool:
        """A claim that is kept to small games is written for the whole of one."""
        is_declared = self.game.twin.blockwise_bound
        return all(is_declared and not (c.reads or c.largest_game) for c in self.applying)

    def blocks(self) -> Iterator[Block]:
        """Play the game. Each block gets what every trace has, and meets the hypotheses."""
        game, delay = self.game, self.game.problem.delay
        for place, (trace, reported, judged) in enumerate(game.blocks()):
            if not place and (mistake := _mistake_in(trace, reported, game.match.batch_shape)):
                where = line_of(type(game).blocks)
                raise FoulPlay(f"the game's `blocks` ({where}) yields {mistake}")
            rounds = trace.read("rounds")
            trace._lazy["outstanding"] = partial(outstanding, rounds, delay)
            trace._lazy["total_outstanding"] = partial(total_outstanding, rounds, delay)
            block = Block(trace._noting(self.names), reported, judged)
            for each in self.hypotheses:
                each.observe(block)
            if self._likeness:
                self._likeness.require_still()
            yield block


def _mistake_in(trace: Any, reported: Mapping[str, Any], batch: tuple[int, ...]) -> str | None:
    if not (isinstance(trace, Trace) and "rounds" in trace):
        return "a block whose first part is not a `Trace` with `rounds`"
    shape = *batch, len(trace.read("rounds"))
    for name, curve in reported.items():
        if not isinstance(curve, np.ndarray) or (curve.shape or (1,))[: len(shape)] != shape:
            return f"a curve '{name}' that is not an array with an entry for each round"
    return None
