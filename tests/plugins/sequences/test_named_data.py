"""The real loaders, on the data that scikit-learn and river install."""

from urllib.error import URLError

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.datasets.tests.test_openml import _monkey_patch_webbased_functions as serve

from bench_core import InputError, Setup, play, run_suite
from bench_core.registry.specifying import specify
from bench_plugins.sequences.named_data import openml, river_data


def unreachable(*_, **__):
    raise URLError("no route")


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    for name in ("SCIKIT_LEARN_DATA", "RIVER_DATA"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", unreachable)
    monkeypatch.setattr("urllib.request.urlopen", unreachable)
    openml._fetched.cache_clear()
    river_data._loaded.cache_clear()


@pytest.mark.parametrize(
    ("number", "setting", "learner"),
    [
        (61, "multiclass", "multiclass-perceptron"),
        (2, "classification", "arow"),
        (1119, "classification", "arow"),
        (292, "classification", "perceptron"),
        (561, "regression", "vovk-azoury-warmuth"),
    ],
)
def test_openml_plays_as_its_data_are(number, setting, learner, monkeypatch):
    serve(monkeypatch, number, True)
    found = play(learner, {"use": "openml", "id": number, "order": "shuffled"}, compiled=False)
    assert (found.status, found.setting) == ("ok", setting) and "OpenML's" in found.read_as


def test_openml_comes_from_the_cache_or_names_it(monkeypatch, tmp_path):
    entry = {"use": "openml", "id": 61}
    with pytest.raises(InputError, match=f"not in the cache, {tmp_path}.*no network"):
        specify("sequences", entry).build(Setup(9))
    with monkeypatch.context() as online:
        serve(online, 61, True)
        specify("sequences", entry).build(Setup(9))
    openml._fetched.cache_clear()
    iris = specify("sequences", entry).build(Setup(9))
    # scikit-learn's own copy has two rows corrected.
    assert (iris.features != load_iris().data).any(axis=1).sum() == 2
    assert np.array_equal(iris.targets, load_iris().target)


@pytest.mark.parametrize(
    ("name", "setting", "shape"),
    [
        ("Phishing", "classification", (1250, 9)),
        ("image-segments", "multiclass", (2310, 18)),
        ("TrumpApproval", "regression", (1001, 6)),
    ],
)
def test_rivers_data_are_as_river_has_them(name, setting, shape):
    built = specify("sequences", {"use": "river-data", "name": name}).build(Setup(9))
    assert (built.setting, built.features.shape) == (setting, shape)


@pytest.mark.parametrize(
    ("name", "message"),
    [("Phising", "Some are Phishing"), ("SolarFlare", "several targets"), ("Elec2", "the cache")],
)
def test_what_river_cannot_give_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        play("perceptron", {"use": "river-data", "name": name})


def test_a_suite_pairs_each_data_set_with_its_own_learners_in_workers():
    suite = {
        "learners": ["perceptron", "multiclass-perceptron"],
        "sequences": [{"use": "river-data", "name": ["Bananas", "ImageSegments"]}],
        "horizon": 50,
    }
    runs = run_suite(suite, jobs=1).runs
    assert runs[runs["status"] == "ok"]["setting"].tolist() == ["classification", "multiclass"]
