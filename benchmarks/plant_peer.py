"""A `Shop` in PyJobShop, which hands it to CP-SAT.

Its model is a little looser than ours, since a setup may run while the machine is down. So it has
two values: the one that it claims, and that of its sequences when they are timed by our rules.
"""

import math

import numpy as np

import hybrid_sched as hs
from hybrid_sched.budget import cores
from hybrid_sched.search.general.plant import plant_of
from hybrid_sched.search.general.sequences.timing import timed
from hybrid_sched.shop.timing import NONE

WEIGHTS = {
    "makespan": "weight_makespan",
    "tardy_jobs": "weight_tardy_jobs",
    "tardiness": "weight_total_tardiness",
    "flow_time": "weight_total_flow_time",
    "max_tardiness": "weight_max_tardiness",
    "setup_time": "weight_total_setup_time",
}
FAR = 10**7
"""The due date of a job that has none."""


def pyjobshop(shop, objective, seconds):
    """Its claimed and its true value, or inf for no schedule. The shop must have whole times."""
    from pyjobshop import Model

    model, ticks = Model(), shop.ticks
    assert ticks.scale.per_unit == 1
    jobs = _add_jobs(model, ticks, weighted=objective != "max_tardiness")
    operations, previous, first_resource = {}, {}, []
    for number, stage in enumerate(ticks.stages):
        first_resource.append(len(model.resources))
        for job, task in _add_stage(model, stage, jobs, ticks.families).items():
            operations[number, job] = task
            if job in previous:
                model.add_end_before_start(previous[job][0], task, previous[job][1])
            previous[job] = task, 0 if stage.wait is None else int(stage.wait[job])
    if objective == "setup_time" and not model.constraints.setup_times:
        return 0, 0  # it refuses that objective then
    model.set_objective(**{WEIGHTS[objective]: 1})
    solved = model.solve(time_limit=seconds, display=False, num_workers=cores())
    if solved.objective == math.inf:
        return math.inf, math.inf

    machine, start = np.zeros((2, len(ticks.stages), len(shop)), np.int64)
    index = {id(task): number for number, task in enumerate(model.tasks)}
    for at, task in operations.items():
        placed = solved.best.tasks[index[id(task)]]
        machine[at], start[at] = placed.resources[0], placed.start
    plant = plant_of(ticks, (objective,), np.array([stage.machines for stage in ticks.stages]))
    plan = timed(plant, machine, start)
    rows = [
        {
            "job": shop.jobs[job],
            "stage": stage + 1,
            "machine": shop.stages[stage].machines[machine[stage, job] - first_resource[stage]],
            "start": plan.start[stage, job],
        }
        for stage, job in operations
    ]
    true = math.inf if plan.values[0] else hs.check(shop, rows, objective).objective
    return solved.objective - (objective == "makespan"), true


# Every moment is one tick later than ours, which leaves room for a task before a machine's first.


def _add_jobs(model, ticks, weighted):
    count = len(ticks)
    weight = ticks.weight if weighted and ticks.weight is not None else np.ones(count)
    release = np.zeros(count) if ticks.release is None else ticks.release
    due = np.full(count, FAR) if ticks.due is None else np.minimum(ticks.due, FAR)
    return [
        model.add_job(int(each), int(released) + 1, due_date=int(date) + 1)
        for each, released, date in zip(weight, release, due, strict=True)
    ]


def _add_stage(model, stage, jobs, family):
    """Returns the task of each job that visits it."""
    tasks, times = {}, np.broadcast_to(stage.time, (len(jobs), stage.machines)).copy()
    for job in np.flatnonzero(stage.visits).tolist():
        window = {}
        if stage.pinned_machine is not None and stage.pinned_machine[job] != NONE:
            times[job, np.arange(stage.machines) != stage.pinned_machine[job]] = -1
            if (start := int(stage.pinned_start[job])) != NONE:
                window = {"earliest_start": start + 1, "latest_start": start + 1}
        pauses = stage.down is not None and stage.pause
        tasks[job] = model.add_task(jobs[job], allow_breaks=pauses, **window)
    for number in range(stage.machines):
        busy = 0 if stage.busy_until is None else int(stage.busy_until[number])
        machine = model.add_machine(_breaks(stage, number, busy))
        allowed = [job for job in tasks if times[job, number] >= 0]
        for job in allowed:
            model.add_mode(tasks[job], machine, int(times[job, number]))
        initial = NONE if stage.set_up_for is None else stage.set_up_for[number]
        if busy or initial != NONE:
            before = model.add_task(earliest_start=0, latest_start=0)
            model.add_mode(before, machine, busy + 1)
        if stage.setup is None:
            continue
        table = stage.setup[number % len(stage.setup)]
        predecessors = [(tasks[job], family[job]) for job in allowed]
        for task, own in predecessors + ([] if initial == NONE else [(before, initial)]):
            for job in allowed:
                if tasks[job] is not task and table[own, family[job]]:
                    model.add_setup_time(machine, task, tasks[job], int(table[own, family[job]]))
    return tasks


def _breaks(stage, machine, busy):
    if stage.down is None:
        return []
    calendar = stage.down.calendars[stage.down.calendar_of[machine]]
    intervals = zip(calendar.begins.tolist(), calendar.ends.tolist(), strict=True)
    return [(max(begin, busy) + 1, end + 1) for begin, end in intervals if end > busy]
