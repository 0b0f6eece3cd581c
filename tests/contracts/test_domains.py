import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize

from bench_core import Ball, Box, InputError, Simplex, Space
from bench_core.maths import projections
from tests.convex_programs import least

BOUNDED = {"ball": Ball(5, 2.0), "box": Box(5, 0.5, 1.5), "simplex": Simplex(5)}
DOMAINS = BOUNDED | {"space": Space(5)}
every_domain = pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)
vectors = arrays(float, 5, elements=st.floats(-100, 100))


@every_domain
@given(point=vectors, other=vectors)
def test_projecting_brings_a_point_nearer_to_all_of_the_domain(domain, point, other):
    nearest, inside = domain.project(point), domain.project(other)
    assert domain.contains(nearest)
    assert (point - nearest) @ (inside - nearest) <= 1e-10
    assert np.linalg.norm(nearest - inside) <= np.linalg.norm(point - inside) + 1e-10


@every_domain
@given(point=vectors, direction=vectors)
def test_a_step_is_a_move_and_a_projection(domain, point, direction):
    expected, stepped = domain.project(point - 0.3 * direction), point.copy()
    domain.step_in_place(stepped, -0.3, direction)
    assert stepped == pytest.approx(expected)


@pytest.mark.parametrize(
    ("project", "limits"), [(projections.onto_simplex, ()), (projections.onto_box, (-1.0, 2.0))]
)
@given(point=vectors)
def test_the_loops_for_the_compiler_agree_with_numpy(project, limits, point):
    by_numpy, by_loops = point.copy(), point.copy()
    project(by_numpy, *limits)
    project.compiled_twin(by_loops, *limits)
    assert by_loops == pytest.approx(by_numpy, abs=1e-12)


@every_domain
@pytest.mark.parametrize("condition", [1.0, 1e2, 1e6])
@pytest.mark.parametrize("seed", range(4))
def test_projections_in_a_metric_are_cvxpys(domain, condition, seed):
    rng = np.random.default_rng(seed)
    root = np.geomspace(1, condition**0.5, 5)[:, None] * np.linalg.qr(rng.normal(size=(5, 5)))[0]
    point = 2 * rng.normal(size=5)
    expected, distance = least(lambda u: cp.norm(root @ (u - point)), domain)
    nearest = domain.project_in_metric(point, root.T @ root)
    assert domain.contains(nearest)
    assert np.linalg.norm(root @ (nearest - point)) == pytest.approx(distance, rel=1e-6, abs=1e-6)
    if condition == 1:
        assert domain.project(point) == pytest.approx(nearest, abs=1e-10)
        assert nearest == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("domain", BOUNDED.values(), ids=BOUNDED)
def test_the_support_is_the_largest_inner_product(domain):
    directions = np.random.default_rng(0).normal(size=(3, 5))
    expected = [-least(lambda u, each=each: -each @ u, domain)[1] for each in directions]
    assert domain.support(directions) == pytest.approx(expected, abs=1e-6)


def test_radius_and_diameter():
    sizes = [(each.radius, each.diameter) for each in (Ball(4, 2), Box(4, -3, 1), Simplex(4))]
    assert sizes == [(2, 4), (6, 8), (1, 2**0.5)]


@every_domain
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_no_domain_contains_a_point_that_is_not_finite(domain, value):
    point = domain.start()
    point[2] = value
    assert not domain.contains(point)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_point_whose_square_overflows_keeps_its_direction():
    assert Ball(2).project(np.array([3e200, 4e200])) == pytest.approx([0.6, 0.8])
    assert Simplex(2).project(np.array([3e200, 4e200])) == pytest.approx([0, 1])


@pytest.mark.parametrize(
    "arguments", [(Ball, 0), (Ball, -1), (Ball, np.inf), (Box, 1, -1), (Box, 0, np.inf)]
)
def test_an_empty_or_endless_ball_or_box_is_refused(arguments):
    kind, *limits = arguments
    with pytest.raises(InputError):
        kind(3, *limits)


@pytest.mark.parametrize(("rank", "weight"), [(0, 1), (3, 1e6), (400, 1e-3), (400, 1e3), (60, 1e6)])
@pytest.mark.parametrize("length", [1.001, 30])
def test_a_wide_balls_projection_is_that_of_the_metrics_eigenvectors(rank, weight, length):
    rng = np.random.default_rng(rank)
    rows, point = rng.normal(size=(rank, 130)), rng.normal(size=130)
    metric, point = np.eye(130) + weight * rows.T @ rows, length * point / np.linalg.norm(point)
    values, vectors = np.linalg.eigh(metric)

    def at(shift):
        return vectors @ (values / (values + shift) * (point @ vectors))

    shift = optimize.brentq(lambda each: np.linalg.norm(at(each)) - 1, 0, 1e13, rtol=1e-15)
    np.testing.assert_allclose(Ball(130).project_in_metric(point, metric), at(shift), atol=1e-8)
