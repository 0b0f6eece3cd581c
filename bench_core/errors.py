"""The exceptions and the warning that cross the boundary between the core, plugins and users."""

import difflib
import os
import traceback
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_LIBRARIES = frozenset({"numpy", "scipy", "numba", "pandas", "sklearn"})
"""An error inside one of these is placed at the line that called it."""


class InputError(ValueError):
    """Something the user wrote or supplied cannot be used. The message says what and where."""


class NotApplicable(Exception):
    """Raised by `bound` when a hypothesis of the theorem fails. The message names it."""


class CannotPlay(Exception):
    """Raised by a learner's constructor to skip a sequence. The message is the reason."""


class FoulPlay(Exception):
    """A player broke the rules of the game.

    Compiled code cannot format text, so the arguments are a template and its values.
    """

    def __str__(self) -> str:
        return str(self.args[0]).format(*self.args[1:]) if self.args[1:] else str(self.args[0])


class NotFinite(FoulPlay, ArithmeticError):
    """A player's move held NaN or infinity."""


class NotMeasured(BaseException):
    """A theorem read a name that was not measured from round 1. The referee then starts again.

    It is not an Exception, so that no `except` in a bound can swallow it.
    """


class Fault(AssertionError):
    """A check found that a component breaks its contract. The message tells its author how."""


class Irrelevant(Exception):
    """A check does not apply to this component. The message says why."""


class BenchWarning(UserWarning):
    """Something the user should know, which does not stop the work."""


class RunsInterpreted(BenchWarning):
    """A class that asked to be compiled is not."""


class WideBracket(BenchWarning):
    """A comparator was not found exactly enough for the digits that are shown."""


class FolderNotice(BenchWarning):
    """About a results folder as it is now, and not about the results, so it is not stored."""


_recorders: ContextVar[tuple[dict[str, None], ...]] = ContextVar("recorders", default=())


def warn(message: str, kind: type[BenchWarning] = BenchWarning) -> None:
    """Tell the user something, and go on. It is shown once, and stored with the results."""
    for recorded in _recorders.get() if kind is not FolderNotice else ():
        recorded[message] = None
    warnings.warn(message, kind, stacklevel=2)


@contextmanager
def recording_warnings(earlier: Iterable[str] = ()) -> Iterator[Collection[str]]:
    """Gives the messages that `warn` gets inside, each once, after some earlier ones."""
    recorded = dict.fromkeys(earlier)
    token = _recorders.set((*_recorders.get(), recorded))
    try:
        yield recorded.keys()
    finally:
        _recorders.reset(token)


def suggestion(name: str, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest choice, or else all of them."""
    known = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(name.casefold(), known, n=1):
        return f"Did you mean '{known[nearest[0]]}'?"
    if not known:
        return "There are none."
    shown = list(known.values())[:40]
    return f"Choose from: {', '.join(shown)}{', ...' if len(known) > len(shown) else '.'}"


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place in a plugin that it passed through."""
    if isinstance(error, FoulPlay | InputError):
        return str(error)
    ours = "<", str(Path(__file__).parent)
    frames = traceback.extract_tb(error.__traceback__)
    frames = traceback.StackSummary(f for f in frames if not f.filename.startswith(ours))
    plugins = [frame for frame in frames if _LIBRARIES.isdisjoint(Path(frame.filename).parts)]
    own = [frame for frame in plugins if "site-packages" not in frame.filename] or plugins or frames
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {_without_private_folders(str(error))}{place}"


def _without_private_folders(message: str) -> str:
    """A reason is stored in results, which are sent on."""
    for folder, shown in ((Path.cwd(), ""), (Path.home(), f"~{os.sep}")):
        message = message.replace(f"{folder}{os.sep}", shown) if folder.name else message
    return message
