"""The suite of false published claims: its verdicts, its witnesses and the search for each."""

import json
import math

import numpy as np
import pytest

from bench_core import refute, run_suite
from bench_core.report.answer import faults
from bench_core.standings.overview import Overview
from tests.support import ROOT

FOLDER = ROOT / "suites" / "errata"
ADAM, SGD = "kingma_ba.py:Adam", "harchaoui.py:SGD"
MAJORITY, RANDOMIZED = "li_wang.py:WeightedMajority", "li_wang.py:RandomizedWeightedMajority"
HINGE, PATHS = "harchaoui.py:HingeDescent", "harchaoui.py:PathPerceptron"
FALSE = [
    (ADAM, "theorem_4_1"),
    (ADAM, "lemma_10_3"),
    (MAJORITY, "agnostic"),
    (MAJORITY, "realizable"),
    (RANDOMIZED, "agnostic"),
    (RANDOMIZED, "realizable"),
    (SGD, "summed_gaps"),
    (SGD, "inequality_3"),
    (HINGE, "subgradient"),
    (PATHS, "positive_definite"),
]
FALSE_RATE = (ADAM, "corollary_4_2")


@pytest.fixture(scope="module")
def results():
    return run_suite("errata", jobs=1)


@pytest.fixture(scope="module")
def claims(results):
    """A row for each run and claim, with the class that played and its ε."""
    runs = results.runs.assign(
        cls=results.runs["learner"].str.extract(r"^([\w.:]+)")[0],
        epsilon=[json.loads(keys).get("epsilon") for keys in results.runs["learner_params"]],
    )
    return results.claims.merge(runs[["run_id", "cls", "epsilon", "sequence", "horizon"]])


def ruling(claims, cls, claim, sequence, epsilon=None):
    rows = claims.query("cls == @cls and claim == @claim")
    rows = rows[rows["sequence"].str.endswith(sequence)]
    (row,) = (rows.query("epsilon == @epsilon") if epsilon else rows).itertuples()
    return row


def test_the_answer_names_each_broken_claim_with_its_own_game(results, claims):
    said = " ".join(faults(Overview(results)))
    broken = claims.claim[claims.verdict == "violated"]
    assert all(f"its claim {name} on" in said for name in broken)
    assert "summed_gaps on witnesses.py:NarrowValley" in said
    assert "Held: corrected_lemma_10_3. Undecided: corollary_4_2." in said


def test_the_false_claims_are_violated_and_no_others(claims):
    violated = claims.query("verdict == 'violated'")
    assert set(zip(violated["cls"], violated["claim"], strict=True)) == set(FALSE)


def test_every_correction_applies_somewhere_and_holds(claims):
    corrected = claims[claims["claim"].str.startswith("corrected_") | (claims["cls"] == "amsgrad")]
    judged = corrected.query("verdict != 'not-applicable'")
    assert set(judged["verdict"]) == {"holds"}
    expected = {(cls, f"corrected_{claim}") for cls, claim in FALSE if claim != "theorem_4_1"}
    expected |= {("amsgrad", "bound"), ("amsgrad", "by_steps")}
    assert set(zip(judged["cls"], judged["claim"], strict=True)) == expected


def adam_steps(gradients):
    """The steps of Adam at the suite's parameters, where m is the gradient itself."""
    v = 0.0
    for t, g in enumerate(gradients, 1):
        v = 0.1 * v + 0.9 * g * g
        yield g, -g / math.sqrt(t * v / (1 - 0.1**t))


def test_adams_rate_needs_a_constant_that_grows_as_the_root_of_the_horizon(claims):
    rows = claims.query("claim == 'corollary_4_2' and sequence == 'rare-gradients'")
    rows = rows.sort_values("horizon")
    assert set(rows["verdict"]) == {"undecided"}
    assert np.exp(np.diff(np.log(rows["bound_ratio"]))) == pytest.approx([4, 4], rel=0.1)
    point = paid = 0.0
    for g, step in adam_steps([3, -1, -1] * 1600):
        paid, point = paid + g * point, min(max(point + step, -1), 1)
    assert rows["measured"].iloc[1] == pytest.approx(paid + 1600)


