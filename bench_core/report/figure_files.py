"""The files in `figures/`. Only those that changed are drawn, on every core."""

import gc
import hashlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from bench_core.report.drawings import Drawing
from bench_core.store.folder import Folder

_FEWEST_FOR_A_WORKER = 2
_USUAL_DRAWINGS = 8
_left_out: list[str] = []


class FigureFiles:
    """Draws into a locked folder."""

    def __init__(self, folder: Folder, formats: Sequence[str], jobs: int | None = None) -> None:
        self._folder, self._jobs = folder, jobs
        self._formats = list(dict.fromkeys(["png", *formats]))
        self._seals = folder.manifest.get("figures", {})
        self._pool: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def warm_up(self) -> None:
        """Import the painter here and in the workers, so that it is ready when the games end."""
        for _ in range(helpers := self._shares(_USUAL_DRAWINGS) - 1):
            self._workers(helpers).submit(_load_painter)
        _load_painter()

    def _workers(self, count: int) -> Any:
        from loky import ProcessPoolExecutor

        self._pool = self._pool or ProcessPoolExecutor(
            count, initializer=_prepare, initargs=(os.getpid(),)
        )
        return self._pool

    def write(
        self, drawings: Mapping[str, Drawing], meanwhile: Callable[[], object] = lambda: None
    ) -> list[str]:
        """Returns the files' names. `meanwhile` is called while the workers start."""
        painter = Path(__file__).with_name("canvas.py").read_text("utf-8")
        painter += metadata.version("matplotlib") + metadata.version("seaborn")
        files, recipes, changed = {}, {}, {}
        for stem, drawing in drawings.items():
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
            pool = self._workers(shares - 1)
            theirs = {
                i: pool.submit(_render, drawings[i], self._formats) for i in places if i % shares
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


def _prepare(parent: int) -> None:
    gc.set_threshold(50_000)  # a figure is many objects, and little garbage
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    own_the_process()

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()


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


def _render(drawing: Drawing, formats: list[str]) -> list[bytes]:
    _load_painter()
    from bench_core.report.canvas import rendered

    return rendered(drawing, formats)


def _seal(recipe: str, content: bytes) -> str:
    """It changes with the drawing, with the code that draws, and if the file is edited."""
    return hashlib.sha256(recipe.encode() + content).hexdigest()
