"""The files in `figures/`. Only those that changed are drawn, on every core."""

import hashlib
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bench_core.report.drawings import Drawing
from bench_core.store.folder import Folder

if TYPE_CHECKING:
    from bench_core.runner.pool import Pool

_FEWEST_FOR_A_WORKER = 2
_USUAL_DRAWINGS = 8
_left_out: list[str] = []


class FigureFiles:
    """Draws into a locked folder."""

    def __init__(self, folder: Folder, formats: Sequence[str], jobs: int | None = None) -> None:
        self._folder, self._jobs = folder, jobs
        self._formats = list(dict.fromkeys(["png", *formats]))
        self._seals = folder.manifest.get("figures", {})
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.close()

    def warm_up(self) -> None:
        """Import the painter here and in the helpers, so that it is ready when the games end.

        A folder that has figures already may need none drawn.
        """
        if self._seals:
            return
        for _ in range(helpers := self._shares(_USUAL_DRAWINGS) - 1):
            self._in_a_helper(helpers, partial(_render, None, []))
        _load_painter()

    def _in_a_helper(self, helpers: int, task: Callable[[], list[bytes]]) -> "Future[Any]":
        from bench_core.runner.pool import Pool

        self._pool = self._pool or Pool(size=helpers)
        return self._pool.submit(self._pool.call, partial(_as_helper, task))

    def write(
        self, drawings: Mapping[str, Drawing], meanwhile: Callable[[], object] = lambda: None
    ) -> list[str]:
        """Returns the files' names. `meanwhile` is called while the workers start."""
        painter = Path(__file__).with_name("canvas.py").read_text("utf-8")
        painter += metadata.version("matplotlib") + metadata.version("seaborn")
        files, recipes, changed = {}, {}, {}
        for stem, on_page in drawings.items():
            drawing = on_page.without_times()
            recipe = painter + drawing.json
            names = [f"figures/{stem}.{form}" for form in self._formats]
            for name in names:
                files[name], recipes[name] = self._stored(name), recipe
            if any(self._seals.get(name) != _seal(recipe, files[name]) for name in names):
                changed[tuple(names)] = drawing
        drawn = self._drawn(list(changed.values()), meanwhile)
        for stems, contents in zip(changed, drawn, strict=True):
            files |= dict(zip(stems, contents, strict=True))
        self._folder.write(files)
        self._folder.describe(figures={name: _seal(recipes[name], files[name]) for name in files})
        return list(files)

    def _stored(self, name: str) -> bytes:
        file = self._folder.path / name
        return file.read_bytes() if file.is_file() else b""

    def _drawn(self, drawings: list[Drawing], meanwhile: Callable[[], object]) -> list[list[bytes]]:
        """This process takes every so-many-th drawing, and workers the rest."""
        places, theirs = range(len(drawings)), {}
        if (shares := self._shares(len(drawings))) > 1:
            theirs = {
                i: self._in_a_helper(shares - 1, partial(_render, drawings[i], self._formats))
                for i in places
                if i % shares
            }
        meanwhile()
        drawn = {i: _render(drawings[i], self._formats) for i in places if i not in theirs}
        drawn |= {i: future.result() for i, future in theirs.items()}
        # What a helper lost is drawn here.
        return [
            drawn[i] if isinstance(drawn[i], list) else _render(drawings[i], self._formats)
            for i in places
        ]

    def _shares(self, drawings: int) -> int:
        """How many processes are worth starting."""
        if (most := drawings // _FEWEST_FOR_A_WORKER) < 2:
            return 1
        from loky import cpu_count

        return min(self._jobs or int(cpu_count()), most)


def _as_helper(task: Callable[[], list[bytes]]) -> list[bytes]:
    own_the_process()
    return task()


def own_the_process() -> None:
    """Say that nobody else here uses seaborn, so it may be imported without its optional parts."""
    _left_out.extend(["scipy.stats", "scipy.cluster"])  # nearly half of its import


def _load_painter() -> None:
    hidden = {name: None for name in _left_out if name not in sys.modules}
    sys.modules.update(hidden)  # type: ignore[arg-type]
    try:
        import bench_core.report.canvas  # noqa: F401
    finally:
        for name in hidden:
            del sys.modules[name]


def _render(drawing: Drawing | None, formats: list[str]) -> list[bytes]:
    _load_painter()
    from bench_core.report.canvas import rendered

    return rendered(drawing, formats) if drawing else []


def _seal(recipe: str, content: bytes) -> str:
    """It changes with the drawing, with the code that draws, and if the file is edited."""
    return hashlib.sha256(recipe.encode() + content).hexdigest()
