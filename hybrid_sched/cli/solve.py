"""Schedule the jobs in a CSV, TSV or xlsx file, and say how close to optimal the schedule is.

A flow shop has the columns job, stage1, stage2 and due, and may have weight. An assignment has job
and a column for each machine, empty where the job cannot run. A shop with any number of stages is
read from JSON lines, or from a published benchmark format.

examples:
  hybrid-sched solve flowshop orders.xlsx machines=3 out=plan.xlsx gantt=plan.png
  hybrid-sched solve flowshop orders.csv machines=3 columns.stage1=Cutting columns.stage2=Sewing \\
      unit=minutes start=2027-03-01 calendar.hours=06:00-22:00 calendar.weekdays=mon-fri
  hybrid-sched solve assignment times.csv machines=Saw,Mill busy_until.Saw=90 --json
  hybrid-sched solve shop plants.jsonl index=0 objective=tardy_jobs,setup_time gantt=plan.png

settings:
  machines=        flow shop: how many the second stage has, or their names
                   assignment: the columns that are machines
  columns.ROLE=    the heading of job, stage1, stage2, due or weight
  unit=            of plain numbers: seconds, minutes, hours or days
  start=           when work begins; the schedule is then in dates
  calendar.hours=  calendar.weekdays=  calendar.holidays=    when the plant works
  busy_until.NAME= assignment: when that machine falls free
  sheet=  encoding=  separator=  decimal=  date_order=  due_as=    where the file leaves doubt
  format=          of a benchmark file: braun, fanjul or pcmax; for a shop also naderi, viagas,
                   ffsp, vallada, cicirello, orlib_wt, circuit_boards or steel
  index=           shop: which one in the file, from 0
  objective=       makespan, tardy_jobs, tardiness, flow_time, max_tardiness or setup_time, or
                   several with the most important first; for an assignment also balance
  out=             the schedule: .csv, .xlsx or .json
  gantt=           its chart: .png, .svg or .pdf
  overwrite=true   replace those files
  time_limit=10    seconds to search; without it, about one, and always the same plan
  method=          also iterations=, seed=, model=, device=
"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybrid_sched.cli.words import as_number, as_truth, literal_settings
from hybrid_sched.errors import InputError, choice

if TYPE_CHECKING:
    from hybrid_sched.shop.result import Result

_NUMBERS = ("time_limit", "iterations", "seed", "restarts", "hidden", "samples", "time_weight")
_SOLVING = (*_NUMBERS, "method", "objective", "device", "model")
_OWN = {
    "flowshop": ["machines"],
    "assignment": ["machines", "busy_until", "format"],
    "shop": ["format", "index"],
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("problem", help="flowshop, assignment or shop")
    parser.add_argument("file")
    parser.add_argument("settings", nargs="*", metavar="key=value", help="taken as typed")
    parser.add_argument("--json", action="store_true", help="print the result as one object")


def run(arguments: Namespace) -> None:
    import hybrid_sched as hs
    from hybrid_sched.io.files import check_target
    from hybrid_sched.planning.report import files
    from hybrid_sched.planning.settings import NAMES

    kind = choice("problem", arguments.problem, _OWN)
    known = [
        *_OWN[kind],
        *(() if kind == "shop" else NAMES),
        *_SOLVING,
        "out",
        "gantt",
        "overwrite",
    ]
    settings = literal_settings(arguments.settings, known)
    overwrite, file = as_truth("overwrite", settings.pop("overwrite", "false")), arguments.file
    targets = [
        check_target(settings.pop(key), suffixes, overwrite, file)
        for key, suffixes in {"out": files.TABLES, "gantt": files.CHARTS}.items()
        if key in settings
    ]
    solving = _solving({key: settings.pop(key) for key in _SOLVING if key in settings})
    if "index" in settings:
        settings["index"] = as_number(settings["index"])
    reader: Any = {
        "flowshop": hs.FlowShopProblem,
        "assignment": hs.AssignmentProblem,
        "shop": hs.Shop,
    }
    problem = reader[kind].read(file, **settings)
    try:
        result = hs.solve(problem, **solving)
    except KeyboardInterrupt as interrupt:
        if (best := getattr(interrupt, "results", [None])[0]) is None:
            raise
        _hand_out(best, targets, overwrite, arguments.json)
        raise KeyboardInterrupt("this is the best plan found until then") from None
    _hand_out(result, targets, overwrite, arguments.json)


def _hand_out(result: "Result", targets: list[Path], overwrite: bool, as_json: bool) -> None:
    from hybrid_sched.planning.report import files

    for target in targets:
        result.save(target, overwrite)
    if as_json:
        print(json.dumps(files.record(result)))
    else:
        print(result.summary(), *(f"Wrote {target}" for target in targets), sep="\n")


def _solving(settings: dict[str, Any]) -> dict[str, Any]:
    if "model" in settings:
        from hybrid_sched.zoo.catalogue import find_model

        if "method" not in settings:
            raise InputError("model= needs the method that uses it: method=selector or policy.")
        settings["model"] = find_model(settings["model"])
    if "objective" in settings:
        from hybrid_sched.planning.settings import listed

        settings["objective"] = listed(settings["objective"])
    return {key: as_number(value) if key in _NUMBERS else value for key, value in settings.items()}
