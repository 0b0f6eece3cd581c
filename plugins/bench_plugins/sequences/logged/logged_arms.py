from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Unpack

import numpy as np
from annotated_types import Ge, Le

import bench_core
from bench_core import InputError, Layout, Setup, Table, counted, listed, warn
from bench_core.game import limits
from bench_plugins.sequences.table_arms import scaled
from bench_plugins.sequences.table_features import (
    MOST_CATEGORIES,
    Missing,
    on_one_scale,
    read_features,
)
from bench_plugins.settings.logged import RecordedLog

UNIFORM = "uniform"
_MOST_WORDS = 50


class LoggedArms(RecordedLog):
    """Your own log, in the file's order: each row has an `action`, its `reward` and `propensity`.

    The propensity is the chance with which that action was taken. Write "uniform" if all were
    equally likely. The arms are the actions in sorted order, unless `arms` lists or counts them.
    Rewards outside [0, 1] need the `reward_range` in which they were known to lie.

    The other columns are the context, which only contextual learners see. A column of up to 50
    different words counts as `categories`. `missing` and `standardise` are as in `labelled-arms`.
    `reward_model` is a constant guess at the reward, for `value_dr`.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        action: str,
        reward: str,
        propensity: str | None = None,
        arms: Annotated[int, Ge(1), Le(MOST_CATEGORIES)] | list[str] | None = None,
        reward_range: tuple[float, float] | None = None,
        reward_model: float | None = None,
        categories: list[str] | None = None,
        missing: Missing | None = None,
        standardise: bool | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        table = bench_core.read_table(path, **layout)
        action, reward = table.find(action), table.find(reward)
        actions, self.arm_names = _actions(table, action, arms)
        chances, used = _propensities(table, propensity, len(self.arm_names), action, reward)
        if len({*used}) < len(used):
            raise InputError(f"{table.file}: `action`, `reward` and `propensity` must differ.")
        rewards = _rewards(table, reward, reward_range)
        super().__init__(actions, rewards, chances, arms=len(self.arm_names))
        self.scaled_from, (low, high) = reward_range, reward_range or (0.0, 1.0)
        if reward_model is not None:
            if not low <= reward_model <= high:
                raise InputError(f"`reward_model` must lie between {low:g} and {high:g}.")
            self.reward_model = (reward_model - low) / (high - low)
        if missing == "skip":
            raise InputError('Skipping rows would bias a log. Set `missing` to "mean" or a number.')
        numbers, words = _context_columns(table, used, categories or [])
        # The context is read when a learner first needs it, so its faults stop no bandit.
        kept = {name: table.columns[name] for name in (reward, *numbers, *words)}
        context = replace(
            table, columns=kept, layout={**layout, "index": [], "where": {}, "columns": numbers}
        )
        self._read_context = partial(read_features, context, reward, [*words], missing)
        self._standardise = standardise
        self.dimension = len(numbers) + sum(words.values())
        names = [*numbers, *words]
        what = f"a log of {counted(len(table), 'row')} and {counted(self.arms, 'arm')}"
        context_is = f"the context is {listed(names)}" if names else "no context"
        what += f" ({listed(list(self.arm_names))}); {context_is}"
        self.read_as = table.read_as(what, *used, *names)

    @cached_property
    def _features(self) -> np.ndarray:
        size = len(self.actions) * self.dimension
        limits.require_at_most(size, limits.STORED_VALUES, "Rows × features")
        found = self._read_context()
        return on_one_scale(found.table, found.numbers, found.values, self._standardise)

    def block(self, start: int, stop: int) -> np.ndarray:
        return self._features[start:stop] if self.dimension else np.empty((stop - start, 0))


def _actions(table: Table, name: str, arms: int | list[str] | None) -> tuple[np.ndarray, list[str]]:
    codes, seen = table.classes(name)
    if len(seen) > MOST_CATEGORIES:
        raise InputError(
            f"{table.file}: column '{name}' has {len(seen):,} different values, and a log may have "
            f"{MOST_CATEGORIES:,} actions."
        )
    if isinstance(arms, int):
        counted_from_0 = [*map(str, range(arms))]
        unseen = (f"unseen {n + 1}" for n in range(arms - len(seen)))
        arms = counted_from_0 if {*seen} <= {*counted_from_0} else [*seen[:arms], *unseen]
    names = arms or seen
    places = {each.casefold(): place for place, each in enumerate(names)}
    if len(places) < len(names):
        raise InputError("`arms` lists an action twice.")
    for code, each in enumerate(seen):
        if each.casefold() not in places:
            cell = table.cell(name, int(np.argmax(codes == code)))
            raise InputError(f"{cell}: {each!r} is not among the {len(names):,} `arms`.")
    return np.array([places[each.casefold()] for each in seen])[codes], names


def _propensities(
    table: Table, name: str | None, arms: int, *others: str
) -> tuple[np.ndarray, list[str]]:
    """With the columns that are used so far."""
    if name is None:
        raise InputError(
            f"{table.file}: was each of the {arms:,} actions equally likely in every row? If so, "
            f'set `propensity` to "{UNIFORM}". If not, set it to the column that holds the chance '
            "with which each action was taken. Without either, the log cannot be replayed."
        )
    if name == UNIFORM and name not in table.columns:
        counts = np.unique(table.classes(others[0])[0], return_counts=True)[1]
        counts, even = np.pad(counts, (0, arms - len(counts))), len(table) / arms
        if np.square(counts - even).sum() / even > arms + 6 * np.sqrt(2 * arms) + 6:
            warn(
                f"{table.file}: the actions were taken from {counts.min():,} to {counts.max():,} "
                "times, which a uniform policy would hardly do. If it was none, no value holds."
            )
        return np.full(len(table), 1 / arms), [*others]
    chances = table.numbers([name := table.find(name)])[:, 0]
    if (is_bad := (chances <= 0) | (chances > 1)).any():
        row = int(is_bad.argmax())
        raise InputError(
            f"{table.cell(name, row)}: a propensity is above 0 and at most 1, not {chances[row]:g}."
        )
    return chances, [*others, name]


def _rewards(table: Table, name: str, limits: tuple[float, float] | None) -> np.ndarray:
    rewards = table.numbers([name])
    if limits is None and (is_outside := (rewards < 0) | (rewards > 1)).any():
        raise InputError(
            f"{table.cell(name, int(is_outside.argmax()))}: the reward is outside [0, 1]. An "
            "interval needs to know the least and greatest that were possible: set `reward_range`."
        )
    return scaled(table, [name], rewards, limits)[:, 0]


def _context_columns(
    table: Table, used: list[str], categories: list[str]
) -> tuple[list[str], dict[str, int]]:
    """The columns of numbers, and those of categories with how many each has."""
    named, apart = [*map(table.find, categories)], {*used, *table.index_columns()}
    wanted = table.listed(table.layout["columns"]) if "columns" in table.layout else table.columns
    numbers, words = [], {}
    for name in dict.fromkeys([*(each for each in wanted if each not in apart), *named]):
        if name not in named and not table.holds_words(name):
            numbers.append(name)
            continue
        count = len({str(each).casefold() for each in table.columns[name].unique().to_pylist()})
        if count <= _MOST_WORDS or name in named:
            words[name] = count
    return numbers, words
