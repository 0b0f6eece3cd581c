import doctest
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from bench_core import run_suite
from bench_core.referee.outcome import COLUMNS
from bench_core.registry import hooks
from tests.support import ROOT, some_slow

PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def save_files(page):
    """A block whose first line is a comment with a file's name is that file."""
    for _, text in blocks(page):
        if named := re.match(r"# (\w+\.\w+)\n", text):
            Path(named[1]).write_text(text[named.end() :], encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    some_slow(PAGES, lambda page: page.stem in ("convex",)),
    ids=lambda page: page.name,
)
def test_the_examples_run(page, bench):
    save_files(page)
    for language, text in blocks(page):
        for command in text.splitlines() if language == "sh" else ():
            done = bench(*shlex.split(command)[1:])
            assert done.returncode == 0, done.stdout + done.stderr
    examples = "\n".join(text for _, text in blocks(page) if text.startswith(">>>"))
    test = doctest.DocTestParser().get_doctest(examples, {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.usefixtures("bench")
def test_the_plugin_guides_test_and_hook_work():
    save_files(ROOT / "docs" / "plugins.md")
    subprocess.run(
        [sys.executable, "-m", "pytest", "test_mine.py", "-k", "kernel or pure"], check=True
    )
    plugin = type(
        "Plugin",
        (),
        {"bench_metrics": staticmethod(runpy.run_path("my_hooks.py")["bench_metrics"])},
    )
    hooks.manager().register(plugin)
    try:
        runs = run_suite({"learners": ["uniform"], "sequences": ["leader-trap"]}).runs
    finally:
        hooks.manager().unregister(plugin)
    assert runs["peak_regret"].item() == 0.25


@pytest.mark.parametrize("name", ["make_catalogue.py", "make_api.py"])
def test_a_generated_page_is_up_to_date(name):
    script = runpy.run_path(str(ROOT / "docs" / name))
    assert script["PAGE"].read_text("utf-8") == script["page"](), f"run docs/{name}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in readme] == []


def test_every_column_and_hook_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    names = [*COLUMNS, *(name for name in vars(hooks.Hooks) if name.startswith("bench_"))]
    assert [name for name in names if f"`{name}" not in manual] == []


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).is_file()
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE
            )
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_ci_calls_the_readmes_test_command():
    (command,) = (text for _, text in blocks(ROOT / "README.md") if "pytest" in text)
    assert command in (ROOT / ".ci" / "run").read_text()
