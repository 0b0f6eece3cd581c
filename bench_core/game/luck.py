"""Which parts of a run have drawn random numbers.

A part that has drawn none, and can reach no generator but those that are watched, does the same in
every repeat, so the referee knows that without comparing repeats.
"""

import ctypes
import random
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
import rich.style  # noqa: F401  # its import draws a number, which must not fall within a game

from bench_core.seeding import Generator

Role = Literal["sequence", "order", "learner", "move"]
"""Who draws: the sequence, the referee as it arranges the sequence, the learner, or the referee
as it draws the learner's move."""
_TWISTER_BYTES = 4 * 625
"""The words of numpy's global generator, and its position among them."""


class Luck:
    """Watches a run's generators, and the global ones, which any player may have used."""

    def __init__(
        self,
        make_referees: Callable[[], Generator],
        unseen: Mapping[Role, str] | None = None,
        has_fixed_seed: bool = False,
        watches_globals: bool = True,
    ) -> None:
        """`make_referees` gives the referee's own generator, which most games never ask for.

        `unseen` has the roles whose code can reach other sources of chance, and names one each.
        `has_fixed_seed` says that the learner seeds such a source itself. A batch watches the
        global generators for all its games, which then need not.
        """
        self.unseen, self.has_fixed_seed = unseen or {}, has_fixed_seed
        self._watched: list[tuple[Role, Generator, Any]] = []
        self._noted: set[Role] = set()
        self._make_referees = make_referees
        self._referees: Generator | None = None
        self._referees_role: Role | None = "order"
        self._global_state = global_state() if watches_globals else None

    def watch(self, role: Role, rng: Generator) -> Generator:
        self._watched.append((role, rng, rng.position()))
        return rng

    @property
    def referees(self) -> Generator:
        """The referee's own generator."""
        if self._referees is None:
            self._referees = self._make_referees()
            if self._referees_role:
                self.watch(self._referees_role, self._referees)
        return self._referees

    def stop_watching(self, role: Role) -> None:
        self._watched = [each for each in self._watched if each[0] != role]
        if role == self._referees_role:
            self._referees_role = None

    def begin_play(self) -> None:
        """From here on the referee's generator draws moves, and does not arrange the sequence."""
        if self._referees is not None:
            if self.has_drawn("order"):
                self.note_draw("order")
            self._watched = [("move" if r == "order" else r, *rest) for r, *rest in self._watched]  # type: ignore[misc]
        self._referees_role = self._referees_role and "move"

    def note_draw(self, role: Role) -> None:
        self._noted.add(role)

    def has_drawn(self, *roles: Role) -> bool:
        """Whether any of these has drawn from a generator of its own."""
        if not self._noted.isdisjoint(roles):
            return True
        for role, rng, first in self._watched:
            if role in roles and rng.position() != first:
                self._noted.add(role)
                return True
        return False

    def generators(self, role: Role) -> list[Generator]:
        """Those that it has been given so far."""
        return [rng for owner, rng, _ in self._watched if owner == role]

    def positions(self, role: Role) -> list[Any]:
        """Two of these are equal if it has drawn nothing between them."""
        return [rng.position() for rng in self.generators(role)]

    def may_vary(self, *roles: Role) -> bool:
        """Whether any of these can do something else in another repeat."""
        if not self.unseen.keys().isdisjoint(roles) or self.has_drawn(*roles):
            return True
        return self._global_state is not None and global_state() != self._global_state


def global_state() -> Any:
    """Of numpy's global generator, and of Python's."""
    bits = np.random.get_bit_generator()  # type: ignore[attr-defined, no-untyped-call, unused-ignore]
    if not isinstance(bits, np.random.MT19937):
        return repr(bits.state), random.getstate()
    # Its `state` takes fifty times as long to read, and a search asks for every small game.
    return ctypes.string_at(bits.ctypes.state_address, _TWISTER_BYTES), random.getstate()
