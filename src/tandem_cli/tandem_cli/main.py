"""The entry point: finds the command, loads only that one, and turns bad input into exit code 2."""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from tandem.errors import TandemError, TandemWarning
from tandem.interrupts import interruptible

COMMANDS = {
    "demo": "Record, learn, refine and report, then play live over ROS 2.",
    "play": "Play a game yourself, and learn advice from the attempts you keep.",
    "simulate": "Let the simulated operator play, faster than real time.",
    "render": "Draw an attempt as a GIF.",
    "experiment": "Run the paper's protocol and its controls over several seeds.",
    "learn": "Infer advice from successful and failed attempts.",
    "refine": "Refine advice with new attempts.",
    "assess": "Measure the coverage, soundness and uniqueness of advice.",
    "explain": "Show advice in sentences and pictures.",
    "classify": "Find one formula that separates labelled traces.",
    "monitor": "Check a trace against a formula, and say why.",
    "plan": "Synthesise a trajectory that satisfies a formula.",
    "prefer": "Learn a person's preferences as weights of a formula.",
    "import": "Turn a ROS bag into an attempt.",
    "up": "Start the node graph of a game, a base or a drone.",
    "doctor": "Listen to a live graph, and say what is wrong with it.",
    "warm": "Compile the numerical kernels now, and not on first use.",
}
BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit code."""
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        with interruptible(), warnings.catch_warnings():
            warnings.simplefilter("always", TandemWarning)
            warnings.showwarning = _show_warning
            return _dispatch(name, rest)
    except TandemError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _dispatch(name: str, arguments: list[str]) -> int:
    if name in ("-h", "--help"):
        listing = "\n".join(f"  {each:<12}{summary}" for each, summary in COMMANDS.items())
        print(f"Usage: tandem COMMAND [ARGS]...\n\nCommands:\n{listing}\n\n`tandem COMMAND --help` gives the options.")
        return 0
    if name == "--version":
        from tandem import __version__

        print(f"tandem {__version__}")
        return 0
    if name not in COMMANDS:
        from tandem.errors import suggest

        raise TandemError(f"no command '{name}'. {suggest(name, COMMANDS)}")
    return _run(name, arguments)


def _run(name: str, arguments: list[str]) -> int:
    import typer

    module = import_module(f"tandem_cli.{'import_' if name == 'import' else name}")
    app = getattr(module, "app", None)
    if app is None:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command()(module.command)
    try:
        typer.main.get_command(app).main(arguments, f"tandem {name}", help_option_names=["-h", "--help"])
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)
