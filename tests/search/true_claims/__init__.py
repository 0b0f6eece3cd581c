"""Learners whose theorems are true, on which a search's false alarms can be counted.

Each class states one claim. The first ten are rates that show only after a long burn-in. A rate's
constant may depend on the parameters, but not on the horizon, size, scale or delay of the game.
"""

from tests.search.true_claims import bandit, classification, convex, experts, held_out, slow_rates

CLAIMS = [
    experts.TimidHedge,
    experts.HastyHedge,
    experts.TimidHedgeOnEasyData,
    bandit.WideUcb,
    bandit.TimidExp3,
    bandit.LongExploringGreedy,
    bandit.CautiousElimination,
    convex.TimidDescent,
    convex.HastyStrongDescent,
    convex.HeavilyRegularisedLeader,
    experts.SignedProd,
    experts.HedgeAtAnyBeta,
    experts.ScaleFreeWeights,
    experts.LateHedge,
    bandit.Exp3AtAnyRate,
    bandit.Ucb1,
    convex.DescentAtAnyStep,
    convex.NormAdaGrad,
    convex.LateDescent,
    classification.HingePerceptron,
    *slow_rates.CLAIMS,
    *held_out.CLAIMS,
]
