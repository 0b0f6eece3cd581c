"""Filling in the templates."""

import json
import keyword
import re
from importlib import metadata, util
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bench_core.errors import InputError
from bench_core.registry import catalogue
from bench_core.scaffold.starter import starter_of

_PROJECT = "regret-bench"


def write_package(
    folder: Path, kind: str, setting: str | None = None, plain_game: bool = False
) -> str:
    """Returns the plugin's name. A learner of a named `setting` starts as a copy of another."""
    if setting and kind != "learner":
        raise InputError(f"--setting chooses a learner's setting, and this is a {kind}.")
    if plain_game and kind != "setting":
        raise InputError(f"--plain-game chooses a setting's game, and this is a {kind}.")
    if folder.exists() and not (folder.is_dir() and {p.name for p in folder.iterdir()} <= {".git"}):
        raise InputError(f"{folder} exists and is not an empty folder. Choose another.")
    name = _name_for(folder.resolve().name, kind)
    module = name.replace("-", "_")
    paths = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "requirements.txt": "requirements.txt",
        "gitignore": ".gitignore",
        "asv.conf.json": "asv.conf.json",
        "benchmarks.py": "benchmarks/installed.py",
        "test.py": f"tests/test_{module}.py",
        "init.py": f"src/{module}/__init__.py",
        f"{kind}.py": f"src/{module}/{kind}.py",
        f"{kind}.toml": f"src/{module}/suite.toml",
    }
    source, title = _source(), name.title().replace("-", "")
    entry_points = {f"{kind}s": (name, f"{kind}:{title}")}
    if kind == "setting":
        paths["setting_learner.py"] = f"src/{module}/learner.py"
        paths["sequence.py"] = f"src/{module}/sequence.py"
        entry_points = {
            "settings": (name, "setting:SETTING"),
            "learners": (f"{name}-learner", "learner:Careful"),
            "sequences": (f"{name}-sequence", f"sequence:{title}"),
        }
    if plain_game:
        del paths["sequence.py"]
        paths = {f"plain_{k}" if k.startswith("setting") else k: to for k, to in paths.items()}
        entry_points["sequences"] = f"{name}-sequence", "setting:Seasons"
    values: dict[str, Any] = {
        "entry_points": entry_points,
        "others": [],
        "name": name,
        "module": module,
        "kind": kind,
        "Class": title,
        "source": source,
        # A path means nothing on another machine, so only a repository becomes the dependency.
        "dependency": source if "@ git+" in source else f"{_PROJECT}>={metadata.version(_PROJECT)}",
    }
    copied = {}
    if setting:
        start = starter_of(setting)
        copied[paths.pop("learner.py")] = start.renamed(name, title)
        paths["copied.toml"] = paths.pop("learner.toml")
        values |= {"starter": start.name, "sequences": start.sequences, "repeats": 100}
        values["others"] = {start.package} - {_PROJECT}
    templates = Environment(
        loader=PackageLoader("bench_core.scaffold"),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    texts = {to: templates.get_template(f"{of}.jinja").render(values) for of, to in paths.items()}
    try:
        for path, text in (texts | copied | {"benchmarks/__init__.py": ""}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error}") from error
    return name


def _name_for(folder: str, kind: str) -> str:
    name = re.sub(r"[\s._-]+", "-", folder.lower()).strip("-")
    module = name.replace("-", "_")
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name) or keyword.iskeyword(module):
        raise InputError(
            f"'{folder}' cannot name a Python package. Begin with a letter, and use only ASCII "
            f"letters, digits and hyphens, as in my-{kind}."
        )
    installed = {entry.name for each in catalogue.KINDS for entry in catalogue.entries(each)}
    found = util.find_spec(module)
    if name in {*installed, _PROJECT} or (found and found.origin):
        raise InputError(f"The name '{name}' is taken by something installed. Try my-{name}.")
    return name


def _source() -> str:
    """A requirement that installs this project from where this copy of it came."""
    origin = json.loads(metadata.distribution(_PROJECT).read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        # Older pips refuse a URL that names no host, and record spaces, which end a requirement.
        url = origin["url"].replace("file:///", "file://localhost/").replace(" ", "%20")
        return f"{_PROJECT} @ {vcs['vcs']}+{url}@{vcs['commit_id']}"
    if "url" in origin:
        return f"{_PROJECT} @ {origin['url']}"
    return f"{_PROJECT}=={metadata.version(_PROJECT)}"
