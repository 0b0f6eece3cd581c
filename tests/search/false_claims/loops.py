"""The plain loops that witnesses play. None of them uses the referee."""

import math

import numpy as np

from bench_core import ContextualProblem, Problem


def repeated(rows, times: int) -> np.ndarray:
    return np.tile(np.array(rows, dtype=float), (times, 1))


def experts_paid(cls, losses, delay=0) -> np.ndarray:
    """The learner's loss in each round."""
    learner = cls(Problem(losses.shape[1], len(losses), delay=delay))
    paid = np.zeros(len(losses))
    for t, row in enumerate(losses):
        paid[t] = learner.predict() @ row
        if t >= delay:
            learner.update(losses[t - delay])
    return paid


def experts_regret(cls, losses, delay=0) -> float:
    return experts_paid(cls, losses, delay).sum() - losses.sum(axis=0).min()


def experts_weights(cls, losses) -> np.ndarray:
    """The learner's weights in each round."""
    learner = cls(Problem(losses.shape[1], len(losses)))
    weights = np.zeros(losses.shape)
    for t, row in enumerate(losses):
        weights[t] = learner.predict()
        learner.update(row)
    return weights


def predictions(cls, shown, targets, delay=0, **known) -> np.ndarray:
    """What a learner of advice, classes, targets or forecasts answers in each round."""
    learner = cls(Problem(shown.shape[1], len(shown), delay=delay, **known))
    answers = []
    for t, row in enumerate(shown):
        answers.append(np.copy(learner.predict(row)))
        if t >= delay:
            learner.update(shown[t - delay], targets[t - delay])
    return np.array(answers)


def advice_mistakes(cls, advice, delay=0) -> float:
    """The expected number of mistakes when every label is 0, so that advice of 1 is wrong."""
    return predictions(cls, advice, np.zeros(len(advice), dtype=int), delay).sum()


def classifier_mistakes(cls, features, labels) -> int:
    return np.sum(labels * predictions(cls, features, labels) <= 0)


def regression_regret(cls, features, targets, delay=0) -> float:
    """The regret to least squares with a penalty of 1."""
    gram = np.eye(features.shape[1]) + features.T @ features
    best = np.linalg.solve(gram, features.T @ targets)
    least = np.sum((features @ best - targets) ** 2) + best @ best
    return np.sum((predictions(cls, features, targets, delay) - targets) ** 2) - least


def points_played(cls, gradient_at, horizon, domain, **known) -> np.ndarray:
    """A convex learner's points, where round t answers a point with `gradient_at(t, point)`."""
    learner = cls(Problem(domain.dimension, horizon, domain=domain, **known))
    points = np.zeros((horizon, domain.dimension))
    for t in range(horizon):
        points[t] = learner.predict()
        learner.update(gradient_at(t, points[t]))
    return points


def linear_points(cls, gradients, domain, **known) -> np.ndarray:
    """The same for linear losses whose gradients have a norm of at most 1."""
    return points_played(
        cls, lambda t, _: gradients[t], len(gradients), domain, lipschitz=1.0, **known
    )


def cube_regret(cls, gradients, domain) -> float:
    """The regret on linear losses, where the domain is [-1, 1] in each coordinate."""
    paid = np.sum(linear_points(cls, gradients, domain) * gradients)
    return paid + np.abs(gradients.sum(axis=0)).sum()


def arms_pulled(cls, rewards, rng, contexts=None, **known) -> np.ndarray:
    """A bandit learner's arm in each round. A contextual one sees the same `contexts` in all."""
    horizon, arms = rewards.shape
    if contexts is None:
        learner, shown = cls(Problem(arms, horizon)), ()
    else:
        problem = ContextualProblem(contexts.shape[1], horizon, arms=arms, **known)
        learner, shown = cls(problem), (contexts,)
    pulled = np.zeros(horizon, dtype=int)
    for t in range(horizon):
        choice = learner.predict(*shown)
        arm = pulled[t] = choice if isinstance(choice, int) else rng.choice(arms, p=choice)
        learner.update(*shown, arm, rewards[t, arm])
    return pulled


def cautious_mean(samples) -> float:
    """The mean less four standard errors."""
    return np.mean(samples) - 4 * np.std(samples, ddof=1) / math.sqrt(len(samples))


def cautious_quantile(samples, chance: float) -> float:
    """A value that more than a share `chance` of the samples reach, by four standard errors."""
    expected = len(samples) * chance
    return np.sort(samples)[-math.ceil(expected + 4 * math.sqrt(expected * (1 - chance)))]
