from typing import Annotated

from typer import Argument

from bench_core.cli import common


def info(
    name: Annotated[str, Argument(help="A name from `bench list`, or file.py:Class.")],
) -> None:
    """Show a component's rule, parameters and theorem."""
    from bench_core.registry import catalogue
    from bench_core.report.components import describe_component
    from bench_core.report.terminal import Screen

    with common.plugins_print_to_stderr():
        descriptions = [describe_component(entry) for entry in catalogue.find_any(name)]
    screen = Screen()
    for title, text, parameters, shared in descriptions:
        screen.say(title, "bold")
        screen.say(f"\n{text}\n")
        if parameters.rows:
            screen.show(parameters)
        if shared:
            if parameters.rows:
                screen.say()
            screen.say(f"It also takes: {', '.join(shared)}.")
