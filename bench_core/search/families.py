"""The families of games that a learner can be tried on, and one game of a family."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bench_core.contracts.claims import Claim, claims_of
from bench_core.contracts.search import Search
from bench_core.contracts.setting import Setting
from bench_core.errors import InputError, describe
from bench_core.registry import catalogue, pairing
from bench_core.registry.parameters import fields_of
from bench_core.registry.specifying import specify
from bench_core.registry.specs import Spec
from bench_core.runner.one_run import game_for
from bench_core.runner.single import single_run
from bench_core.search import last_game
from bench_core.search.draws import pick

Conditions = Mapping[str, Any]
PARAMETER = "learner."
"""A condition whose name begins so is a parameter of the learner."""
SAMPLE_ROUNDS = 24
_DELAYS = [0, 0, 1, 3, 10, 50]
_USUAL_SCALES = (0.005, 200)


@dataclass(eq=False)
class Family:
    """One `Search` of a setting, with the conditions that suit this learner."""

    setting: Setting
    search: Search
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    scales: tuple[float, float] = (1.0, 1.0)
    smallest: tuple[int, int] = (1, SAMPLE_ROUNDS)
    """A width and a horizon at which the claim applies, if it leaves out the smallest games."""

    @property
    def place(self) -> int:
        """Which of its setting's searches it is; -1 for a sequence of the user's."""
        return next((n for n, each in enumerate(self.setting.searches) if each is self.search), -1)

    @property
    def plainest(self) -> Conditions:
        return {name: values[0] for name, values in self.choices.items()}

    def with_plainest_data(self, conditions: Conditions) -> Conditions:
        """Only the parameters, the scale and the delay stay as they are."""
        kept = (n for n in conditions if n in ("scale", "delay") or n.startswith(PARAMETER))
        return {**self.plainest, **{name: conditions[name] for name in kept}}

    def drawn(self, rng: np.random.Generator) -> Conditions:
        return {n: pick(rng, own) if len(own) > 1 else own[0] for n, own in self.choices.items()}

    def width_for(self, asked: int | None, usual: int) -> int:
        """The width that was asked for, if these games can vary it; or the nearest to `usual`."""
        narrowest, widest = self.search.widths
        nearest = min(max(usual, narrowest, self.smallest[0]), widest)
        return asked if asked and narrowest < widest else nearest

    def columns(self, width: int) -> int:
        return width + self.search.extra_columns

    def sample(self, conditions: Conditions, width: int, rounds: int, seed: int = 0) -> "Candidate":
        """A game of random cells."""
        rows = min(rounds, self.search.population or rounds)
        table = np.random.default_rng(seed).random((rows, self.columns(width)))
        return Candidate(self, conditions, table, rounds)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One game to try."""

    family: Family
    conditions: Conditions
    table: np.ndarray
    horizon: int
    """The number of rows, unless rounds are drawn from them."""

    @property
    def width(self) -> int:
        return self.table.shape[1] - self.family.search.extra_columns

    @property
    def parameters(self) -> dict[str, Any]:
        """The learner's, where they are not its defaults."""
        return {
            name.removeprefix(PARAMETER): value
            for name, value in self.conditions.items()
            if name.startswith(PARAMETER) and value != self.family.choices[name][0]
        }

    @property
    def far_values(self) -> dict[str, Any]:
        """Those parameters, and a scale that few would meet in practice."""
        scale, (least, most) = self.conditions.get("scale", 1.0), _USUAL_SCALES
        is_far = self.family.scales != (1, 1) and not least <= scale <= most
        return self.parameters | ({"scale": scale} if is_far else {})

    @property
    def game_conditions(self) -> dict[str, Any]:
        return {n: value for n, value in self.conditions.items() if not n.startswith(PARAMETER)}

    def with_table(self, table: np.ndarray) -> "Candidate":
        horizon = self.horizon if self.family.search.population else len(table)
        return Candidate(self.family, self.conditions, table, horizon)

    def at_length(self, rounds: int) -> "Candidate":
        """The same game, stretched or squeezed."""
        if self.family.search.population:
            return Candidate(self.family, self.conditions, self.table, rounds)
        return self.with_table(self.table[np.arange(rounds) * self.horizon // rounds])

    def save_for_crash_report(self, seed: int = 0, repeat: int = 0) -> np.ndarray:
        """Call this before the learner meets it. Returns a copy of the table, free to change."""
        if not last_game.current:
            return self.table.copy()
        family = self.family
        description = family.setting.name, family.place, family.choices, self.conditions
        return last_game.current.write((*description, self.horizon, seed, repeat), self.table)

    def entry(self) -> dict[str, Any]:
        """As a suite would list it, but that `use` may be the sequence itself."""
        keywords = self.game_conditions
        delay = keywords.pop("delay", 0)
        try:
            made = self.family.search.sequence(self.table, **keywords)
        except Exception as error:
            raise InputError(
                f"The `Search` of the setting '{self.family.setting.name}' cannot make a game "
                f"with the `conditions` {keywords}: {describe(error)}"
            ) from error
        entry = dict(made) if isinstance(made, Mapping) else {"use": made}
        return entry | ({"delay": delay} if delay else {})


def families_of(learner: Spec, setting: Setting, claim: str | None = None) -> list[Family]:
    """Those of a setting's families that this learner can play, with conditions for one claim."""
    found = []
    for search in setting.searches:
        family = Family(setting, search)
        with suppress(AttributeError):  # the conditions ask what only another kind of learner has
            _choose(family, learner, (learner.theorem or learner).cls)
            sample = family.sample(family.plainest, search.widths[0], 2)
            if pairing.pairing_of(learner.cls, specify("sequences", sample.entry()).cls):
                _choose(family, learner, theorem := _instance(learner, sample, claim))
                if theorem.against_adaptive or not search.is_adaptive:
                    found.append(family)
    return found


def settings_for(learner: Spec, name: str | None) -> Iterator[Setting]:
    """The setting that is named; or else the learner's own, and then the others."""
    own = pairing.setting_named(name) if name else pairing.setting_of(learner.cls)
    if not (own and own.searches):
        whose = f"The setting '{name}'" if name else f"The setting of '{learner.name}'"
        raise InputError(f"{whose} has no `search`.")
    yield own
    if not name:
        yield from (each for each in catalogue.loadable("settings").values() if each is not own)


def _choose(family: Family, learner: Spec, theorem: Any) -> None:
    search = family.search
    family.choices = dict(search.conditions(theorem)) if search.conditions else {}
    family.scales = search.scales(theorem) if search.scales else family.scales
    if theorem.handles_delay:
        sample = family.sample(family.plainest, search.widths[0], 2)
        options = specify("sequences", sample.entry()).cls.options
        if options and "delay" in fields_of(options):
            family.choices["delay"] = _DELAYS


def _instance(learner: Spec, sample: Candidate, claim: str | None) -> Any:
    """A learner's hypotheses may depend on its parameters. If it cannot be built, its class."""
    sample.save_for_crash_report()
    with suppress(Exception):
        twin = game_for(single_run(learner, sample.entry(), sample.horizon)).twin
        stated = next((each for each in claims_of(twin) if each.name == claim), None)
        return _with_hypotheses_of(stated, twin) if stated else twin
    return (learner.theorem or learner).cls


def _with_hypotheses_of(claim: Claim, learner: Any) -> Any:
    """A setting's `conditions` read a theorem's hypotheses from a learner's attributes."""
    losses = claim.loss_range
    vars(learner).update(
        bounded_quantity=claim.quantity,
        in_expectation=claim.in_expectation,
        failure_probability=claim.failure_probability,
        handles_delay=claim.handles_delay,
        against_adaptive=claim.against_adaptive,
        loss_range=losses,
        reward_range=losses and (1 - losses[1], 1 - losses[0]),
    )
    return learner
