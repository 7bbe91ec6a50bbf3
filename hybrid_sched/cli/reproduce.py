"""Run both papers' experiments again, and write report.html with its charts and CSV tables.

examples:
  hybrid-sched reproduce out=report                 a few minutes on two cores
  hybrid-sched reproduce out=quick seeds=1 replicates=2
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hybrid_sched.errors import InputError, whole_number


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    settings = config.compose("reproduce", config.quote_paths(arguments.overrides))
    seeds = range(whole_number("seeds", settings["seeds"], most=100))
    replicates = whole_number("replicates", settings["replicates"], least=2, most=100)
    folder = Path(settings["out"])
    recipes = {
        (title, variant): config.compose("train", [*base, *change])
        for title, base in settings["settings"].items()
        for variant, change in settings["variants"].items()
    }

    from hybrid_sched.io.files import LOCK, claimed
    from hybrid_sched.reproduce import report

    preface = (
        f"Printed figures beside ours, over {len(seeds)} seeds, each with its own suite of "
        f"{600 * replicates:,} flow shops. Paper settings are our reading of the text, in which "
        "the genetic algorithm searches the hidden layers and least squares gives the output "
        "layers. That is a hypothesis, so the reading with all weights searched stands beside it. "
        "Each model is that of the last generation. Rates and shares are percentages."
    )
    with claimed(folder):
        if any(file.name != LOCK for file in folder.iterdir()) and not settings["overwrite"]:
            raise InputError(f"{folder} is not empty. Choose another out=, or add overwrite=true.")
        parts = report.sections(recipes, replicates, seeds)
        report.write(parts, folder, preface, settings["overwrite"])
    print(parts[0].table.to_string(float_format="{:.2f}".format, na_rep=""))
    print(f"\nThe report is {folder / report.PAGE}")
