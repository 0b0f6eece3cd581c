"""Checking that the matches which one `Game` plays are alike in all that it reads of the first."""

import inspect
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bench_core.compiler.players import contract_of
from bench_core.contracts.claims import claims_of
from bench_core.game.alongside import games_of, learners_start_alike
from bench_core.game.base import Game
from bench_core.stacking import Apart, agreed


class Likeness:
    """Raises `Apart` unless the sequences, and the twins, agree on what their classes declare.

    An attribute that is annotated as an array may differ, since a game takes it from each.
    """

    def __init__(self, game: Game) -> None:
        agreed([match.is_drawn for match in game.match.batch])
        if not learners_start_alike(game):
            agreed([(_declared(each.twin), claims_of(each.twin)) for each in games_of(game)])
        self._sequences = game.match.sequences
        # A class's further arrays are no game's business, and may hold a whole data set.
        self._arrays = _names_in(contract_of(type(game.sequence))).arrays
        self._at_first = self._of_sequences()
        if any(isinstance(each, np.ndarray) for each in _declared(game.sequence)):
            raise Apart  # it would be taken for an entry for each game

    def require_still(self) -> None:
        """Playing must not have changed them, since the game may have read them before or after."""
        agreed([self._at_first, self._of_sequences()])

    def _of_sequences(self) -> tuple[list[Any], list[bytes]]:
        arrays = (getattr(e, name, None) for e in self._sequences for name in self._arrays)
        copies = [np.asarray(each).tobytes() for each in arrays if each is not None]
        return agreed([*map(_declared, self._sequences)]), copies


class _Names(NamedTuple):
    """The public attributes that a class and its bases name."""

    arrays: set[str]
    others: set[str]


def _declared(player: Any) -> list[Any]:
    return [getattr(player, name, None) for name in _names_in(player.__class__).others]


@cache
def _names_in(cls: type) -> _Names:
    names, arrays = set[str](), set[str]()
    for base in cls.__mro__:
        hints = inspect.get_annotations(base)
        names |= hints.keys() | {n for n, v in vars(base).items() if not hasattr(v, "__get__")}
        # An annotation may be text that only a type checker can evaluate.
        arrays |= {name for name, hint in hints.items() if "ndarray" in str(hint).lower()}
    public = {name for name in names if not name.startswith("_")}
    return _Names(public & arrays, public - arrays)
