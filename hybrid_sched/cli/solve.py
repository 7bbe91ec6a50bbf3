"""Schedule the jobs in a spreadsheet, and say how close to optimal the schedule is.

A shop is a workbook, a CSV file or a folder of them, with a row for each job or each operation.
A flow shop has one machine before several. In an assignment, each column of times is a machine.
Where the file leaves something open, one message asks for it. See also hybrid-sched init.

examples:
  hybrid-sched solve shop plant.xlsx start=now out=plan.xlsx gantt=plan.html
  hybrid-sched solve shop plant.xlsx start=now previous=plan.xlsx freeze=4h out=today.xlsx
  hybrid-sched solve shop orders.csv stages=Cutting,Sewing machines=1,4 unit=minutes \\
      start=2027-03-01 calendar.hours=06:00-22:00 calendar.weekdays=mon-fri
  hybrid-sched solve flowshop orders.xlsx machines=3 out=plan.csv gantt=plan.png
  hybrid-sched solve assignment times.csv machines=Saw,Mill busy_until.Saw=90 --json

settings:
  settings=        a YAML file with any of these
  stages=          the columns of times, or the stages in their order
  machines=        a number for each stage; machines.STAGE= a number or names for one
                   flow shop: those of the second stage; assignment: the columns that are machines
  columns.ROLE=    the heading of job, due, release, weight, family, quantity, status, done, stage,
                   step, time, setup, wait, machine, start, stage1 or stage2
  ignore=          columns, rows or sheets that are to play no part
  stage_of.COLUMN= the stages of a column of setups, waits, fixed machines or starts
  unit=            of plain numbers: seconds, minutes, hours or days
  times=           total, per_piece, per_hour or per_minute
  changeover=      the time between any two families; also changeover.NAME=
  start=           when work begins, or now; the schedule is then in dates. Also timezone=
  calendar.hours=  calendar.weekdays=  calendar.holidays=    when the plant works
  hours.NAME=  downtime.NAME=  busy_until.NAME=              the same for a stage or a machine
  previous=        the plan to go on from; freeze=4h holds its next hours. Also status.VALUE=
  sheet=  encoding=  separator=  decimal=  date_order=  due_as=  midnight=    for doubtful files
  format=          of a benchmark file: braun, fanjul or pcmax; for a shop also naderi, viagas,
                   ffsp, vallada, cicirello, orlib_wt, circuit_boards or steel
  index=           shop: which one in such a file or in JSON lines, from 0
  objective=       makespan, tardy_jobs, tardiness, flow_time, max_tardiness or setup_time, or
                   several with the most important first; for an assignment also balance
  out=             the plan: .xlsx, .csv, .json or .html
  gantt=           its chart: .html, .png, .svg or .pdf; colour=family colours it so
  overwrite=true   replace those files
  time_limit=10    seconds to search; without it, about one, and always the same plan
  method=          auto, search, policy, selector, or a dispatch rule such as edd or atc;
                   also iterations=, seed=, model=, samples=, device=
"""

import json
import sys
import warnings
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybrid_sched.cli.words import as_number, as_truth, literal_settings
from hybrid_sched.errors import InputError, choice
from hybrid_sched.planning.settings import (
    KINDS,
    NAMES,
    NUMBERS,
    SOLVING,
    WRITING,
    listed,
    with_file,
)

if TYPE_CHECKING:
    from hybrid_sched.shop.result import Result

_OF_BENCHMARKS = {"shop": ["format", "index"], "assignment": ["format"], "flowshop": []}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("problem", help="shop, flowshop or assignment")
    parser.add_argument("file")
    parser.add_argument("settings", nargs="*", metavar="key=value", help="taken as typed")
    parser.add_argument("--json", action="store_true", help="print the result as one object")


