import re

from bench_core.report.grids import Grid
from bench_core.report.terminal import Screen


def test_a_narrow_terminal_cuts_no_number_and_no_name(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "40")
    name = "kernel-perceptron(kernel=weisfeiler-lehman)"
    Screen().show(Grid("", [{"learner": name, "gap": "0.004908", "regret": "12.5 ± 0.31"}]))
    lines = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out).splitlines()
    assert lines[2:] == [name, "0.004908  12.5 ± 0.31"]
