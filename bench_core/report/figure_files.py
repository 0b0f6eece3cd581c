"""The files in `figures/`. Only those that changed are drawn, on every core."""

import atexit
import gc
import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from importlib import metadata
from pathlib import Path

from bench_core.report.drawings import Drawing
from bench_core.store.folder import Folder

_FEWEST_FOR_A_WORKER = 2
_IDLE_SECONDS = 2
"""A worker then ends, even if the command was killed."""


class FigureFiles:
    """Make it before anything is stored in the locked folder, since that removes old figures."""

    def __init__(self, folder: Folder, formats: Sequence[str], jobs: int | None = None) -> None:
        self._folder, self._jobs = folder, jobs
        self._formats = list(dict.fromkeys(["png", *formats]))
        self._seals = folder.manifest.get("figures", {})
        self._old = {}
        for name in self._seals:
            with suppress(OSError):
                self._old[name] = (folder.path / name).read_bytes()

    def write(
        self, drawings: Mapping[str, Drawing], meanwhile: Callable[[], object] = lambda: None
    ) -> list[str]:
        """Returns the files' names. `meanwhile` is called while the workers start."""
        painter = Path(__file__).with_name("canvas.py").read_text("utf-8")
        painter += metadata.version("matplotlib")
        files, recipes, changed = {}, {}, {}
        for stem, drawing in drawings.items():
            recipe = painter + drawing.json
            names = [f"figures/{stem}.{form}" for form in self._formats]
            for name in names:
                files[name], recipes[name] = self._old.get(name, b""), recipe
            if any(self._seals.get(name) != _seal(recipe, files[name]) for name in names):
                changed[tuple(names)] = drawing
        drawn = self._drawn(list(changed.values()), meanwhile)
        for stems, contents in zip(changed, drawn, strict=True):
            files |= dict(zip(stems, contents, strict=True))
        self._folder.write(files)
        self._folder.describe(figures={name: _seal(recipes[name], files[name]) for name in files})
        return list(files)

    def _drawn(self, drawings: list[Drawing], meanwhile: Callable[[], object]) -> list[list[bytes]]:
        """This process takes every so-many-th drawing, and workers the rest."""
        places, theirs = range(len(drawings)), {}
        with ExitStack() as stack:
            if (shares := self._shares(len(drawings))) > 1:
                from loky import ProcessPoolExecutor

                pool = stack.enter_context(
                    ProcessPoolExecutor(shares - 1, timeout=_IDLE_SECONDS, initializer=_prepare)
                )
                theirs = {
                    i: pool.submit(_render, drawings[i], self._formats)
                    for i in places
                    if i % shares
                }
            meanwhile()
            own = {i: _render(drawings[i], self._formats) for i in places if i not in theirs}
            return [own[i] if i in own else theirs[i].result() for i in places]

    def _shares(self, drawings: int) -> int:
        """How many processes are worth starting."""
        if (most := drawings // _FEWEST_FOR_A_WORKER) < 2:
            return 1
        from loky import cpu_count

        return min(self._jobs or int(cpu_count()), most)


def _prepare() -> None:
    gc.set_threshold(50_000)  # a figure is many objects, and little garbage
    atexit.register(gc.freeze)  # the command waits for this process to end


def _render(drawing: Drawing, formats: list[str]) -> list[bytes]:
    from bench_core.report.canvas import rendered

    return rendered(drawing, formats)


def _seal(recipe: str, content: bytes) -> str:
    """It changes with the drawing, with the code that draws, and if the file is edited."""
    return hashlib.sha256(recipe.encode() + content).hexdigest()
