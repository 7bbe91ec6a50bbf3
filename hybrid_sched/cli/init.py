"""Write a commented settings file for your spreadsheet, or an example workbook to fill in.

With a file, it writes NAME.yaml in this folder, for solve's settings=. That holds the settings that
you give here, and the likeliest answer to each question that the file leaves open.

examples:
  hybrid-sched init                               writes plant.xlsx
  hybrid-sched init orders.csv calendar.hours=06:00-22:00
  hybrid-sched init assignment presses.xlsx out=presses.yaml

settings:
  out=             where to write
  overwrite=true   replace that file
  and those of hybrid-sched solve
"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from hybrid_sched.cli.words import as_truth, literal_settings
from hybrid_sched.errors import InputError
from hybrid_sched.planning.settings import KINDS, NAMES, SOLVING, with_file


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="[shop|flowshop|assignment] [file] [key=value]")


def run(arguments: Namespace) -> None:
    from hybrid_sched.io.files import check_target, write_bytes
    from hybrid_sched.planning import starter

    words = list(arguments.words)
    kind = words.pop(0) if words[:1] and words[0] in KINDS else "shop"
    file = words.pop(0) if words[:1] and ("=" not in words[0] or Path(words[0]).exists()) else None
    given = literal_settings(words, [*NAMES, *SOLVING, "settings", "out", "overwrite"])
    overwrite, out = as_truth("overwrite", given.pop("overwrite", "false")), given.pop("out", None)
    if file is None:
        if given:
            raise InputError(f"{next(iter(given))}= needs the file that it is for.")
        target = check_target(out or "plant.xlsx", [".xlsx"], overwrite)
        write_bytes(target, starter.example_workbook(), overwrite)
        print(f"Wrote {target}. Put your own rows in it, or try it as it is:")
        print(f"  hybrid-sched solve shop {shlex.quote(str(target))} start=now out=plan.xlsx")
        return
    default = f"{Path(file).resolve().stem}.yaml"
    target = check_target(out or default, [".yaml", ".yml"], overwrite, file)
    text, guesses = starter.settings_file(file, kind, with_file(given))
    write_bytes(target, text.encode(), overwrite)
    print(
        f"Wrote {target}." + f" Check the {guesses} marked CHECK: they are guesses." * bool(guesses)
    )
    print(
        f"  {shlex.join(['hybrid-sched', 'solve', kind, file, f'settings={target}'])} out=plan.xlsx"
    )
