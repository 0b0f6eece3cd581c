"""The commands, and what they share: messages, signals and exit codes."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback
import warnings
from functools import wraps
from typing import Annotated, Any

import typer

from bench_core.cli import check, combine, compare, info, listing, new_plugin, report, review, run
from bench_core.cli import worst_case as worst
from bench_core.errors import BenchWarning, InputError
from bench_core.garbage import collect_seldom

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_COMMANDS: dict[str, Any] = {
    "review": review.review,
    "run": run.run,
    "list": listing.listing,
    "info": info.info,
    "report": report.report,
    "compare": compare.compare,
    "combine": combine.combine,
    "new-plugin": new_plugin.new_plugin,
    "check": check.check,
    "worst-case": worst.worst_case,
}


def _quiet_if_pipe_closes(command: Any) -> Any:
    """When the reader leaves, as `head` does, typer would exit 1, which means a violation."""

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            try:
                command(**options)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            raise typer.Exit(141) from None

    return run


for _name, _command in _COMMANDS.items():
    _summary = _command.__doc__.partition("\n")[0]
    app.command(_name, short_help=_summary)(_quiet_if_pipe_closes(_command))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"regret-bench {version('regret-bench')}")
        raise typer.Exit


@app.callback()
def _bench(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """A referee for online learning. Start with: bench run suites/agnostic

    Exit 0: all is well. Exit 1: a bound was violated, a run failed or a check found a fault.
    Exit 2: bad usage or input. Exit 3: bench itself crashed, and gave no verdict.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    collect_seldom()
    atexit.register(gc.freeze)  # there is no point in collecting on the way out
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shown: set[str] = set()

    def show_once(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            _complain("warning", message)

    warnings.simplefilter("always", BenchWarning)
    warnings.showwarning = show_once
    try:
        app(prog_name="bench")
    except (InputError, OSError) as error:
        _complain("error", error)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        _complain("error", "bench itself crashed. This is no verdict on any learner.")
        sys.exit(3)


def _complain(kind: str, message: object) -> None:
    from bench_core.text import printable

    print(f"{kind}: {printable(str(message))}", file=sys.stderr)
