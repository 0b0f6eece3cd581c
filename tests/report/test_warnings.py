"""A warning is stored with the results, and every medium shows it."""

from pathlib import Path

import pytest

from bench_core import BenchWarning, load_results, run_suite
from tests.support import write_suite

WARNED = "so the rows are played oldest first"


def test_a_readers_warning_is_on_every_page_also_when_the_runs_are_reused(bench):
    Path("losses.csv").write_text("date,a,b\n2024-01-03,0,1\n2024-01-02,1,0\n2024-01-01,0,1\n")
    write_suite(Path(), ["hedge"], [{"use": "loss-table", "path": "losses.csv"}])
    for command in (["run", ".", "--out", "o"], ["run", ".", "--out", "o"], ["report", "o"]):
        assert bench(*command).stderr.count(WARNED) == 1
        for name in ("report.html", "tables/summary.md", "tables/summary.tex"):
            assert WARNED in Path("o", name).read_text("utf-8")
    assert WARNED in load_results("o")._repr_html_()


@pytest.mark.usefixtures("in_process")
def test_tunings_warning_is_stored_even_if_it_is_silenced(tmp_path, recwarn):
    suite = {"learners": [{"use": "hedge", "eta": {"tune": [0.01, 0.02]}}]}
    results = run_suite(suite | {"sequences": ["iid-losses"], "horizon": 200}, out=tmp_path)
    (stored,) = load_results(tmp_path).warnings
    assert "at the edge of its grid" in stored and results.warnings == [stored]


@pytest.mark.usefixtures("in_process")
def test_a_notice_about_the_folder_is_not_stored(tmp_path):
    suite = {"learners": ["hedge"], "sequences": ["leader-trap"], "horizon": 5}
    run_suite(suite, out=tmp_path)
    (tmp_path / "suite.toml").write_text("# mine")
    with pytest.warns(BenchWarning, match="may have been edited"):
        assert run_suite(suite, out=tmp_path).warnings == []


def test_a_combinations_warning_is_on_its_page_with_the_commands_flags(bench):
    rows = "".join(f"{i * 7 % 11},{i * 5 % 13},{i * 3 % 7},note {i}\n" for i in range(1, 30))
    Path("f.csv").write_text(f"a,b,y,weather\n{rows}")
    assert bench("combine", "f.csv", "--outcome", "y", "--learner", "boa", "--out", "o").stderr
    assert "Name it in --index" in Path("o/report.html").read_text("utf-8")
