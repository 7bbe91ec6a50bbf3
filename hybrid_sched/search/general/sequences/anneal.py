"""Simulated annealing on the machines' sequences, for any shop and any level."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import Ints, Random, Reals, copy_to, helper, lean_kernel
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.energy import Aim, aim_at, energy
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import MOVED, REASSIGNED, Plant, visitors
from hybrid_sched.search.general.rules import is_less
from hybrid_sched.search.general.sequences import moves
from hybrid_sched.search.general.sequences.edits import Edits, any_made, forget, take_back
from hybrid_sched.search.general.sequences.moves import make_move, pick
from hybrid_sched.search.general.sequences.state import (
    BEFORE,
    MACHINE,
    MISSED,
    PLACE,
    SETUP,
    START,
    Sequences,
    sequences_of,
)
from hybrid_sched.search.general.sequences.timing import restore_times, retime, timed
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.general.thermostat import Heat, Thermostat, judge
from hybrid_sched.search.lane import Steps
from hybrid_sched.shop.timing import NONE

STEP_WORK = 90_000
"""The operations that are timed in a step."""

MOVE_WORK, JOBS_A_WORK, CALL_WORK, LOADING_WORK = 20, 4, 10_000, 10
"""Making a move takes as long as timing this many operations, and scoring this many jobs as long as
timing one. Going between a plan and its sequences takes this much, and this much an operation."""

CACHED_OPERATIONS, MAX_SLOWDOWN = 8000, 6
"""Beyond this many, a shop outgrows the processor's cache, and all work takes longer."""

BLOCK_KINDS = {moves.SHIFT: 5, moves.SWAP: 4, moves.TAILS: 1}
JOB_KINDS = {moves.PRECEDE: 3, moves.FOLLOW: 3, moves.TRADE: 4}
"""How often each kind of move is tried. With one stage, the latter would add nothing."""

SPLICES = 40
"""The same for splices, if each operation has a family of its own. With fewer they gain less."""

HOMINGS = 20
"""The same for going back to the initial plan, once that is the aim."""

SUSPECTS = 0.3
"""The share of the moves for operations that miss a rule or are new to the initial plan."""


class _Menu(NamedTuple):
    """What the moves are drawn from."""

    kinds: Ints
    rows: Ints
    suspects: Ints


class _Record(NamedTuple):
    """The best that has been met. The arrays are by row."""

    values: Reals
    machine: Ints
    start: Ints
    end: Ints  # by job


def anneal(
    setting: Setting, level: int, cooling: Iterable[float], best: Best, random: Random
) -> Steps:
    """Start from the best plan, and take a step at each acceptance of the `cooling`."""
    plant, plan = setting.plant, best.plan
    hold = None
    if MOVED in plant.levels[: level + 1]:
        hold = np.where(np.abs(plan.start - plant.home_start) <= plant.home_slip, plan.start, 0)
    sequences = sequences_of(plant, plan.machine, plan.start, hold)
    retime(plant, sequences)
    edits, menu, thermostat = Edits.empty(plant, sequences), _menu(plant, level), Thermostat()
    found, step_work = Plan.empty(plant), STEP_WORK / _slowdown(len(menu.rows))
    record = _Record(found.values, found.machine.ravel(), found.start.ravel(), found.end)
    yield (CALL_WORK + LOADING_WORK * len(menu.rows)) / step_work
    for acceptance in cooling:
        record.values[:] = best.plan.values
        aim, heat = aim_at(plant, setting.units, level, record.values), thermostat.heat(acceptance)
        now = menu._replace(suspects=_at_fault(sequences)) if sequences.totals[MISSED] else menu
        work = _step(plant, sequences, edits, now, aim, heat, record, random)
        if best.is_beaten_by(found.values):
            at_fault = found.values[0] > 0  # only timing it again finds where
            best.offer(timed(plant, found.machine, found.start, found.start) if at_fault else found)
        yield work / step_work


def _slowdown(operations: int) -> float:
    return min(1 + operations / CACHED_OPERATIONS, MAX_SLOWDOWN)


def _menu(plant: Plant, level: int) -> _Menu:
    shares = dict(BLOCK_KINDS)
    if len(plant.wait) > 1:
        shares |= JOB_KINDS
    if len(plant.setups):
        families = len(np.unique(plant.family))
        shares[moves.SPLICE] = SPLICES * families // plant.wait.size
    if plant.levels[level] in (MOVED, REASSIGNED):
        shares[moves.HOME] = HOMINGS
    rows = np.flatnonzero(visitors(plant))
    new = rows[plant.home_machine.ravel()[rows] == NONE] if len(plant.home_start) else rows[:0]
    return _Menu(np.repeat(list(shares), list(shares.values())), rows, new)


def _at_fault(sequences: Sequences) -> Integers:
    """The operations that miss a rule, and those before them on their machines and routes."""
    ops = sequences.ops
    missing = np.flatnonzero(ops[:, MISSED])
    before = np.append(sequences.tour[ops[missing, PLACE] - 1], ops[missing, BEFORE])
    return np.append(missing, before[before < sequences.headers - len(sequences.ends)])


@helper
def _keep(sequences: Sequences, record: _Record) -> None:
    copy_to(record.values, sequences.values)
    copy_to(record.end, sequences.ends)
    for row in range(len(record.machine)):
        record.machine[row] = sequences.ops[row, MACHINE]
        record.start[row] = sequences.ops[row, START]


@lean_kernel
def _step(
    plant: Plant,
    sequences: Sequences,
    edits: Edits,
    menu: _Menu,
    aim: Aim,
    heat: Heat,
    record: _Record,
    random: Random,
) -> int:
    """Returns the work done."""
    retime(plant, sequences)  # for the values, which an undone move leaves behind
    now = energy(plant, aim, sequences.values, sequences.ends, sequences.totals[SETUP])
    work, scoring = 0, (len(sequences.ends) + len(plant.machines)) // JOBS_A_WORK
    while work < STEP_WORK:
        suspect = len(menu.suspects) > 0 and random.random() < SUSPECTS
        row = pick(menu.suspects, random) if suspect else pick(menu.rows, random)
        forget(edits)
        kind = pick(menu.kinds, random)
        make_move(plant, sequences, edits, kind, row, random)
        work += 2 * MOVE_WORK if kind == moves.SPLICE else MOVE_WORK
        if not any_made(edits):
            continue
        changed = retime(plant, sequences)
        work += changed + scoring
        trial = energy(plant, aim, sequences.values, sequences.ends, sequences.totals[SETUP])
        if is_less(sequences.values, record.values):
            _keep(sequences, record)
            work += len(menu.rows) // JOBS_A_WORK
        if judge(trial - now, heat, random):
            now = trial
        else:
            restore_times(sequences, changed)
            take_back(plant, sequences, edits)
    return work
