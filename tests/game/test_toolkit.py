"""Parts of the toolkit that serve both a single game and a batch."""

import numpy as np

from bench_core import RecordedLosses
from bench_core.game import RunningMax
from bench_core.runner.one_run import game_for
from bench_core.runner.single import single_run


def test_a_running_maximum_goes_along_the_rounds_and_on_to_the_next_block():
    sizes = np.array([[3.0, 1.0], [1.0, 2.0]])
    of_columns, of_games = RunningMax(), RunningMax(batch_shape=(2,))
    assert of_columns(sizes).tolist() == [[3, 1], [3, 2]]
    assert of_games(sizes).tolist() == [[3, 3], [1, 2]]
    assert of_games(np.array([[0.0], [2.5]])).tolist() == [[3], [2.5]]


def test_the_floor_is_that_of_a_sequence_which_the_game_puts_in_place_of_its_own():
    class WithAFloor(RecordedLosses):
        def floor(self, rounds):
            return rounds / 2

    game = game_for(single_run("hedge", np.zeros((3, 2)), 3))
    game.sequence = WithAFloor(np.zeros((3, 2)))
    assert game.guides(np.array([1.0, 3.0]))["floor"].tolist() == [0.5, 1.5]
