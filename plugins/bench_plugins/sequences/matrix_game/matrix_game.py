from pathlib import Path
from typing import Literal, Unpack

import numpy as np

import bench_core
from bench_core import Layout, LearnerFactory, Setup
from bench_core.game import fingerprint, remembered
from bench_plugins.sequences.matrix_game.game_tables import action_names, game_of
from bench_plugins.settings.matrix_game import ZeroSumGame

Name = Literal["biased-rock-paper-scissors", "rock-paper-scissors", "matching-pennies", "random"]
_GAMES = {
    "biased-rock-paper-scissors": [[0.5, 0.6, 0.25], [0.4, 0.5, 1.0], [0.75, 0.0, 0.5]],
    "rock-paper-scissors": [[0.5, 1.0, 0.0], [0.0, 0.5, 1.0], [1.0, 0.0, 0.5]],
    "matching-pennies": [[0.0, 1.0], [1.0, 0.0]],
}
_MOST_SOLVED = 10_000
_ACTIONS = {
    "biased-rock-paper-scissors": ["rock", "paper", "scissors"],
    "rock-paper-scissors": ["rock", "paper", "scissors"],
    "matching-pennies": ["heads", "tails"],
}


class MatrixGame(ZeroSumGame):
    """A zero-sum game against the learner `opponent`, by default a copy of the row player.

    `path` is a table of the row player's losses, with a row for each of its actions and a column
    for each of the opponent's, or the name of a game. In the default game the equilibrium is
    (10, 5, 2) / 17. In plain rock-paper-scissors and matching pennies it is uniform, where most
    learners start and then stay. `random` draws 10 × 10 losses from [0, 1] for each repeat.

    With `payoffs`, the cells are what the row player wins.
    """

    def __init__(
        self,
        setup: Setup,
        path: Name | Path = "biased-rock-paper-scissors",
        opponent: LearnerFactory | None = None,
        payoffs: bool = False,
        **layout: Unpack[Layout],
    ) -> None:
        if isinstance(path, Path):
            table = bench_core.read_table(path, **layout)
            columns, cells = game_of(table)
            super().__init__(cells, opponent, payoffs)
            self.row_names, self.column_names = action_names(table, columns)
            kind = (
                "payoffs, which the row player wins"
                if payoffs
                else "losses, which the row player pays"
            )
            self.read_as = table.read_as(
                f"a {len(cells)} × {len(columns)} game, in {kind}", *columns
            )
            if payoffs:
                self.read_as += f"; losses are counted as {self.stake:g} minus the payoff"
        else:
            cells = setup.rng.random((10, 10)) if path == "random" else np.array(_GAMES[path])
            super().__init__(cells, opponent, payoffs)
            self.row_names = self.column_names = _ACTIONS.get(path)

    def value(self) -> float | None:
        if self.matrix.size > _MOST_SOLVED:
            return None
        paid = remembered(fingerprint("value", self.matrix), lambda: _least_worst_loss(self.matrix))
        return self.stake - paid if self.payoffs else paid


def _least_worst_loss(losses: np.ndarray) -> float:
    """The least v for which some mix of rows pays at most v against every column.

    >>> round(_least_worst_loss(np.array([[0.1, 0.8], [0.6, 0.3]])), 9)
    0.45
    """
    from scipy.optimize import linprog

    (rows, columns), low, width = losses.shape, losses.min(), np.ptp(losses) or 1.0
    found = linprog(
        c=np.append(np.zeros(rows), 1),
        A_ub=np.c_[(losses.T - low) / width, -np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[np.append(np.ones(rows), 0)],
        b_eq=[1],
    )
    return float(low + width * found.fun)
