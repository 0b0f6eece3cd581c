"""Making a convex problem of a sequence of examples, and working out its constants."""

import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bench_core import Domain, Loss, Pointwise, Problem, load_loss
from bench_core.game import Match, fingerprint, minimise, reach, remembered
from bench_core.maths import norms
from bench_core.settings.convex.domains import named_domain
from bench_core.settings.convex.game import Risk, declared_risk
from bench_core.settings.convex.paths import gives_path
from bench_core.settings.labelled.examples import Examples, gather, repeated, require_suited
from bench_core.settings.labelled.losses import require_defined, require_optimisable


class ExampleProblem(NamedTuple):
    problem: Problem
    features: Any
    targets: np.ndarray
    loss: Pointwise
    risk: Risk | None
    penalty: float = 0.0
    held_out: tuple[Any, Any] = ((), ())


def declared(match: Match) -> ExampleProblem:
    """A `ConvexSequence` brings its loss and domain, and may know a smaller Lipschitz constant."""
    sequence = match.sequence
    features, targets = gather(sequence, match.rounds)
    problem = _problem(features, targets, sequence.loss, sequence.domain, 0.0)
    lipschitz = getattr(sequence, "lipschitz", problem.lipschitz)
    problem = replace(problem, lipschitz=lipschitz, has_comparator_path=gives_path(sequence))
    return ExampleProblem(
        problem, features, targets, Pointwise(sequence.loss), declared_risk(sequence)
    )


def from_examples(match: Match) -> ExampleProblem:
    """Labelled examples take their loss, domain and penalty from the suite."""
    examples, options = Examples(match), match.options
    passes, penalty = options.get("passes", 1), options.get("penalty", 0.0)
    features, targets = repeated(examples, passes)
    require_suited(None, examples.objects)
    loss = options.get("loss") or load_loss(match.sequence.usual_loss)
    domain = named_domain(
        options.get("domain", "ball"), examples.dimension, options.get("radius", 1.0)
    )
    population = examples.population or (features, targets)
    problem = replace(_problem(*population, loss, domain, penalty), horizon=len(targets))
    is_as_given = options.get("order", "given") == "given" and not options.get("standardise")
    if is_as_given and passes == 1 and gives_path(match.sequence):
        problem = replace(problem, has_comparator_path=True)
    pointwise = Pointwise(loss)
    # A second pass repeats the draws of the first, so its rounds are not independent.
    is_iid = examples.population and passes == 1
    risk = _risk_of(*population, pointwise, domain, penalty) if is_iid else None
    held_out = examples.test_features, examples.test_targets
    return ExampleProblem(problem, features, targets, pointwise, risk, penalty, held_out)


def _problem(
    features: Any, targets: np.ndarray, loss: Loss, domain: Domain, penalty: float
) -> Problem:
    require_optimisable(loss, targets)
    norm = float(norms(features).max())
    sizes = norm * domain.radius if norm else 0.0, float(np.abs(targets).max())
    slope, pull = loss.lipschitz(*sizes), penalty * domain.radius if penalty else 0.0
    limit = np.inf if slope is None else slope * norm + pull
    if loss.defined_on != Loss.defined_on:
        require_defined(loss, *(ends := reach(features, domain)))
        # A convex loss is steepest at an end of the predictions that the domain reaches.
        if loss.defined_on[0] < ends[0].min() and ends[1].max() < loss.defined_on[1]:
            steepest = np.abs([Pointwise(loss).slopes(end, targets) for end in ends]).max(axis=0)
            limit = min(limit, float((steepest * norms(features)).max()) + pull)
    return Problem(
        domain.dimension,
        len(targets),
        domain=domain,
        loss=copy.deepcopy(loss),
        lipschitz=limit if limit < np.inf else None,
        strong_convexity=penalty or None,
        exp_concavity=(penalty / limit**2 if penalty else loss.exp_concavity(*sizes)) or None,
    )


def _risk_of(
    features: Any, targets: np.ndarray, loss: Pointwise, domain: Domain, penalty: float
) -> Risk:
    def risk(point: np.ndarray) -> float:
        return float(loss.values(features @ point, targets).mean() + penalty / 2 * point @ point)

    size = len(targets)
    best = remembered(
        fingerprint(features, targets, loss.loss, domain, penalty),
        lambda: minimise(features, targets, loss, domain, size * penalty),
    )
    return Risk(risk, best.lower / size, best.upper / size)
