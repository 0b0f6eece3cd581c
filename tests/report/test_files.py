import shutil
import subprocess

import pandas as pd
import pytest

from bench_core import run_suite
from bench_core.report import canvas, looks, markdown
from bench_core.report.data import csv_text
from bench_core.report.grids import Grid
from bench_core.report.latex import latex_tables
from bench_core.report.typesetting import typeset
from bench_core.text import Number, duration, number
from tests.support import FIXTURES, plugin, write_suite

AWKWARD = r"=1+1 <b>[red]$x^$ 50%_&.py"


@pytest.fixture
def awkward(tmp_path):
    """A suite whose names and words would each be markup somewhere."""
    shutil.copy(FIXTURES / "claims.py", tmp_path / AWKWARD)
    learners = ["hedge", f"{AWKWARD}:ScaledBound", "halving"]
    question = "<script>alert(1)</script> \x1b[2J wins?"
    return write_suite(tmp_path, learners, ["spare-one"], question=question, horizon=300, repeats=2)


def test_names_stay_text_everywhere(awkward, bench, tmp_path):
    printed = bench("run", awkward, "--out", "o", "--figure-format", "svg").stdout
    assert AWKWARD in printed
    assert "\x1b" not in printed

    def text(name):
        return (tmp_path / "o" / name).read_text("utf-8")

    assert "<script>alert" not in text("report.html")
    assert "=1+1 &lt;b&gt;[red]$x^$ 50%_&amp;.py" in text("report.html")
    assert "=1+1 &lt;b&gt;[red]$x^$ 50%_&amp;.py" in text("figures/spare-one.svg")
    assert r"=1+1 \<b\>\[red\]\$x^\$ 50%\_\&.py" in text("tables/summary.md")
    latex = r"=1+1 \textless{}b\textgreater{}{[}red{]}\$x\textasciicircum{}\$"
    assert latex in text("tables/summary.tex")
    assert pd.read_csv("o/tables/summary.csv")["learner"][1] == f"'{AWKWARD}:ScaledBound"


def test_a_spreadsheet_runs_nothing_and_numbers_stay_numbers():
    frame = pd.DataFrame({"@x": ["-1.5", "-1+1", "+cmd", "a=b"], "y": [-1, 2, 3, 4]})
    assert csv_text(frame) == "'@x,y\n-1.5,-1\n'-1+1,2\n'+cmd,3\na=b,4\n"


def test_a_column_with_nothing_in_it_is_left_out():
    grid = Grid("T", [{"a": "x", "b": "", "c": Number("1.5 ± 0.1", 1.5, 0.1)}])
    assert markdown.table(grid) == "## T\n\n| a | c |\n| --- | --: |\n| x | 1.5 ± 0.1 |\n"


def test_report_redraws_without_playing(bench, tmp_path, in_process):
    learners = [{"use": "svm", "C": [1, 10]}, "perceptron"]
    write_suite(tmp_path, learners, ["moons"], horizon=[20, 40])
    bench("run", ".", "--out", "o", "--no-report")
    in_process.clear()
    assert bench("report", "o", "--figure-format", "pdf").returncode == 0
    assert in_process == []
    figures = tmp_path / "o" / "figures"
    assert (figures / "moons-horizon-40-solvers-boundaries.pdf").read_bytes().startswith(b"%PDF")
    assert (figures / "moons-horizon-40-solvers-by-c.png").read_bytes().startswith(b"\x89PNG")
    assert (figures / "moons-by-horizon.png").exists()


@pytest.mark.parametrize("learner", ["halving", plugin("misbehaving", "Raises")])
def test_a_suite_in_which_nothing_finished_still_has_a_report(learner, bench, tmp_path):
    write_suite(tmp_path, [learner], ["leader-trap"])
    bench("run", ".", "--out", "o")
    page = (tmp_path / "o" / "report.html").read_text("utf-8")
    assert ("cannot play the experts setting" if learner == "halving" else "no luck") in page


@pytest.mark.parametrize(("count", "sizes"), [(9, [9]), (11, [6, 5]), (20, [10, 10])])
def test_many_learners_never_share_a_colour_on_one_figure(count, sizes):
    chosen = looks.looks_for([*map(str, range(count))])
    groups = looks.legible_groups(chosen, chosen)
    assert len(set(chosen.values())) == count
    assert [*map(len, groups)] == sizes
    assert all(len({chosen[name].colour for name in group}) == len(group) for group in groups)


