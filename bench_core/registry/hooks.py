"""The pluggy hooks. A plugin names a module of implementations in the `bench.hooks` group.

An implementation that raises is reported once as a warning, and the others still run.
"""

from collections.abc import Callable, Generator, Iterable, Mapping
from functools import cache, wraps
from importlib import metadata
from types import ModuleType
from typing import Any

import pluggy

from bench_core.errors import describe, warn

hookimpl = pluggy.HookimplMarker("bench")
"""Marks a function as the implementation of the hook of its name."""
_hookspec = pluggy.HookspecMarker("bench")

Offer = tuple[str, str, Callable[[], Any]]


class Hooks:
    @_hookspec
    def bench_components(self, kind: str) -> Iterable[Offer] | None:
        """Offer components of a kind that `bench list` shows, such as "learners".

        Each is (name, distribution, loader), and the loader is called only when it is needed.
        """

    @_hookspec
    def bench_metrics(
        self, run: Mapping[str, Any], curve: Mapping[str, Any]
    ) -> Mapping[str, float | str | None] | None:
        """New columns for a finished run, from its row and its curve (arrays by name)."""

    @_hookspec
    def bench_run_finished(self, run: Mapping[str, Any]) -> None:
        """A run has been stored, and has its last verdict. Called in the main process."""

    @_hookspec
    def bench_report_section(self, results: Any) -> tuple[str, str] | None:
        """A section for the report, from the `Results`: its title and its HTML."""


class _EntryPoints:
    @hookimpl
    def bench_components(self, kind: str) -> list[Offer]:
        return [
            (point.name, _distribution_name(point.dist), point.load)
            for point in _entry_points().select(group=f"bench.{kind}")
        ]


_entry_points = cache(metadata.entry_points)


@cache
def _distribution_name(distribution: metadata.Distribution | None) -> str:
    return distribution.name if distribution else "unknown"


@cache
def manager() -> pluggy.PluginManager:
    plugins = pluggy.PluginManager("bench")
    plugins.add_hookspecs(Hooks)
    plugins.register(_EntryPoints(), "entry-points")
    for point in _entry_points().select(group="bench.hooks"):
        name = f"{_distribution_name(point.dist)}:{point.name}"
        _guarded(name, lambda: register(plugins, point.load(), name))  # noqa: B023
    return plugins


def register(plugins: pluggy.PluginManager, plugin: object, name: str) -> None:
    """What is registered is a stand-in for the plugin, whose implementations never raise."""
    stand_in = ModuleType(name)
    for member in dir(plugin):
        if (options := plugins.parse_hookimpl_opts(plugin, member)) is not None:
            is_wrapper = options.get("wrapper") or options.get("hookwrapper")
            setattr(stand_in, member, _never_raising(name, getattr(plugin, member), is_wrapper))
    try:
        plugins.register(stand_in, name)
        plugins.check_pending()
    except pluggy.PluginValidationError:
        plugins.unregister(name=name)
        raise


def call(hook: str, **arguments: Any) -> list[Any]:
    """What each implementation of a hook returned, other than None, in order of registration."""
    return list(getattr(manager().hook, hook)(**arguments) or [])[::-1]


def is_implemented(hook: str) -> bool:
    return bool(getattr(manager().hook, hook).get_hookimpls())


def _never_raising(plugin: str, function: Any, is_wrapper: object) -> Callable[..., Any]:
    def plain(*arguments: Any) -> Any:
        return _guarded(plugin, function, *arguments)

    def wrapper(*arguments: Any) -> Generator[None, Any, Any]:
        return (yield from _guarded_wrapper(plugin, function, *arguments))

    return wraps(function)(wrapper if is_wrapper else plain)


def _guarded_wrapper(
    plugin: str, wrapper: Callable[..., Generator[None, Any, Any]], *arguments: Any
) -> Generator[None, Any, Any]:
    """If a wrapper fails, the other implementations' answers stand."""
    steps = wrapper(*arguments)
    has_started = _guarded(plugin, lambda: [next(steps)])
    answers = yield

    def finish() -> Any:
        try:
            steps.send(answers)
        except StopIteration as end:
            return end.value
        raise RuntimeError("a wrapper must yield exactly once")

    changed = _guarded(plugin, finish) if has_started else None
    return answers if changed is None else changed


def _guarded(plugin: str, action: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return action(*arguments)
    except (Exception, SystemExit) as error:
        message = f"The hook plugin '{plugin}' failed: {describe(error)}"
        warn(message)
        return None
