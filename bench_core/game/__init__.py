"""The toolkit for writing a setting's game. The built-in settings use nothing else.

Subclass `LedgerGame` if each round gives every expert a loss, and `Game` otherwise.
"""

from bench_core import limits
from bench_core.compiler import compiled_as
from bench_core.compiler.players import Players
from bench_core.contracts.arrays import as_column, as_examples, as_matrix
from bench_core.contracts.quantity import FLOOR
from bench_core.errors import Fault, FoulPlay, Irrelevant, NotFinite
from bench_core.game.base import Block, Columns, FinalBound, Game, report_as_foul
from bench_core.game.blocks import RunningMax, RunningSum, round_numbers, sampled_rounds, spans
from bench_core.game.comparators.kernel_minimum import minimise_with_kernel
from bench_core.game.comparators.memory import fingerprint, remembered
from bench_core.game.comparators.minimum import Bracket, minimise
from bench_core.game.comparators.pointwise import reach
from bench_core.game.ledger import Ledger
from bench_core.game.ledger_game import LedgerGame
from bench_core.game.loss_range import LossRange
from bench_core.game.match import Match
from bench_core.game.measures import Shifting
from bench_core.game.rules import (
    as_number,
    as_vector,
    checked_block,
    first_round,
    note,
    record,
    require_among,
    require_in_every_round,
    weighted_mean,
)
from bench_core.game.scoreboard import Scoreboard
from bench_core.game.turns import play_examples, play_labeller
from bench_core.maths.vectors import read_only, uncounted
from bench_core.registry.parameters import checked_value
from bench_core.stacking import unanimous

__all__ = [
    "FLOOR",
    "Block",
    "Bracket",
    "Columns",
    "Fault",
    "FinalBound",
    "FoulPlay",
    "Game",
    "Irrelevant",
    "Ledger",
    "LedgerGame",
    "LossRange",
    "Match",
    "NotFinite",
    "Players",
    "RunningMax",
    "RunningSum",
    "Scoreboard",
    "Shifting",
    "as_column",
    "as_examples",
    "as_matrix",
    "as_number",
    "as_vector",
    "checked_block",
    "checked_value",
    "compiled_as",
    "fingerprint",
    "first_round",
    "limits",
    "minimise",
    "minimise_with_kernel",
    "note",
    "play_examples",
    "play_labeller",
    "reach",
    "read_only",
    "record",
    "remembered",
    "report_as_foul",
    "require_among",
    "require_in_every_round",
    "round_numbers",
    "sampled_rounds",
    "spans",
    "unanimous",
    "uncounted",
    "weighted_mean",
]
