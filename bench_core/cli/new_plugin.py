import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Kind(StrEnum):
    learner = "learner"
    kernel = "kernel"
    sequence = "sequence"
    setting = "setting"


def new_plugin(
    folder: Annotated[Path, Argument(help="A new folder. Its name becomes the plugin's.")],
    kind: Annotated[Kind, Option(help="What the package provides.")] = Kind.learner,
    setting: Annotated[
        str | None,
        Option(metavar="NAME", help="The learner's setting, from `bench list settings`."),
    ] = None,
    plain_game: Annotated[
        bool,
        Option(
            "--plain-game", help="For a setting: start from a plain Game, which has no experts."
        ),
    ] = False,
) -> None:
    """Write a plugin package that installs and works at once."""
    from bench_core.scaffold.package import write_package

    name = write_package(folder, kind.value, setting, plain_game)
    print(f"Wrote the {kind.value} '{name}' to {folder}. Next:\n")
    print(f"  pip install -e {shlex.quote(str(folder.resolve()))}")
    print(f"  bench check {name}\n  bench run {name}")
