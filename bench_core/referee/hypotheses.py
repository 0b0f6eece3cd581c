"""The hypotheses of a claim that the referee checks for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bench_core.contracts.claims import Claim, usual_claim
from bench_core.errors import FoulPlay
from bench_core.game.base import Block, Game
from bench_core.game.ledger import LossRange

_SEES_DRAWS = (
    "the learner draws its move and this adversary sees the draw, which a bound over the learner's "
    "luck does not allow. Return the distribution, or play a sequence that is fixed beforehand"
)


class Hypotheses:
    """Whether one claim applies to one game, as far as it has been played."""

    def __init__(self, game: Game, claim: Claim) -> None:
        self._game, self._claim = game, claim
        self.own_range: LossRange | None = None
        """The game checks the learner's usual range. This is for a claim that declares another."""
        if claim.loss_range != usual_claim(game.twin).loss_range:
            self.own_range = LossRange(claim.loss_range)

    @property
    def known_failure(self) -> str | None:
        """Why it cannot apply, if that is known before round 1."""
        game, claim = self._game, self._claim
        allows_delay = claim.handles_delay
        if game.match.make_twin:  # another's theorem does not say that this learner expects one
            allows_delay = allows_delay and game.learner.handles_delay
            if claim.reads:
                return "it reads the attributes of another learner"
        if game.problem.delay and not allows_delay:
            return "the theorem needs each round's feedback at once"
        if claim.largest_game and game.horizon * (game.dimension or 1) > claim.largest_game:
            return f"it is checked only where rounds × dimension is at most {claim.largest_game:,}"
        return None

    def observe(self, block: Block) -> None:
        if self.own_range and self._claim.loss_range:
            if "losses" not in block.trace:
                raise FoulPlay("a claim declares a `loss_range`, and this game has no `losses`")
            self.own_range.observe(block.trace.losses, int(block.trace.rounds[0]) - 1)

    @property
    def failure(self) -> str | None:
        game = self._game
        out_of_range = self.own_range.failed_hypothesis if self.own_range else game.failed_range
        sees_draws = _SEES_DRAWS if self._claim.is_chance and game.exposes_draws else None
        return self.known_failure or game.failed_hypothesis or out_of_range or sees_draws


class StatingOnly:
    """A twin whose attributes are those of one of its claims."""

    def __init__(self, twin: Any, claim: Claim) -> None:
        self._twin, self.bounded_quantity = twin, claim.quantity
        self.in_expectation = claim.in_expectation
        self.failure_probability = claim.failure_probability
        self.handles_delay, losses = claim.handles_delay, claim.loss_range
        if losses != usual_claim(twin).loss_range:
            self.loss_range = losses
            self.reward_range = losses and (1 - losses[1], 1 - losses[0])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._twin, name)


@contextmanager
def stating(game: Game, claim: Claim) -> Iterator[None]:
    """Inside, the game's own methods see this claim as the twin's theorem."""
    twin = game.twin
    game.twin = StatingOnly(twin, claim)
    try:
        yield
    finally:
        game.twin = twin
