"""Name the algorithm to run for each row of a table of features, as CSV.

The first column holds the ids. The features are found by name, and other columns are ignored.

examples:
  hybrid-sched select runs/solvers new_instances.csv
  hybrid-sched select model.safetensors features.xlsx sheet=March out=picks.csv

settings:
  out=  overwrite=true    a .csv or .xlsx file in place of standard output
  sheet=  encoding=  separator=  decimal=    where the file leaves doubt
  imports=    your own module, which registers the model
"""

from argparse import ArgumentParser, Namespace

from hybrid_sched.cli.words import as_truth, import_modules, literal_settings
from hybrid_sched.errors import InputError

_SETTINGS = ("out", "overwrite", "imports", "sheet", "encoding", "separator", "decimal")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a zoo name, a model file or a run folder")
    parser.add_argument("file", help="CSV, TSV or xlsx")
    parser.add_argument("settings", nargs="*", metavar="key=value", help="taken as typed")


def run(arguments: Namespace) -> None:
    settings = literal_settings(arguments.settings, _SETTINGS)
    out = settings.pop("out", None)
    overwrite = as_truth("overwrite", settings.pop("overwrite", "false"))
    import_modules(settings.pop("imports", []))

    from hybrid_sched.io.files import check_target, write_bytes
    from hybrid_sched.io.output import Page, as_csv, as_xlsx
    from hybrid_sched.nn import Selector
    from hybrid_sched.selection.columns import Columns
    from hybrid_sched.zoo.catalogue import find_model

    target = (
        None if out is None else check_target(out, (".csv", ".xlsx"), overwrite, arguments.file)
    )
    model = find_model(arguments.model)
    if not isinstance(model, Selector):
        raise InputError(f"{arguments.model} is not a selector.")
    features = Columns.for_model(arguments.file, model.feature_names, **settings)
    picks = {"id": features.ids, "algorithm": model.select(features)}
    if target is None:
        print(as_csv(picks).decode("utf-8-sig"), end="")
    else:
        sheet = target.suffix.lower() == ".xlsx"
        write_bytes(target, as_xlsx([Page("Picks", picks)]) if sheet else as_csv(picks), overwrite)
