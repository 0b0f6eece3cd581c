"""An asv plugin, which adds to the published pages what each learner played, and the commits.

The page of commits serves a repository that has no web page of its own.
"""

import html
import subprocess
import warnings
from pathlib import Path
from typing import Any

from asv.publishing import OutputPublisher

from bench_core.dashboard import classes, workloads
from bench_core.errors import InputError
from bench_core.registry import catalogue
from bench_core.registry.pairing import setting_named, setting_of
from bench_core.registry.parameters import parameters_of
from bench_core.registry.specifying import specify
from bench_core.text import label, words

_START, _FIELD = "\x1e", "\x1f"

# asv cuts a long title off in its grid, and heads a graph's own page with the bare name. It also
# fits an axis to the values, so that an unchanged one lies on the frame, under equal labels.
_MENDS = """
<style>
.benchmark-text { white-space: normal; height: 36px }
.benchmark-container { height: 136px }
@media (min-width: 768px) {
  .navbar-nav { float: none; display: flex; white-space: nowrap }
  #title { display: flex; align-items: center; padding: 0 15px; white-space: normal }
}
</style>
<script>
addEventListener("DOMContentLoaded", () => {
  const heading = document.getElementById("title");
  new MutationObserver(() => {
    const title = $.asv.main_json.benchmarks?.[heading.textContent]?.pretty_name;
    if (title && title !== heading.textContent) heading.textContent = title;
  }).observe(heading, { childList: true });
});

function leaveRoom(plot, options) {
  for (const axis of options.yaxes.filter((each) => each.max != null && !each.transform)) {
    const room = Math.max(axis.max - axis.min, Math.abs(axis.max)) / 20 || 1;
    axis.min -= axis.min > 0 ? Math.min(room, axis.min) : room;
    axis.max += room;
  }
}
window.jQuery?.plot.plugins.push({ init: (plot) => plot.hooks.processOptions.push(leaveRoom) });
</script>
"""


class Additions(OutputPublisher):  # type: ignore[misc]
    name, order = "additions", -1

    @classmethod
    def publish(cls, conf: Any, repo: Any, benchmarks: Any, graphs: Any, revisions: Any) -> None:
        page = commit_page(conf.repo, list(revisions), conf.hash_length)
        Path(conf.html_dir, "commits.html").write_text(page, "utf-8")
        with warnings.catch_warnings(action="ignore"):
            name_the_workloads(benchmarks)
        index = Path(conf.html_dir, "index.html")
        index.write_text(made_readable(index.read_text("utf-8")), "utf-8")


def made_readable(page: str) -> str:
    """asv's page, changed so that a graph has its whole title, and room around its values."""
    return page.replace("</head>", f"{_MENDS}</head>")


def name_the_workloads(benchmarks: dict[str, dict[str, Any]]) -> None:
    """Give each benchmark of an installed learner or setting a title that says what it played."""
    entries = {
        classes.class_name(kind, entry.name): (kind, f"{entry.distribution}:{entry.name}")
        for kind in ("learners", "settings")
        for entry in catalogue.entries(kind)
    }
    played: dict[str, str | None] = {}
    for name, benchmark in benchmarks.items():
        *_, title, measure = ["", *name.split(".")]
        if title in entries and title not in played:
            played[title] = _workload_of(*entries[title])
        if data := played.get(title):
            component = _with_parameters(*entries[title])
            what = words(measure.removeprefix("track_")).replace("time game loop", "time")
            benchmark["pretty_name"] = f"{component}: {what} on {data}"


def _with_parameters(kind: str, name: str) -> str:
    """A learner's name with the defaults that it plays with. It sets the others from the game."""
    own = parameters_of(specify(kind, name).cls) if kind == "learners" else {}
    shown = {
        key: "auto" if each.default is None else each.default
        for key, each in own.items()
        if each.candidates or type(each.default) in (int, float)
    }
    return label(name.partition(":")[2], shown)


def _workload_of(kind: str, name: str) -> str | None:
    try:
        if kind == "settings":
            setting = setting_named(name)
            return workloads.described(specify("learners", setting.starter), setting)
        learner = specify("learners", name)
        return workloads.described(learner, setting_of(learner.cls))
    except InputError:
        return None


def commit_page(repository: str, commits: list[str], hash_length: int) -> str:
    """Each commit's message and the files that it changed. asv links to it by either hash."""
    form = f"--format={_START}%H{_FIELD}%cs{_FIELD}%B{_FIELD}"
    command = ["git", "-C", repository, "log", "--no-walk", "--stdin", "--stat", form]
    log = subprocess.run(
        command, input="\n".join(commits), capture_output=True, check=True,
        encoding="utf-8", errors="replace",
    ).stdout  # fmt: skip
    sections = []
    for entry in html.escape(log).split(_START)[1:]:
        whole, date, text = entry.split(_FIELD, 2)
        short = whole[:hash_length]
        sections.append(
            f'<h2 id="{whole}"><span id="{short}">{short}</span>, {date}</h2>'
            f"<pre>{text.replace(_FIELD, '')}</pre>"
        )
    return '<!doctype html><meta charset="utf-8"><title>Commits</title>' + "\n".join(sections)