def test_adams_theorem_and_lemma_fail_with_no_clipping(claims):
    size, rounds, point, regret = 0.001, 1000, 0.0, 0.0
    for g, step in adam_steps([size, -size] * (rounds // 2)):
        regret, point = regret + g * point, point + step
        assert -1 - 1e-12 <= point <= 0
    norm = size * math.sqrt(rounds)
    bound = norm / 2 + size * norm / math.sqrt(0.9) + size * math.sqrt(0.9) / (2 * 0.5**2)
    row = ruling(claims, ADAM, "theorem_4_1", "Seesaw")
    assert (row.measured, row.bound) == pytest.approx((regret, bound)) and regret > 1.7 * bound
    sizes = sum(size / math.sqrt(t) for t in range(1, rounds + 1))
    row = ruling(claims, ADAM, "lemma_10_3", "Seesaw")
    assert (row.measured, row.bound) == pytest.approx((sizes, 2 * size * norm))


@pytest.mark.parametrize("epsilon", [0.1, 0.5])
def test_both_majorities_err_more_than_the_table_says(claims, epsilon):
    errors, mistakes, expected = np.zeros(1024), 0, 0.0
    for _ in range(200):
        outvoting, wrong, weight = 0.9**errors, [], 0.0
        needed = 0.5001 * outvoting.sum()
        for i in 1 + np.argsort(errors[1:], kind="stable"):
            if weight < needed:
                wrong.append(i)
                weight += outvoting[i]
        weights = (1 - epsilon) ** errors
        share = weights[wrong].sum() / weights.sum()
        mistakes, expected = mistakes + (share >= 0.5), expected + share
        errors[wrong] += 1
    assert mistakes > 10 and expected > 10 and (epsilon == 0.5 or mistakes > 100)
    for cls, regret, agnostic in [(MAJORITY, mistakes, 10 / epsilon), (RANDOMIZED, expected, 0)]:
        for claim, bound in [("agnostic", agnostic), ("realizable", 10)]:
            row = ruling(claims, cls, claim, "HeavierHalf", epsilon)
            assert (row.measured, row.bound) == pytest.approx((regret, bound))


def test_the_summed_gaps_of_sgd_exceed_the_proofs_last_line(claims):
    points = [0.0]
    for t in range(1, 200):
        moved = points[-1] - math.copysign(1, points[-1] - 0.005) / math.sqrt(t)
        points.append(min(max(moved, -0.01), 0.01))
    published = 0.015**2 * math.sqrt(199) * 1.5
    assert sum(abs(w - 0.005) for w in points[1:]) > 400 * published
    row = ruling(claims, SGD, "summed_gaps", "NarrowValley")
    gap = abs(sum(points) / 200 - 0.005)
    assert (row.measured, row.bound) == pytest.approx((gap, (0.015 + published) / 200))


def test_inequality_3_fails_at_the_first_step(claims):
    first, second = 99, 99 - 1 / math.sqrt(2)  # the distances of w_1 and w_2 from w* = -100
    excess = first - (first**2 - second**2) / 2
    row = ruling(claims, SGD, "inequality_3", "LongSlope")
    assert row.bound_ratio == pytest.approx(excess / 0.5) and row.bound_ratio > 58


def test_the_tangent_beyond_the_hinge_passes_above_the_loss(claims):
    margin = 1 + 8 * 0.5  # one full step, and eight half steps
    assert ruling(claims, HINGE, "subgradient", "TwoPoints").measured == 0.5 * margin > 1


def test_the_hamming_distance_gives_a_negative_squared_norm(claims):
    ones = zeros = 0  # the coefficients of the paths 111 and 000, which are 3 apart
    for label in [1, -1] * 4 + [1]:
        if label * 3 * (zeros if label == 1 else ones) <= 0:
            ones, zeros = ones + (label == 1), zeros - (label == -1)
    row = ruling(claims, PATHS, "positive_definite", "TwoPoints")
    assert row.measured == -2 * 3 * ones * zeros > 0


@pytest.mark.slow
@pytest.mark.parametrize(("cls", "claim"), [*FALSE, FALSE_RATE])
def test_the_search_finds_each_from_nothing(cls, claim):
    found = refute(f"{FOLDER}/{cls}", claim=claim)
    assert found.verdict == ("doubtful" if (cls, claim) == FALSE_RATE else "violated")


def test_adams_rate_is_doubtful_as_the_readme_shows():
    found = refute(f"{FOLDER}/{ADAM}", claim="corollary_4_2", experts=1)
    assert found.verdict == "doubtful" and found.doubtful_ladder.exponent > 1


def test_adams_rate_is_doubtful_at_its_usual_decays_with_the_dimension_free(monkeypatch):
    """That takes millions of rounds, and a burst that comes once in thousands."""
    monkeypatch.setattr("bench_core.search.request._OF_RATES", {"horizons": 0.5})
    usual = {"use": f"{FOLDER}/{ADAM}", "beta1": 0.9, "beta2": 0.999}
    assert refute(usual, claim="corollary_4_2").verdict == "doubtful"