@pytest.mark.usefixtures("in_process")
def test_only_figures_that_changed_are_drawn_again(tmp_path, monkeypatch):
    drawn, render = [], canvas.rendered
    monkeypatch.setattr(canvas, "rendered", lambda d, f: drawn.append(d.title) or render(d, f))

    def run(*sequences, fresh=False):
        drawn.clear()
        suite = {"learners": ["hedge"], "sequences": list(sequences), "horizon": 20}
        run_suite(suite, out=tmp_path, report=True, jobs=1, fresh=fresh)
        return {path.name: path.read_bytes() for path in (tmp_path / "figures").iterdir()}

    first = run("flip")
    assert run("flip", "leader-trap")["flip.png"] == first["flip.png"]
    assert drawn == ["leader-trap"]
    (tmp_path / "figures" / "flip.png").unlink()
    assert run("flip") == first
    assert drawn == ["flip"]
    assert run("flip", fresh=True) == first and drawn == []


@pytest.mark.usefixtures("in_process")
@pytest.mark.slow
def test_workers_draw_the_same_files(tmp_path):
    sequences = [{"use": "easy-and-hard", "case": [1, 2, 3, 4]}]
    drawn = []
    for jobs in (1, 2):
        shutil.rmtree(tmp_path / "figures", ignore_errors=True)
        suite = {"learners": ["hedge"], "sequences": sequences, "horizon": 20}
        run_suite(suite, out=tmp_path, report=True, jobs=jobs)
        drawn.append({path.name: path.read_bytes() for path in (tmp_path / "figures").iterdir()})
    assert len(drawn[0]) == 5
    assert drawn[0] == drawn[1]


def test_a_downloaded_table_has_numbers_for_numbers():
    rows = [
        {"learner": "=a", "regret": Number("1,234 ± 5", 1234, 5), "time": duration(0.003)},
        {"learner": "b", "regret": number(-2)},
    ]
    expected = "learner,regret,regret interval,time in seconds\n'=a,1234,5,0.003\nb,-2,,\n"
    assert csv_text(Grid("T", rows).frame()) == expected


@pytest.mark.parametrize(
    ("name", "needs"),
    [("a", "{booktabs,graphicx}\n\\"), ("ℝ", "amssymb"), ("ℒ", "mathrsfs"), ("预", "XeLaTeX")],
)
def test_latex_names_what_its_symbols_need(name, needs):
    assert needs in latex_tables([Grid("t", [{"learner": name}])])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_latex_tables_fit_the_page(tmp_path):
    row = {"rank": "1", "learner": f"Hedge η=√2 é {AWKWARD} with-a-very-long-name(and=parameters)"}
    row |= {f"column number {i}": "regret ≤ 12,345 ± 0.25" for i in range(8)}
    text = latex_tables([Grid(f"{AWKWARD} ℝ ≲ ℒ «ð»", [row] * 100)])
    (tmp_path / "t.tex").write_text(text, "utf-8")
    preamble = text.splitlines()[0].partition("needs")[2]
    source = rf"\documentclass{{article}}{preamble}\begin{{document}}\input{{t}}\end{{document}}"
    command = ["pdflatex", "-halt-on-error", source]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log
    assert "too large" not in log


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("√(2 (a + b)) / 2", '√<span class="root">2 (<i>a</i> + <i>b</i>)</span> / 2'),
        ("t^0.6 and 2^(k - 1).", "<i>t</i><sup>0.6</sup> and 2<sup><i>k</i> − 1</sup>."),
        ("√12 √2.5", "√12 √2.5"),
        ("a bound, i.i.d., best_loss `x_i`", "a bound, i.i.d., best_loss <code>x_i</code>"),
        ("<em> √(<em>", "&lt;em&gt; √(&lt;em&gt;"),
    ],
)
def test_typesetting_changes_no_formula(text, html):
    assert typeset(text) == html


@pytest.mark.usefixtures("in_process")
def test_backticks_become_code_and_a_ball_is_not_called_two_experts(tmp_path):
    suite = {"description": "`<b>` & co", "learners": ["ogd"], "sequences": ["orthogonal"]}
    run_suite(suite, horizon=100, out=tmp_path, report=True)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<code>&lt;b&gt;</code> &amp; co" in page
    assert "linear losses on this ball at this horizon is 10." in page
