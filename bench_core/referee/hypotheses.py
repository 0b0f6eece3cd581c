"""The hypotheses of a claim that the referee checks for it."""

from bench_core.contracts.claims import Claim
from bench_core.errors import FoulPlay
from bench_core.game.base import Block, Game
from bench_core.game.loss_range import LossRange
from bench_core.stacking import Reason

_SEES_DRAWS = (
    "the learner draws its move and this adversary sees the draw, which a bound over the learner's "
    "luck does not allow. Return the distribution, or play a sequence that is fixed beforehand or "
    "that sets `is_one_round_behind`"
)
_SEES_EARLIER_DRAWS = (
    "the learner draws its moves and this adversary sees the earlier ones. If the theorem allows "
    "that, set `against_adaptive = True`"
)


class Hypotheses:
    """Whether one claim applies to one game, as far as it has been played."""

    def __init__(self, game: Game, claim: Claim, usual: Claim) -> None:
        """`usual` is what the learner's own attributes declare."""
        self._game, self.claim = game, claim
        self.own_range: LossRange | None = None
        """The game checks the learner's usual range. This is for a claim that declares another."""
        if claim.loss_range != usual.loss_range:
            self.own_range = LossRange(claim.loss_range, batch_shape=game.match.batch_shape)

    @property
    def known_failure(self) -> str | None:
        """Why it cannot apply, if that is known before round 1."""
        game, claim = self._game, self.claim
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

    @property
    def rules_out_measuring(self) -> bool:
        """A costly claim that cannot apply is not even measured."""
        return bool((self.claim.reads or self.claim.largest_game) and self.known_failure)

    def observe(self, block: Block) -> None:
        if self.own_range and self.claim.loss_range:
            if "losses" not in block.trace:
                raise FoulPlay("a claim declares a `loss_range`, and this game has no `losses`")
            self.own_range.observe(block.trace.losses, int(block.trace.rounds[0]) - 1)

    @property
    def failure(self) -> Reason:
        game = self._game
        out_of_range = self.own_range.failed_hypothesis if self.own_range else game.failed_range
        return self.known_failure or game.failed_hypothesis or out_of_range or self._sees_draws

    @property
    def _sees_draws(self) -> str | None:
        if not (self.claim.is_chance and self._game.exposes_draws):
            return None
        if self._game.shows_present_move:
            return _SEES_DRAWS
        return None if self.claim.against_adaptive else _SEES_EARLIER_DRAWS
