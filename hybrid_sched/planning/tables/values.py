"""Reading the values in a plant's tables into a draft of its shop."""

from collections.abc import Hashable, Sequence

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.tables import changeovers, machine_details
from hybrid_sched.planning.tables.draft import Draft, MachineDraft, StageDraft
from hybrid_sched.planning.tables.layout import Layout, Work
from hybrid_sched.planning.tables.plant import Plant
from hybrid_sched.planning.tables.sheet import dispensable
from hybrid_sched.planning.tables.vocabulary import label
from hybrid_sched.planning.time.durations import Durations
from hybrid_sched.planning.time.moments import Moments


def read_draft(
    plant: Plant,
    names: Sequence[Sequence[Hashable]],
    settings: Settings,
    durations: Durations,
    moments: Moments,
) -> Draft:
    """All but the pins and the changeovers. `names` are each stage's machines."""
    layout, work = plant.layout, plant.layout.work(names, durations)
    stages = [
        StageDraft(stage, [MachineDraft(name, moments.plant) for name in own], each.times)
        for stage, own, each in zip(layout.stages, names, work, strict=True)
    ]
    draft = Draft(layout.jobs, stages)
    _read_jobs(draft, layout, durations, moments)
    if sheet := plant.sheets.get("machines"):
        machine_details.read_machines(draft, sheet, durations, moments)
    for sheet in filter(None, map(plant.sheets.get, ("downtime", "holidays"))):
        machine_details.read_downtime(draft, sheet, moments)
    if plant.busy_row:
        machine_details.read_busy_row(draft, plant.busy_row, plant.stage_columns, moments)
    machine_details.apply_settings(draft, settings, plant.stage_columns, moments)
    for stage, each in zip(stages, work, strict=True):
        stage.times = _on_machines(each, stage, moments.clock.seconds * moments.clock.dated)
    return draft


def _read_jobs(draft: Draft, layout: Layout, durations: Durations, moments: Moments) -> None:
    if column := layout.by_job("due"):
        due, draft.dates = moments.due_dates(column)
        draft.due = np.where(np.isnan(due), np.inf, due)
    if column := layout.by_job("release"):
        with dispensable(column):
            draft.release = np.nan_to_num(moments.column(column, early=True)[0]).clip(min=0)
    if column := layout.by_job("weight"):
        draft.weight = durations.amounts(column)
        if "penalty" not in label(column.heading):  # for which nothing may as well mean 0
            draft.weight = np.nan_to_num(draft.weight, nan=1)
        for row in np.flatnonzero(np.isnan(draft.weight))[:1].tolist():
            raise column.error(
                row,
                "it is empty. Give what it costs for the job to be late, 0 or more, or leave the "
                "column out with an empty columns.weight=.",
            )
    if column := layout.by_job("family"):
        changeovers.read_families(draft, column)
    for number, jobs, column in layout.by_operation("wait"):
        stage = draft.stages[number]
        stage.wait = np.zeros(len(draft.jobs)) if stage.wait is None else stage.wait
        stage.wait[jobs] += durations.extras(column)


def _on_machines(work: Work, stage: StageDraft, seconds: int) -> Floats:
    """The times at each machine's speed, with their setups.

    Args:
        seconds: Those in a unit if the plan has dates, and otherwise 0.
    """
    speeds = np.array([machine.speed for machine in stage.machines])
    times: Floats = work.times / (speeds if np.ptp(speeds) else speeds[0])
    times = times + work.setups
    if not seconds:
        return times
    # Dates are written to the second. A quotient that never ends could not be read back from them.
    finite = np.nan_to_num(times, posinf=0) * seconds
    endless = (np.abs(finite - finite.round(4)) > 1e-7) & (finite > 1)
    times[endless] = finite[endless].round() / seconds
    return times
