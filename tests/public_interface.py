"""All that a user's program may lean on, a line each. Run it to add new lines to the list."""

import importlib
import inspect

import typer

from bench_core import play
from bench_core.cli.app import app
from bench_core.referee.outcome import COLUMNS
from bench_core.registry import catalogue, hooks
from bench_core.registry.parameters import BASES, parameters_of
from bench_core.suite.plan import KEYS, rank_choices
from tests.support import FIXTURES

LIST = FIXTURES / "public_interface.txt"
MODULES = (
    "bench_core",
    "bench_core.game",
    "bench_core.maths",
    "bench_core.testing",
    "bench_core.dashboard",
)
HELD_OUT = {"use": "moons", "test_fraction": 0.25}
GAMES = [
    ("fixed-share", "shifting-experts"),
    ("hedge", {"use": "fair-coins", "experts": 2}),
    ("halving", "realizable-advice"),
    ("ridge", "simple-forecasters"),
    ({"use": "perceptron", "passes": 2}, HELD_OUT),
    ("vovk-azoury-warmuth", "linear-targets"),
    ("ogd", "orthogonal"),
    ("sgd", HELD_OUT | {"order": "resampled"}),
    ("svm", HELD_OUT),
    ("gradient-descent", "linear-targets"),
    ("aci", "iid-scores"),
]


def arguments(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        how = "keyword" if each.kind >= each.KEYWORD_ONLY else f"position {place}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"python {name}({each.name}{default}), {how}"


def members(name, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("bench_core")]
    declared = {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}
    for key in declared:
        if key == "__init__" or not key.startswith("_"):
            yield f"python {name}.{key}"
            if inspect.isfunction(method := getattr(cls, key, None)):
                yield from arguments(f"{name}.{key}", method)


def python_lines():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            yield f"python {full}"
            if inspect.isclass(value):
                yield from members(full, value)
            elif inspect.isfunction(value):
                yield from arguments(full, value)
    yield from (f"hook {line[7:]}" for line in members("Hooks", hooks.Hooks))


def other_lines():
    for name, command in typer.main.get_command(app).commands.items():
        for each in command.params:
            yield from (f"command {name} {flag}" for flag in (*each.opts, *each.secondary_opts))
    yield from (f"key {key}" for key in KEYS)
    yield from (
        f"key rank_by = {value}" for value in rank_choices(catalogue.loadable("settings").values())
    )
    yield from (f"column {name}: {kind}" for name, kind in COLUMNS.items())
    for kind in catalogue.KINDS:
        for entry in catalogue.entries(kind):
            if entry.distribution == "regret-bench":
                title = f"{catalogue.SINGULAR[kind]} {entry.name}"
                keys = parameters_of(entry.load()) if kind in BASES else ()
                keys = [f"trace {n}" for n in entry.load().trace] if kind == "settings" else keys
                yield from [title, *(f"{title} {key}" for key in keys)]


def result_lines():
    """The columns that games really give, as opposed to those that are declared."""
    for learner, sequence in GAMES:
        outcome = play(learner, sequence, 20, compiled=False)
        own = outcome.row.keys() - COLUMNS.keys()
        yield from (f"column {name} of {outcome.setting}" for name in own)
        for table, columns in outcome.tables.items():
            yield from (f"column {name} in the {table} of {outcome.setting}" for name in columns)


def current():
    return {*python_lines(), *other_lines(), *result_lines()}


def promised():
    return set(LIST.read_text("utf-8").splitlines())


if __name__ == "__main__":
    LIST.write_text("\n".join(sorted(promised() | current())) + "\n", encoding="utf-8")
