"""The other games of a batch that one `Game` plays, each with its own learner and stopwatch."""

import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from bench_core import clock
from bench_core.records import changed

if TYPE_CHECKING:
    from bench_core.game.base import Game


class GamesAlongside:
    """Each is a shallow copy of the first game with another match, and keeps no score."""

    def __init__(self, first: "Game") -> None:
        """The first game has just built its learner and its twin."""
        self._first = weakref.ref(first)  # a cycle would keep the game's arrays after it ends
        self.learners_start_alike = not first.match.luck.has_drawn("learner")
        self._has_played = False

    @property
    def first(self) -> "Game":
        first = self._first()
        assert first
        return first

    @cached_property
    def games(self) -> list["Game"]:
        empty = changed(self.first, _games_alongside=None, _recorder=None)
        for name in ("twin", "learner", "_stand_in", "players"):
            vars(empty).pop(name, None)
        return [
            changed(empty, match=match, sequence=match.sequence, stopwatch=clock.Stopwatch())
            for match in self.first.match.alongside
        ]

    def play(self, loop: Callable[..., Any], arguments: Sequence[Any]) -> None:
        """Call the loop for each game, the first included, with its own row of each array.

        A fault needs no round here, since a batch that has one is played again game by game.
        """
        first = self.first
        if not self._has_played:
            self._copy_compiled_learner(first)
        self._has_played = True
        rows = (each if isinstance(each, np.ndarray) else repeat(each) for each in arguments)
        for game, *own in zip(games_of(first), *rows, strict=False):
            game.match.before_playing(first.horizon)
            players = game.players
            with game.stopwatch:
                players.run(loop, first._cursor, *own)

    def _copy_compiled_learner(self, first: "Game") -> None:
        if self.learners_start_alike and not (first.is_adaptive or first._recorder):
            new_generators = [match.learner_rng for match in first.match.alongside]
            copies = first.players._copies(first.match.luck.generators("learner"), new_generators)
            for game, players in zip(self.games, copies, strict=False):
                game.learner, game.players = first.learner, players


def games_of(game: "Game") -> list["Game"]:
    """One for each of its matches, the first being itself."""
    return [game, *game._games_alongside.games] if game._games_alongside else [game]


def learners_start_alike(game: "Game") -> bool:
    """Whether it plays a batch, and the constructor would build the same learner for each game."""
    return bool(game._games_alongside and game._games_alongside.learners_start_alike)
