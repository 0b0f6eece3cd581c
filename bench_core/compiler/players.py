"""Deciding whether some players meet compiled or interpreted."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from bench_core import clock
from bench_core.compiler.functions import is_switched_off
from bench_core.compiler.refusals import CannotCompile
from bench_core.errors import RunsInterpreted, warn
from bench_core.records import changed


class Players:
    """Some players, ready for an `accelerated` loop.

    They are compiled only if all of them ask for it and numba accepts all of them. A loop may call
    the abstract methods of a player's contract: its most basic abstract class, or else the one
    that is given with it in a pair.
    """

    def __init__(self, *entrants: Any, allow_compiling: bool = True) -> None:
        players = [e if isinstance(e, tuple) else (e, contract_of(type(e))) for e in entrants]
        self.players = [player for player, _ in players]
        self.compiled = False
        self._take_turn: Callable[[], None] | None = None
        if (
            allow_compiling
            and not is_switched_off()
            and all(player.compiled for player in self.players)
        ):
            handles = [_handle(player, contract) for player, contract in players]
            if all(handles):
                self.players, self.compiled = handles, True

    def _copies(
        self,
        own_generators: Sequence[np.random.Generator],
        new_generators: Sequence[Callable[[], np.random.Generator]],
    ) -> list["Players"]:
        """A lone compiled player, before it plays, once more for each new generator.

        That takes the place of the one that it holds, which must be among `own_generators`.
        The list is empty if it cannot be copied.
        """
        if not self.compiled or len(self.players) > 1:
            return []
        from bench_core.compiler.copies import CannotCopy, Copies

        try:
            turn_to = Copies(self.players[0], own_generators, new_generators).turn_to
        except CannotCopy:
            return []
        self._take_turn = partial(turn_to, 0)
        places = range(1, 1 + len(new_generators))
        return [changed(self, _take_turn=partial(turn_to, place)) for place in places]

    def _cannot_change(self, player: Any, name: str, only_its_length: bool) -> bool:
        """Whether the compiler has ruled out that playing changes a player's attribute."""
        parts = (part for each in self.players for part in each.parts()) if self.compiled else ()
        return any(part.cannot_change(player, name, only_its_length) for part in parts)

    def write_back(self) -> None:
        """Give the players' Python objects the state that compiled play has left."""
        if self._take_turn:
            self._take_turn()
        for player in self.players if self.compiled else ():
            player.write_back()

    def run(self, loop: Callable[..., Any], *arguments: Any) -> Any:
        """Call `loop` with the players and then the arguments."""
        if self._take_turn:
            self._take_turn()
        function = loop if self.compiled else vars(loop)["compiled_twin"]
        return function(*self.players, *arguments)


def contract_of(cls: type) -> type:
    """The most basic of a class's bases that has a `setting`, or else any, and abstract methods."""
    abstract = [base for base in cls.__mro__ if vars(base).get("__abstractmethods__")]
    return ([base for base in abstract if hasattr(base, "setting")] or abstract or [cls])[-1]


@cache
def _handle_class() -> Any:
    """Importing numba is part of compiling."""
    with clock.paused():
        from bench_core.compiler.handles import Handle

    return Handle


def _handle(player: Any, contract: type) -> Any:
    try:
        return _handle_class()(player, contract)
    except CannotCompile as refusal:
        name = getattr(player, "stands_for", type(player).__name__)
        message = f"{name} runs interpreted: numba cannot compile {refusal}"
        warn(message, RunsInterpreted)
        return None
