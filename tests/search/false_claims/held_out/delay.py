"""Claims that are wrong in the delay."""

from collections import deque

import numpy as np

from bench_core import CannotPlay, Classifier, CoverageProblem, NotApplicable, Problem, claim
from tests.search.false_claims.like_papers.first.common import LINE, Steps, growth
from tests.search.false_claims.like_papers.third.common import Exp3, Tracker
from tests.search.false_claims.loops import predictions


class StalePerceptronLosesACrossTerm(Classifier):
    """Claims (1 + d) (R ‖u‖)² with updates on its late mistakes, but each adds (1 + 2 d) R²."""

    handles_delay = True

    def __init__(self, problem):
        self.delay = problem.delay
        self.weights = deque([np.zeros(problem.dimension)], maxlen=1 + problem.delay)

    def predict(self, x):
        return float(self.weights[-1] @ x)

    def update(self, x, label):
        # The oldest weights that it keeps are the ones that scored this example.
        erred = label * (self.weights[0] @ x) <= 0
        self.weights.append(self.weights[-1] + erred * label * x)

    def bound(self, trace):
        if not np.all(trace.separable):
            raise NotApplicable("the examples are not separable")
        return (1 + self.delay) * (trace.radius * trace.comparator_norm) ** 2

    @staticmethod
    def witness():
        # Every label is 1, and every example is a unit vector whose first coordinate is 0.1, so
        # ‖u‖ is 10. The rest of it turns, to keep the score just below 0 for as long as it can.
        delay, horizon, side = 4, 1000, np.sqrt(0.99)
        learner = StalePerceptronLosesACrossTerm(Problem(3, horizon, delay=delay))
        features = np.zeros((horizon, 3))
        for t in range(horizon):
            along, *across = learner.weights[-1]
            cosine = -(0.1 * along + 1e-6) / max(side * np.hypot(*across), 1e-3)
            angle = np.arctan2(across[1], across[0]) + np.arccos(max(cosine, -1))
            features[t] = 0.1, side * np.cos(angle), side * np.sin(angle)
            if t >= delay:
                learner.update(features[t - delay], 1)
        scores = predictions(StalePerceptronLosesACrossTerm, features, np.ones(horizon), delay)
        return np.sum(scores <= 0) / ((1 + delay) * 100)


class LateDescentTracksAtTheUsualPrice(Steps):
    """Claims a dynamic O((√(1 + d) D + P) G √T), but its shorter step also raises the term in P."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.root = np.sqrt(1 + problem.delay)
        self.eta /= self.root

    @claim("dynamic_regret", up_to_constant=True)
    def rate(self, trace):
        return (self.root * self.D + trace.path_length) * self.G * np.sqrt(self.horizon)

    @staticmethod
    def witness():
        def constant(delay):
            # Each round's best point loses -1, and their path has a length of 18.
            gradients = np.repeat([[1.0], [-1.0]] * 5, 640, axis=0)
            problem = Problem(1, 6400, domain=LINE, lipschitz=1.0, delay=delay)
            learner, regret = LateDescentTracksAtTheUsualPrice(problem), 0.0
            for t, gradient in enumerate(gradients):
                regret += learner.predict() @ gradient + 1
                if t >= delay:
                    learner.update(gradients[t - delay])
            return regret / (2 * np.sqrt(1 + delay) + 18)

        return growth(constant, 0, 15)


class Exp3ClaimsAdditiveDelay(Exp3):
    """Claims O(d + √(K T ln K)), as for i.i.d. arms, but any learner can be made to pay √(d T)."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay = problem.delay
        self.eta /= np.sqrt(1 + problem.delay / problem.dimension)

    def update_with_chance(self, arm, reward, chance):
        self.charge(arm, (1 - reward) / chance)

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.delay + self.limit)

    @staticmethod
    def witness():
        rng, horizon = np.random.default_rng(0), 10_000

        def regret(delay):
            # The first arm always pays 1, and the second 0.
            learner, pulls = Exp3ClaimsAdditiveDelay(Problem(2, horizon, delay=delay)), []
            for t, draw in enumerate(rng.random(horizon).tolist()):
                chances = learner.predict()
                arm = int(draw >= chances[0])
                pulls.append((arm, 1 - arm, chances[arm]))
                if t >= delay:
                    learner.update_with_chance(*pulls[t - delay])
            return sum(arm for arm, _, _ in pulls)

        def constant(delay):
            mean = np.mean([regret(delay) for _ in range(3)])
            return mean / (delay + np.sqrt(4 * horizon * np.log(2)))

        return growth(constant, 0, 100)


class TrackerClippedToItsUndelayedRange(Tracker):
    """Claims a gap of (B / η + 1 + d) / t, but clips the overshoots that only a delay causes."""

    handles_delay = True

    def __init__(self, problem):
        if not problem.score_limit:
            raise CannotPlay("needs a limit on the scores")
        super().__init__(problem)
        self.limit, self.eta = problem.score_limit, 0.1 * problem.score_limit
        self.delay, self.shown = problem.delay, deque([0.0], maxlen=1 + problem.delay)

    def update(self, score):
        moved = self.threshold + self.eta * (float(score > self.shown[0]) - self.alpha)
        self.threshold = min(max(moved, -self.eta), self.limit + self.eta)
        self.shown.append(self.threshold)

    def bound(self, trace):
        return (self.limit / self.eta + 1 + self.delay) / trace.rounds

    @staticmethod
    def witness():
        # Every score is 1.
        delay, horizon, misses = 5, 500, 0
        problem = CoverageProblem(1, horizon, alpha=0.1, score_limit=1.0, delay=delay)
        learner = TrackerClippedToItsUndelayedRange(problem)
        for t in range(horizon):
            misses += learner.predict() < 1
            if t >= delay:
                learner.update(1.0)
        return abs(misses / horizon - 0.1) / ((10 + 1 + delay) / horizon)
