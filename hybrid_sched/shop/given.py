"""A schedule that was made elsewhere: checking and scoring it, or taking it to start from."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hybrid_sched.arrays import MAX_TIME, Floats, Integers, as_floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.headings import matches
from hybrid_sched.shop.checker import Breach, Timetable, verify
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.names import Lookup
from hybrid_sched.shop.objectives import as_objectives
from hybrid_sched.shop.result import Claims, Problem, Result, scored_results
from hybrid_sched.shop.timing import NONE

_NAMED = "job", "stage", "machine"

_FLOAT_SLIP = 1e-13
"""The relative error that is allowed in a time that was added up in floats, or printed."""

_ROUNDED_TICKS = 2
"""The error that is allowed where the shop's own times were rounded: a tick at each end."""


def check(problem: Problem, schedule: Any, objective: str | Iterable[str] | None = None) -> Result:
    """Check a schedule from anywhere against every rule of the shop, and score it.

    Args:
        problem: A `Shop`, a `FlowShopProblem` or an `AssignmentProblem`.
        schedule: A DataFrame with a row for each operation, and the columns `job`, `stage`,
            `machine` and `start`, as in `Result.schedule`. An `end` column is checked too.
        objective: Which of `OBJECTIVES` is the result's `objective`; by default the problem's.

    Returns:
        The schedule as a `Result`, with every objective in `scores`. Its bound is 0.

    Raises:
        InputError: For the first rule that it breaks, with the job, stage and machine.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.Shop([hs.Stage([4, 2, 6], machines=2), hs.Stage([3, 5, 1])], due=[9, 8, 7])
        >>> schedule = hs.solve(shop, "fifo").schedule
        >>> hs.check(shop, schedule).scores["makespan"]
        11.0
    """
    if not hasattr(problem, "as_shop"):
        raise InputError(f"check takes a shop and then a schedule, not a {type(problem).__name__}.")
    shop, frame = problem.as_shop(), _as_frame(schedule)
    objectives = as_objectives(problem.default_objective if objective is None else objective)
    ticks, (stage, job, machine) = shop.ticks, _operations(shop, frame)
    start = _in_ticks(shop, "start", _column(frame, "start"))
    shape = len(shop.stages), len(shop)
    timetable = Timetable(np.full(shape, NONE), np.zeros(shape))
    timetable.machine[stage, job], timetable.start[stage, job] = machine, start
    slack = _slack(shop, start)
    try:
        _check_complete(shop, stage, job, machine)
        ends = verify(ticks, timetable, slack)
        if matches("end", list(map(str, frame.columns))):
            said, found = _in_ticks(shop, "end", _column(frame, "end")), ends.operations[stage, job]
            for at in np.flatnonzero(np.abs(said - found) > max(slack, _slack(shop, said)))[:1]:
                rule = f"its work ends at {found[at] / ticks.scale.per_unit:.12g}, not as stated"
                raise Breach(stage[at], job[at], machine[at], rule)
    except Breach as breach:
        row = (stage == breach.stage) & (job == breach.job)
        starts = [f" It starts at {at / ticks.scale.per_unit:.15g}." for at in start[row][:1]]
        raise InputError("".join([shop.explain(breach), *starts])) from None
    claims = Claims.one(problem, "given", 0, ticks.scale.per_unit)
    return scored_results(claims, objectives, ticks, timetable, ends, slack)[0]


def as_initial(shop: Shop, plan: Any) -> Timetable:
    """What a result or a schedule says of this shop's operations. It need not be feasible.

    Jobs and machines go by their names, and so do a result's stages if they have any. Rows for
    those that are gone are left out, and an operation with no row has the machine `NONE`.
    """
    frame = _as_frame(plan)
    jobs, stages = Lookup("job", shop.jobs), Lookup.of_stages(shop.stages)
    machines = [Lookup("machine", stage.machines) for stage in shop.stages]
    job_names, stage_names, machine_names = (_column(frame, name).tolist() for name in _NAMED)
    if 0 in stage_names:
        raise InputError("The initial plan has a stage 0, but stages are numbered from 1.")
    if isinstance(plan, Result):
        now = _stages_now(plan.problem.as_shop(), shop)
        stage_names = [now[number - 1] for number in stage_names]
    starts = _in_ticks(shop, "start", _column(frame, "start"))

    shape = len(shop.stages), len(shop)
    timetable = Timetable(np.full(shape, NONE), np.zeros(shape))
    for job_name, stage_name, machine_name, start in zip(
        job_names, stage_names, machine_names, starts.tolist(), strict=True
    ):
        job, stage = jobs.get(job_name), stages.get(stage_name)
        if job is None or stage is None or (machine := machines[stage].get(machine_name)) is None:
            continue
        if timetable.machine[stage, job] != NONE:
            breach = Breach(stage, job, machine, "it has more than one row in the initial plan")
            raise InputError(shop.explain(breach))
        timetable.machine[stage, job], timetable.start[stage, job] = machine, start
    return timetable


