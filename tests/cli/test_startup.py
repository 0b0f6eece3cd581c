import subprocess
import sys


def test_help_imports_no_numerical_library():
    script = "import sys, bench_core.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "numba", "pydantic", "matplotlib"} & set(loaded)
