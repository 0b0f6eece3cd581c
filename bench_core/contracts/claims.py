"""The theorems that a learner states: its `bound`, and each method marked with `@claim`."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar, overload

from bench_core.contracts.quantity import Limit
from bench_core.errors import InputError, suggestion
from bench_core.records import changed

Method = TypeVar("Method", bound=Callable[..., Any])
BOUND = "bound"
"""The name of the claim that a learner's `bound` makes."""
_FORM = (
    'Write @claim("quantity") or @claim(in_expectation=True) above a method that takes '
    "(self, trace) and returns one limit for each round."
)
_ARGUMENTS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "in_expectation": (lambda value: isinstance(value, bool), "True or False"),
    "failure_probability": (
        lambda value: value is None or (isinstance(value, float) and 0 < value < 1),
        "a probability between 0 and 1",
    ),
    "all_rounds_at_once": (lambda value: isinstance(value, bool), "True or False"),
    "handles_delay": (lambda value: isinstance(value, bool), "True or False"),
    "against_adaptive": (lambda value: isinstance(value, bool), "True or False"),
    "loss_range": (lambda value: _is_range(value), "(low, high), or None"),
    "reward_range": (lambda value: _is_range(value), "(low, high), or None"),
    "reads": (
        lambda value: isinstance(value, list | tuple) and all(isinstance(n, str) for n in value),
        'a list of attributes\' names, such as ["eta"]',
    ),
    "up_to_constant": (lambda value: isinstance(value, bool), "True or False"),
    "lower_limit": (lambda value: _is_limit(value), "a number, or a function of the trace"),
    "upper_limit": (lambda value: _is_limit(value), "a number, or a function of the trace"),
    "largest_game": (lambda value: value is None or isinstance(value, int), "a whole number"),
    "inherited": (lambda value: isinstance(value, bool), "True or False"),
}


@dataclass(frozen=True)
class Claim:
    """One theorem of one learner, with every default filled in."""

    name: str
    quantity: str
    in_expectation: bool = False
    failure_probability: float | None = None
    all_rounds_at_once: bool = False
    handles_delay: bool = False
    loss_range: tuple[float, float] | None = None
    """For a bandit, the range of 1 - reward."""
    reads: Sequence[str] = ()
    up_to_constant: bool = False
    lower_limit: Limit | None = None
    largest_game: int | None = None
    inherited: bool = True
    upper_limit: Limit | None = None
    against_adaptive: bool = False

    @property
    def is_chance(self) -> bool:
        """Whether it takes many repeats to judge."""
        return bool(self.in_expectation or self.failure_probability)


@overload
def claim(quantity: Method, /) -> Method: ...
@overload
def claim(quantity: str | None = None, **declared: Any) -> Callable[[Method], Method]: ...
def claim(quantity: Any = None, **declared: Any) -> Any:
    """Mark a learner's method as one of its theorems. It returns a limit, as `bound` does.

    `quantity` is a name in the trace, or the name of a method that takes the trace. By default it
    is the setting's usual one. `in_expectation`, `failure_probability`, `all_rounds_at_once`,
    `handles_delay`, `against_adaptive`, `loss_range` and `reward_range` are by default the
    learner's attributes.

    `reads` names attributes of the playing learner, which are copied into `trace.state` after each
    `predict`. `up_to_constant` makes the limit a rate. `lower_limit` is what the quantity never
    falls below, which it takes to refute a mean, and `upper_limit` what it never exceeds, which it
    takes to confirm one. A costly claim can be kept to games of at most `largest_game` rounds ×
    dimension, and `inherited=False` keeps one from subclasses.
    """
    caller = sys._getframe(1)
    place = f"{Path(caller.f_code.co_filename).name}, line {caller.f_lineno}"

    def refuse(fault: str) -> InputError:
        return InputError(f"{place}: {fault} {_FORM}")

    def mark(method: Method) -> Method:
        if not inspect.isfunction(method):
            raise refuse("a claim must be a plain method.")
        try:
            inspect.signature(method).bind("self", "trace")
        except TypeError:
            raise refuse(f"`{method.__name__}` must take just (self, trace).") from None
        vars(method).update(declared_claim=declared, is_interpreted=True)
        return method

    if callable(quantity) and not declared and quantity.__name__ not in caller.f_locals:
        return mark(quantity)
    if quantity is not None:
        if not isinstance(quantity, str):
            raise refuse("a claim limits one quantity, which is given by its name in quotes.")
        declared["quantity"] = quantity
    for key, value in declared.items():
        if key != "quantity" and key not in _ARGUMENTS:
            raise refuse(f"a claim has no argument '{key}'. {suggestion(key, _ARGUMENTS)}")
        if key != "quantity" and not _ARGUMENTS[key][0](value):
            raise refuse(f"'{key}' must be {_ARGUMENTS[key][1]}, not {value!r}.")
    if declared.get("in_expectation") and declared.get("failure_probability"):
        raise refuse(
            "a claim holds in expectation or with a probability, so make these two claims."
        )
    return mark


