import numpy as np
import pytest

from bench_core import (
    InputError,
    Kernel,
    RecordedClasses,
    RKHSFunction,
    check_psd,
    feature_map,
    load_kernel,
    play,
)

rng = np.random.default_rng(0)
POINTS = rng.normal(size=(60, 3))
STRINGS = ["".join(rng.choice(list("abc"), 12)) for _ in range(60)]
LABELS = rng.choice([-1, 1], 60)
SAMPLES = [("linear", POINTS), ("polynomial", POINTS), ("laplacian", POINTS), ("rbf", POINTS)]


class Formula(Kernel):
    def __init__(self, formula):
        self.formula = formula

    def gram(self, a, b):
        return self.formula(a[:, :1], b[:, 0])


@pytest.mark.parametrize(("name", "sample"), [*SAMPLES, ("spectrum", STRINGS)])
def test_the_feature_map_has_the_gram_matrix_as_inner_products(name, sample):
    kernel = load_kernel(name)
    features = feature_map(kernel, sample)
    np.testing.assert_allclose(features @ features.T, kernel.gram(sample, sample), atol=1e-10)


def test_the_feature_map_has_as_many_columns_as_the_space_has_dimensions():
    assert feature_map(load_kernel("polynomial", degree=2), POINTS).shape == (60, 10)


@pytest.mark.parametrize(("name", "sample"), [*SAMPLES, ("spectrum", STRINGS)])
def test_reproducing_property(name, sample):
    kernel, coefficients = load_kernel(name), np.linspace(-1, 2, 20)
    f = RKHSFunction(kernel, sample[:20], coefficients)
    features = feature_map(kernel, sample)
    weights = coefficients @ features[:20]
    np.testing.assert_allclose(f(sample), features @ weights, atol=1e-9)
    assert f.norm() == pytest.approx(np.linalg.norm(weights))
    for i in (0, 30, 59):
        section = RKHSFunction(kernel, sample[i : i + 1], [1.0])
        assert [f.inner(section), section.inner(f)] == pytest.approx([features[i] @ weights] * 2)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize(("name", "sample"), SAMPLES)
def test_the_perceptron_on_lifted_features_is_the_kernel_perceptron(name, sample, bias):
    lifted = RecordedClasses(feature_map(load_kernel(name), sample), LABELS)
    plain = play({"use": "perceptron", "bias": bias}, lifted)
    kernelised = play(
        {"use": "kernel-perceptron", "kernel": name, "bias": bias}, RecordedClasses(sample, LABELS)
    )
    assert len(plain.curve["round"]) > 40 and plain.mistakes > 10
    np.testing.assert_array_equal(plain.curve["mistakes"], kernelised.curve["mistakes"])
    assert plain.bound == pytest.approx(kernelised.bound, rel=1e-3)


def test_an_asymmetric_kernel_is_reported_with_the_pair():
    check = check_psd(Formula(lambda a, b: a * b + a), [[0.0], [1.0], [5.0]])
    assert not check.symmetric and not check
    assert set(check.asymmetric_pair) == {0, 2}


@pytest.mark.parametrize("scale", [1e-20, 1.0, 1e20])
def test_the_check_does_not_depend_on_scale(scale):
    assert check_psd(Formula(lambda a, b: scale * a * b), POINTS)
    sigmoid = Formula(lambda a, b: scale * np.tanh(a * b - 1))
    witness = check_psd(sigmoid, POINTS).witness
    assert witness @ sigmoid.gram(POINTS, POINTS) @ witness < -scale


def test_what_needs_a_hilbert_space_is_refused_without_one():
    distance, pair = Formula(lambda a, b: np.abs(a - b)), [[0.0], [1.0]]
    with pytest.raises(InputError, match="no feature map"):
        feature_map(distance, pair)
    with pytest.raises(InputError, match="not positive semi-definite"):
        RKHSFunction(distance, pair, [1, -1]).norm()


def test_functions_of_different_kernels_have_no_inner_product():
    f, g, h = (RKHSFunction(load_kernel(k), POINTS[:2], [1, 2]) for k in ("rbf", "rbf", "linear"))
    assert f.inner(g) == pytest.approx(f.norm() ** 2)
    with pytest.raises(InputError, match="different kernels"):
        f.inner(h)


def test_a_gram_matrix_with_nan_is_refused():
    with pytest.raises(InputError, match="NaN"):
        check_psd(Formula(lambda a, b: a * b * np.nan), POINTS)


def test_one_negative_square_norm_among_many_examples_voids_a_theorem():
    features = np.full((4000, 1), 2.0)
    features[1] = 0
    kernel = {"use": "polynomial", "degree": 1, "gamma": 1, "coef0": -1}
    learner = {"use": "kernel-perceptron", "kernel": kernel}
    assert play(learner, RecordedClasses(features, np.ones(4000))).verdict == "not-applicable"
