"""Which moves a learner's claims read, so that only its first game is played again for them."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_moves: ContextVar[dict[Hashable, set[str]]] = ContextVar("moves")


@contextmanager
def remembering() -> Iterator[None]:
    """For the games of one command, which must not keep a user's classes alive after it."""
    token = _moves.set({})
    try:
        yield
    finally:
        _moves.reset(token)


def moves_read(*key: Hashable) -> set[str]:
    """The moves that claims have read in earlier games of this kind, for the caller to add to."""
    return _moves.get({}).setdefault(key, set())