def _is_limit(value: Any) -> bool:
    return callable(value) or isinstance(value, int | float)


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    return value is None or (is_pair and value[0] <= value[1])


@cache
def claim_names(cls: Any) -> tuple[str, ...]:
    """The claims that a class of learner states: `bound` first, and the rest in their order."""
    written = dict.fromkeys(name for base in reversed(cls.__mro__) for name in vars(base))
    names = [BOUND] if not hasattr(cls.bound, "states_nothing") else []
    for name in written:
        declared = getattr(inspect.getattr_static(cls, name), "declared_claim", None)
        if name != BOUND and isinstance(declared, dict):
            names += [name] if declared.get("inherited", True) or name in vars(cls) else []
    return tuple(names)


def declarations(cls: Any, name: str) -> dict[str, Any]:
    """The arguments of the `@claim` above a method. The learner may declare `bound` a rate."""
    as_a_rate = {"up_to_constant": True} if name == BOUND and cls.up_to_constant else {}
    return as_a_rate | getattr(getattr(cls, name, None), "declared_claim", {})


def claims_of(learner: Any) -> list[Claim]:
    """A learner's claims. Whatever one does not declare comes from the learner's attributes."""
    names = claim_names(learner.__class__)
    if BOUND in vars(learner) and BOUND not in names:
        names = BOUND, *names
    usual = usual_claim(learner)
    return [_completed(learner, name, usual) for name in names]


def usual_claim(learner: Any) -> Claim:
    """What the learner's own attributes declare."""
    if not isinstance(learner.bounded_quantity, str):
        raise InputError(
            f"`bounded_quantity` of {type(learner).__name__} ({line_of(learner.bound)}) must be "
            f"one name, in quotes. For several theorems, give each a method of its own. {_FORM}"
        )
    loss_range = getattr(learner, "loss_range", None)
    if hasattr(learner, "reward_range"):
        loss_range = _as_losses(learner.reward_range)
    return _usual_claim(
        BOUND,
        learner.bounded_quantity,
        learner.in_expectation,
        learner.failure_probability,
        bool(learner.all_rounds_at_once),
        learner.handles_delay,
        tuple(loss_range) if loss_range else None,
        against_adaptive=learner.against_adaptive,
    )


_usual_claim = lru_cache(maxsize=256, typed=True)(Claim)


def _completed(learner: Any, name: str, usual: Claim) -> Claim:
    declared = declarations(learner, name)
    if name != BOUND:
        declared.setdefault("quantity", usual_quantity(learner.__class__))
        # A base class's word on delays was not given for a claim that it never saw.
        if not (_says_of_delays(learner.__class__, name) or "handles_delay" in vars(learner)):
            declared.setdefault("handles_delay", False)
    if declared.get("in_expectation"):
        declared["failure_probability"] = None
    if declared.get("failure_probability"):
        declared["in_expectation"] = False
    if "reward_range" in declared:
        declared["loss_range"] = _as_losses(declared.pop("reward_range"))
    if declared.get("quantity", usual.quantity) == usual.quantity and _states_least(learner):
        declared.setdefault("lower_limit", learner.least_measured)
    return changed(usual, name=name, **declared) if declared else usual


@cache
def _says_of_delays(cls: type, name: str) -> bool:
    """Whether the class that states a claim, or one of its heirs, sets `handles_delay`."""
    nearest = next(b for b in cls.__mro__ if name in vars(b) or "handles_delay" in vars(b))
    return "handles_delay" in vars(nearest)


def _states_least(learner: Any) -> bool:
    return not hasattr(learner.least_measured, "states_nothing")


def title_of(name: str | None, usual: str = "its bound", named: str = "its claim `{}`") -> str:
    """A claim as a sentence calls it. The one that `bound` makes goes without its name."""
    return usual if name in (None, BOUND) else named.format(name)


@cache
def usual_quantity(cls: Any) -> str:
    """That of the setting's own base class."""
    bases = [base for base in cls.__mro__ if hasattr(base, "setting")]
    return bases[-1].bounded_quantity if bases else cls.bounded_quantity


def _as_losses(rewards: Any) -> tuple[float, float] | None:
    return (1 - rewards[1], 1 - rewards[0]) if rewards else None


def line_of(method: Any) -> str:
    """Where a method is written."""
    code = getattr(method, "__code__", None)
    return f"{Path(code.co_filename).name}, line {code.co_firstlineno}" if code else "no file"


def require_one_limit(method: Any, result: Any) -> None:
    """Refuse several limits from one method, with the way to state them."""
    if isinstance(result, dict | tuple):
        kind = type(result).__name__
        raise InputError(
            f"`{method.__name__}` ({line_of(method)}) returns a {kind}. For several theorems, "
            f"give each a method of its own. {_FORM}"
        )
