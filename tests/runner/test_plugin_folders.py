from bench_core import run_suite
from tests.support import ROOT


def test_a_worker_loads_a_setting_once_when_a_learner_in_another_file_imports_it(tmp_path):
    manual = (ROOT / "docs" / "settings.md").read_text()
    (tmp_path / "pricing.py").write_text(manual.split("```python")[1].partition("```")[0])
    (tmp_path / "mine.py").write_text("from pricing import Fixed\n\nclass Mine(Fixed):\n    pass\n")
    (tmp_path / "s.toml").write_text('learners=["mine.py:Mine"]\nsequences=["pricing.py:Buyers"]\n')
    assert run_suite(tmp_path / "s.toml", jobs=1).runs.verdict.tolist() == ["holds"]
