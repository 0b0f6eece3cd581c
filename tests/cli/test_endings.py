"""A command says what it can, and its exit code is never mistaken for a verdict."""

import os
import subprocess

import pytest

from tests.support import BENCH

RUN = "run", "iid", "--horizon=5", "--repeats=2", "--no-report"


def test_our_own_crash_is_not_a_violation(bench, monkeypatch):
    def crash(*_):
        raise MemoryError

    monkeypatch.setattr("bench_core.report.terminal.render", crash)
    done = bench(*RUN)
    assert done.returncode == 3
    assert "MemoryError" in done.stderr


@pytest.mark.parametrize("folder", ["run-12:30", "s3:bucket", "50% #1?"])
def test_any_folder_that_was_written_can_be_read(folder, bench):
    assert bench(*RUN, "--out", folder).returncode == 0
    assert bench("compare", folder, folder).returncode == 0


def test_a_read_only_folder_is_still_printed(bench, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    table = bench(*RUN, "--out", "kept").stdout
    monkeypatch.setattr("filelock.FileLock.acquire", refuse)  # permissions do not stop root
    done = bench("report", "kept")
    assert (done.returncode, done.stdout) == (0, table)
    assert "could not be redrawn" in done.stderr


@pytest.mark.parametrize("command", [("info", "convex"), ("list", "--format=json")], ids=str)
def test_a_reader_that_leaves_is_no_error(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*BENCH, *command], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