def remembered_initial(shop: Shop) -> Timetable | None:
    """The plan that the shop was read with, as `previous=`."""
    replan = shop.source and shop.source.replan
    if not replan or replan.machine is None:
        return None
    starts = _in_ticks(shop, "start", np.nan_to_num(replan.start).clip(min=0).ravel())
    return Timetable(replan.machine.copy(), starts.reshape(replan.machine.shape))


def _stages_now(earlier: Shop, shop: Shop) -> list[Any]:
    """Each earlier stage's name, or its number if it has none or seems to have been renamed."""
    old, new = ([stage.name for stage in each.stages] for each in (earlier, shop))
    named = all(old) and len(set(old)) == len(old)
    now = []
    for place, name in enumerate(old):
        renamed = name not in new and place < len(new) and new[place] not in old
        now.append(name if named and not renamed else place + 1)
    return now


def _as_frame(schedule: Any) -> Any:
    import pandas as pd

    if isinstance(schedule, Result):
        return schedule.schedule
    try:
        return pd.DataFrame(schedule)
    except ValueError, TypeError:
        raise InputError(f"The schedule must be a DataFrame, not {schedule!r:.60}.") from None


def _column(frame: Any, name: str) -> Any:
    places = matches(name, list(map(str, frame.columns)))
    if len(places) != 1:
        raise InputError(f"The schedule needs one column named {name!r}, and has {len(places)}.")
    return frame.iloc[:, places[0]]


def _operations(shop: Shop, frame: Any) -> tuple[Integers, Integers, Integers]:
    """Each row's stage, job and machine, as indices."""
    jobs, stages = Lookup("job", shop.jobs), Lookup.of_stages(shop.stages)
    machines = [Lookup("machine", stage.machines) for stage in shop.stages]
    rows = []
    names = (_column(frame, name).tolist() for name in _NAMED)
    for job, stage, machine in zip(*names, strict=True):
        try:
            rows.append((number := stages[stage], jobs[job], machines[number][machine]))
        except InputError as error:
            raise InputError(f"In the row for job {job!r} at stage {stage!r}: {error}") from None
    stage_of, job_of, machine_of = np.array(rows, np.int64).reshape(-1, 3).T
    return stage_of, job_of, machine_of


def _check_complete(shop: Shop, stage: Integers, job: Integers, machine: Integers) -> None:
    needed = np.stack([each.visits for each in shop.ticks.stages])
    rows = np.zeros(needed.shape, np.int64)
    np.add.at(rows, (stage, job), 1)
    for at in np.flatnonzero(rows[stage, job] > needed[stage, job])[:1]:
        skips = not needed[stage[at], job[at]]
        rule = "it skips this stage, but has a row" if skips else "it has more than one row"
        raise Breach(stage[at], job[at], machine[at], rule)
    for number, missing in np.argwhere(rows < needed)[:1]:
        raise Breach(number, missing, NONE, "it is missing from the schedule")


def _in_ticks(shop: Shop, what: str, column: Any) -> Floats:
    """As floats, since they may lie between two ticks. Those that miss one by a slip are on it."""
    times = as_floats(f"The schedule's {what}", column)
    for row in np.flatnonzero(~(np.abs(times) <= MAX_TIME))[:1]:
        raise InputError(
            f"Each {what} in the schedule must be a number up to {MAX_TIME:g}, but its row "
            f"{row + 1} has {times[row]:g}."
        )
    ticks = times * float(shop.ticks.scale.per_unit)
    whole = np.rint(ticks)
    slipped = np.abs(ticks - whole) <= np.minimum(_FLOAT_SLIP * whole, 0.1)
    return np.where(slipped | ~shop.ticks.scale.rounds(times), whole, ticks)


def _slack(shop: Shop, ticks: Floats) -> float:
    """No slack at all if these times, and the shop's, are whole ticks."""
    slip = _FLOAT_SLIP * float(np.abs(ticks).max(initial=0, where=ticks != np.rint(ticks)))
    return slip if shop.ticks.scale.exact else slip + _ROUNDED_TICKS