def run(arguments: Namespace) -> None:
    import hybrid_sched as hs

    kind = choice("problem", arguments.problem, KINDS)
    known = [*NAMES, *SOLVING, *WRITING, *_OF_BENCHMARKS[kind], "settings"]
    settings = with_file(literal_settings(arguments.settings, known))
    output = _Output.of({key: settings.pop(key) for key in WRITING if key in settings}, arguments)
    solving = _solving({key: settings.pop(key) for key in SOLVING if key in settings})
    problem = _problem(kind, arguments.file, settings, solving)
    output.check(problem)
    try:
        result = hs.solve(problem, **solving)
    except KeyboardInterrupt as interrupt:
        if (best := getattr(interrupt, "results", [None])[0]) is None:
            raise
        output.hand_out(best)
        raise KeyboardInterrupt("this is the best plan found until then") from None
    output.hand_out(result)


@dataclass(frozen=True)
class _Output:
    """Where the result goes. All that can be wrong with that is found before the search."""

    targets: list[Path]
    overwrite: bool
    colour: str
    as_json: bool

    @classmethod
    def of(cls, settings: dict[str, Any], arguments: Namespace) -> "_Output":
        from hybrid_sched.io.files import check_target
        from hybrid_sched.planning.report.files import CHARTS, PAGE, TABLES

        overwrite = as_truth("overwrite", settings.get("overwrite", "false"))
        targets = [
            check_target(str(settings[key]), suffixes, overwrite, arguments.file)
            for key, suffixes in {"out": (*TABLES, PAGE), "gantt": (PAGE, *CHARTS)}.items()
            if key in settings
        ]
        return cls(
            list(dict.fromkeys(targets)), overwrite, settings.get("colour", "late"), arguments.json
        )

    def check(self, problem: Any) -> None:
        from hybrid_sched.io.files import check_target
        from hybrid_sched.planning.report.chart import check_colour

        source = problem.source
        numbered = getattr(problem, "family", None) is not None
        check_colour(self.colour, has_families=numbered or bool(source and source.families))
        for target in self.targets if source else ():
            check_target(target, [target.suffix.lower()], self.overwrite, *source.paths)

    def hand_out(self, result: "Result") -> None:
        from hybrid_sched.planning.report.files import record

        with warnings.catch_warnings(record=True) as remarks:
            for target in self.targets:
                result.save(target, self.overwrite, self.colour)
        if self.as_json:
            print(json.dumps(record(result)))
        else:
            print(result.summary(), *(f"Wrote {target}" for target in self.targets), sep="\n")
        for remark in remarks:
            print(f"hybrid-sched: {remark.message}", file=sys.stderr)


def _problem(kind: str, file: str, settings: dict[str, Any], solving: dict[str, Any]) -> Any:
    """The special case that was asked for, or a `Shop` if the file holds more than that can.

    The special case's default objective is then put in `solving`.
    """
    import hybrid_sched as hs
    from hybrid_sched.planning.special_cases import TooGeneral

    if "index" in settings:
        settings["index"] = as_number(settings["index"])
    classes: Any = {
        "shop": hs.Shop,
        "flowshop": hs.FlowShopProblem,
        "assignment": hs.AssignmentProblem,
    }
    asked = solving.get("objective")
    try:
        problem = classes[kind].read(file, **settings)
    except TooGeneral as error:
        if asked == ["balance"]:
            raise
        problem = error.shop
        solving.setdefault("objective", classes[kind].default_objective)
    if kind == "flowshop" and problem.as_shop().default_objective == "makespan":
        solving["objective"] = asked or "makespan"  # there are no due dates
    return problem


def _solving(settings: dict[str, Any]) -> dict[str, Any]:
    if "model" in settings:
        from hybrid_sched.zoo.catalogue import find_model

        if "method" not in settings:
            raise InputError("model= needs the method that uses it: method=selector or policy.")
        settings["model"] = find_model(settings["model"])
    if "objective" in settings:
        settings["objective"] = listed(settings["objective"])
    return {
        key: as_number(str(value)) if key in NUMBERS else value for key, value in settings.items()
    }
