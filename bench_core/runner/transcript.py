"""A record of what a game asked of a learner, which can be put to fresh learners."""

import copy
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bench_core.compiler.players import contract_of
from bench_core.contracts.problem import Problem
from bench_core.runner.one_run import game_for
from bench_core.suite.runs import Run


class Call(NamedTuple):
    method: str
    arguments: tuple[Any, ...]

    def on(self, learner: Any, arguments: tuple[Any, ...] | None = None) -> Any:
        """A copy of the learner's answer. By default it gets a copy of the arguments."""
        given = copy.deepcopy(self.arguments) if arguments is None else arguments
        answer = getattr(learner, self.method)(*given)
        if isinstance(answer, Iterator):
            (answer,) = deque(answer, maxlen=1)
        return None if self.method == "update" else copy.deepcopy(answer)


@dataclass
class Transcript:
    run: Run
    problem: Problem | None = None
    calls: list[Call] = field(default_factory=list)
    rng: Any = None
    """The generator of the latest fresh learner."""

    def fresh_learner(self) -> Any:
        problem = copy.deepcopy(self.problem)
        assert problem is not None
        self.rng = problem.rng
        return self.run.learner.build(problem)

    def answers(self, ask: Callable[[Call, Any], Any] = Call.on) -> list[Any]:
        """What a fresh learner answers, one entry for each round."""
        learner = self.fresh_learner()
        answers = [ask(call, learner) for call in self.calls]
        return [a for a, call in zip(answers, self.calls, strict=True) if call.method != "update"]


def record(run: Run) -> Transcript:
    """Play a game, interpreted. Raises whatever the game does."""
    transcript, depth = Transcript(run), [0]

    def listen(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def listened(*arguments: Any, **keywords: Any) -> Any:
            if not depth[0]:  # a learner's calls to itself are its own business
                transcript.calls.append(Call(name, copy.deepcopy(arguments)))
            depth[0] += 1
            try:
                return method(*arguments, **keywords)
            finally:
                depth[0] -= 1

        return listened

    game = game_for(run)
    transcript.problem = copy.deepcopy(replace(game.problem, rng=game.match.learner_rng()))
    for name in methods_of(run.learner.cls):
        setattr(game.learner, name, listen(name, getattr(game.learner, name)))
    deque(game.blocks(), maxlen=0)
    return transcript


def methods_of(learner: type) -> frozenset[str]:
    """The names of the methods that a game calls."""
    return frozenset(vars(contract_of(learner)).get("__abstractmethods__", ()))
