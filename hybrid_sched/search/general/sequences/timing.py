"""Timing the sequences again after a change, only as far as the change is felt."""

from numpy import uint64

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import helper, lean_kernel
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import DOWN_FIRST, STAGE, Plant
from hybrid_sched.search.general.rules import evaluate, fit, setup_for
from hybrid_sched.search.general.sequences.state import (
    AFTER,
    BEFORE,
    DONE,
    FAMILY,
    FREE,
    HOLD,
    IS_MOVED,
    IS_REASSIGNED,
    JOB,
    MACHINE,
    MISSED,
    PLACE,
    SETUP,
    START,
    TIMED,
    WORK,
    Sequences,
    plan_of,
    sequences_of,
)
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER

_WORST_MISS = 2**38
"""No miss counts for more ticks, so that their sum cannot overflow."""


def timed(plant: Plant, machine: Integers, rank: Integers, hold: Integers | None = None) -> Plan:
    """The plan in which each operation starts as soon as it can; see `sequences_of`."""
    sequences = sequences_of(plant, machine, rank, hold)
    retime(plant, sequences)
    return plan_of(plant, sequences)


@helper
def mark_stale(sequences: Sequences, machine: int, first: int, last: int) -> None:
    stale = sequences.stale[uint64(machine)]
    stale[0], stale[1] = min(stale[0], first), max(stale[1], last)


@helper
def restore_times(sequences: Sequences, changed: int) -> None:
    """Undo the last timing, from its journal. The `values` are left as they are."""
    for entry in range(changed):
        old = sequences.journal[entry]
        op = sequences.ops[uint64(old[TIMED])]
        for column in (MISSED, SETUP, IS_MOVED, IS_REASSIGNED):
            sequences.totals[column] += old[column] - op[column]
        for column in range(TIMED):
            op[column] = old[column]
        if op[AFTER] == NONE:
            sequences.ends[uint64(op[JOB])] = op[DONE]


@helper
def _retime_machine(plant: Plant, sequences: Sequences, machine: int, changed: int) -> int:
    """From its first stale place until it is past the last, and in the same state as before."""
    ops, tour, journal = sequences.ops, sequences.tour, sequences.journal
    first, last = sequences.stale[machine, 0], sequences.stale[machine, 1]
    stage, interval = uint64(plant.machines[machine, STAGE]), plant.machines[machine, DOWN_FIRST]
    previous = ops[uint64(tour[uint64(first - 1)])]
    free, family = previous[FREE], previous[FAMILY]
    for place in range(first, ops[sequences.headers + machine + 1, PLACE]):
        row = tour[uint64(place)]
        op, old = ops[uint64(row)], journal[uint64(changed)]
        for column in range(TIMED):
            old[column] = op[column]
        old[TIMED] = row
        changed += 1

        job, work = uint64(op[JOB]), op[WORK]
        pinned = plant.pinned_start[stage, job]
        ready = max(ops[uint64(op[BEFORE]), DONE], op[HOLD], pinned)
        setup = setup_for(plant, machine, family, op[JOB]) if work else 0
        start, end, interval = fit(plant, machine, work, ready, free, setup, interval)
        missed = 0
        if end >= NEVER or (pinned != NONE and start > pinned):
            # It is put where it should be, or its miss would count again for all that follow.
            missed = min(work if end >= NEVER else start - pinned, _WORST_MISS)
            start = ready if pinned == NONE else pinned
            end, interval = start + work, plant.machines[machine, DOWN_FIRST]
        if work:
            free, family = end, plant.family[job]

        sequences.totals[MISSED] += missed - op[MISSED]
        sequences.totals[SETUP] += setup - op[SETUP]
        op[MISSED], op[SETUP], op[START], op[FREE], op[FAMILY] = missed, setup, start, free, family
        if len(plant.home_start):
            _count_move(plant, sequences, row, stage, job)
        _pass_on(sequences, row, end + plant.wait[stage, job])
        if place >= last and free == old[FREE] and family == old[FAMILY]:
            break
    return changed


@helper
def _count_move(plant: Plant, sequences: Sequences, row: int, stage: uint64, job: uint64) -> None:
    op, home = sequences.ops[uint64(row)], plant.home_machine[stage, job]
    reassigned = home != NONE and op[MACHINE] != home
    shift = abs(op[START] - plant.home_start[stage, job])
    moved = reassigned or (home != NONE and shift > plant.home_slip)
    sequences.totals[IS_MOVED] += moved - op[IS_MOVED]
    sequences.totals[IS_REASSIGNED] += reassigned - op[IS_REASSIGNED]
    op[IS_MOVED], op[IS_REASSIGNED] = moved, reassigned


@helper
def _pass_on(sequences: Sequences, row: int, done: int) -> None:
    """The job can go on at that time. If that is news, its next operation is stale."""
    op = sequences.ops[uint64(row)]
    if op[AFTER] == NONE:
        sequences.ends[uint64(op[JOB])] = done
    elif done != op[DONE]:
        after = sequences.ops[uint64(op[AFTER])]
        mark_stale(sequences, after[MACHINE], after[PLACE], after[PLACE])
    op[DONE] = done


@lean_kernel
def retime(plant: Plant, sequences: Sequences) -> int:
    """Bring the times, totals and values up to date. Returns the length of the journal."""
    changed, totals = 0, sequences.totals
    for machine in range(len(sequences.stale)):
        if sequences.stale[machine, 1] != NONE:
            changed = _retime_machine(plant, sequences, machine, changed)
            sequences.stale[machine, 0], sequences.stale[machine, 1] = NEVER, NONE
    sequences.values[0] = totals[MISSED]
    counts = totals[SETUP], totals[IS_MOVED], totals[IS_REASSIGNED]
    evaluate(plant, sequences.ends, counts, sequences.values[1:])
    return changed
