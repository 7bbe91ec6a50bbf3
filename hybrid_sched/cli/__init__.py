"""The `hybrid-sched` command. Each command's module imports its heavy libraries only when run."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from hybrid_sched.errors import InputError, choice

COMMANDS = {
    "solve": "Schedule the jobs in a spreadsheet",
    "init": "Write the settings for your spreadsheet, or an example to fill in",
    "train": "Train and test a model",
    "generate": "Write a labelled dataset of flow shops",
    "evaluate": "Score a model on fresh shops, or compare several",
    "select": "Name the algorithm for each row of a table of features",
    "models": "List the zoo with its scores",
    "reproduce": "Rebuild both papers' tables, ours beside theirs",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command.

    Args:
        argv: The words after `hybrid-sched`; by default those of this process.

    Returns:
        The exit status: 0, or 2 after one message about bad input, or 130 after Ctrl-C.
    """
    command, *arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if command in ("-h", "--help"):
        print(_overview())
        return 0
    if argv is None:
        # Scanning the libraries' objects for garbage, while importing and again on leaving,
        # would take a third of a short command's time.
        gc.set_threshold(200_000)
        atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that a terminal lacks
    try:
        module = import_module(f"{__name__}.{choice('command', command, COMMANDS)}")
        parser = argparse.ArgumentParser(
            prog=f"hybrid-sched {command}",
            description=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(parser)
        module.run(parser.parse_intermixed_args(arguments))
    except (InputError, OSError) as error:
        print(f"hybrid-sched: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print("hybrid-sched: interrupted", *interrupt.args, sep="; ", file=sys.stderr)
        return 130
    return 0


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # it would list each of its objects as leaked
        gc.freeze()


def _overview() -> str:
    lines = [f"  {name:<10} {purpose}" for name, purpose in COMMANDS.items()]
    usage = "usage: hybrid-sched COMMAND [key=value ...]"
    return "\n".join([usage, "", *lines, "", "See hybrid-sched COMMAND --help for examples."])
