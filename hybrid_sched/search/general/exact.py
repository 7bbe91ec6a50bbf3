"""Branch and bound over every assignment and every order, which settles small shops.

The machines are filled one after another, stage by stage. A *node* is a partial schedule. Its
children give the present machine one more job, or move on to the next machine. Nothing is assumed
about the setups.

Two nodes at the same machine, with the same jobs left and the same family set up, have the same
choices ahead. If one of them is nowhere later and costs no more, it *dominates* the other, which is
dropped. Nodes are expanded in the order in which they were made. All such rivals are the same
number of choices from the root, so they have all met before any of them is expanded.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import (
    Ints,
    IntTable,
    Reals,
    RealTable,
    helper,
    kernel,
    subroutine,
)
from hybrid_sched.search.general.alone import Alone
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import (
    BUSY_UNTIL,
    FAMILIES,
    MAKESPAN,
    MAX_TARDINESS,
    SET_UP_FOR,
    STAGE,
    Plant,
)
from hybrid_sched.search.general.rules import (
    evaluate,
    is_less,
    place,
    setup_for,
    visits,
    work_on,
)
from hybrid_sched.search.general.sequences.timing import timed
from hybrid_sched.search.general.tools import MAX_EXACT_OPERATIONS
from hybrid_sched.search.lane import Steps
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER

MAX_NODES = 2**19
"""It gives up beyond this many, which take about 150 MB."""

STEP_NODES, STEP_SHARE = 500, 0.5
"""Those that are expanded at a time, and the share of a step that they take."""

_BUCKETS = 65_521  # a prime

# The columns of a node. The first three make its key.
_MACHINE, _LEFT, _FAMILY, _FREE, _SETUPS, _PARENT, _JOB, _START, _NEXT, _DROPPED = range(10)
_TIMES = 10
"""From this column on: when each job is ready for its next operation, or when it ended."""


class _Tree(NamedTuple):
    nodes: IntTable
    spent: RealTable  # [nodes, levels]: the objectives over the jobs that have ended
    bound: RealTable  # [nodes, levels]: a bound on those of any schedule below the node
    bucket: Ints  # the latest node in each chain of the hash table
    counts: Ints  # the nodes expanded, and the nodes made


class _Ahead(NamedTuple):
    """What is known beforehand of each job's future. Sets of jobs are bits."""

    visitors: Ints  # [stages + 1]: the jobs that visit a stage
    later: Ints  # [stages]: those that visit a later one
    tail: IntTable  # [stages, jobs]: the least time from an operation's end to the job's
    rest: IntTable  # [stages, jobs]: the same without the wait at that stage
    end: Ints  # [jobs]: when it would end alone
    end_on: IntTable  # [machines, jobs]: and if it used that machine
    end_after: IntTable  # [machines, jobs]: and if it used a later machine of that stage
    least_after: IntTable  # [machines, jobs]: its shortest time on those
    least_setup: IntTable  # [machines, jobs]: from any other job's family, or from the start
    setup_from: IntTable  # [machines, jobs]: the least of those there or later in the stage
    later_setups: IntTable  # [stages, jobs]: the least that it needs at all the later stages


def exhaust(whole: Plant, alone: Alone, best: Best, levels: int) -> Steps:
    """Offer `best` plans that are better by that many levels, and settle those if the tree fits."""
    plant, jobs = whole._replace(levels=whole.levels[:levels]), len(whole.release)
    tree = _Tree(
        np.empty((MAX_NODES, _TIMES + jobs), np.int64),
        np.empty((MAX_NODES, levels)),
        np.zeros((MAX_NODES, levels)),
        np.full(_BUCKETS, NONE),
        np.array([0, 1]),
    )
    ahead = _look_ahead(plant, alone)
    first = plant.machines[0]
    root = [0, ahead.visitors[0], first[SET_UP_FOR], first[BUSY_UNTIL], 0, NONE, NONE, 0, NONE, 0]
    tree.nodes[0] = *root, *plant.release
    while tree.counts[0] < tree.counts[1]:
        if tree.counts[1] + STEP_NODES * (jobs + 1) > MAX_NODES:
            return
        to_beat = np.array([best.value(level) for level in range(levels)])
        if (leaf := _expand(plant, ahead, tree, best.bounds[:levels], to_beat)) != NONE:
            best.offer(_plan_of(whole, tree, leaf))
        if tree.counts[0] == tree.counts[1]:
            best.settled = levels
        yield STEP_SHARE


def _plan_of(plant: Plant, tree: _Tree, leaf: int) -> Plan:
    node, (machine, start) = tree.nodes[leaf], np.zeros((2, *plant.wait.shape), np.int64)
    while node[_PARENT] != NONE:
        if node[_JOB] != NONE:
            at = plant.machines[node[_MACHINE], STAGE], node[_JOB]
            machine[at], start[at] = node[_MACHINE], node[_START]
        node = tree.nodes[node[_PARENT]]
    return timed(plant, machine, start)


def _look_ahead(plant: Plant, alone: Alone) -> _Ahead:
    stages, jobs = plant.wait.shape
    end_on, end_after, least_after, least_setup, setup_from = np.full(
        (5, len(plant.machines), jobs), NEVER
    )
    tables = end_on, end_after, least_after, least_setup, setup_from
    sets = np.zeros(stages + 1, np.int64), np.zeros(stages, np.int64)
    ahead = _Ahead(
        *sets, plant.wait + alone.rest, alone.rest, alone.end, *tables, np.zeros_like(alone.rest)
    )
    _fill_ahead(plant, alone, ahead)
    return ahead


@kernel
def _fill_ahead(plant: Plant, alone: Alone, ahead: _Ahead) -> None:
    for stage in range(len(plant.wait) - 1, -1, -1):
        if stage + 1 < len(plant.wait):
            ahead.later[stage] = ahead.later[stage + 1] | ahead.visitors[stage + 1]
        for job in range(len(plant.release)):
            ahead.visitors[stage] |= visits(plant, stage, job) << job
            end = least = shortest_setup = NEVER
            for machine in range(
                plant.first_machine[stage + 1] - 1, plant.first_machine[stage] - 1, -1
            ):
                ahead.end_after[machine, job], ahead.least_after[machine, job] = end, least
                work, row = work_on(plant, machine, job), plant.machines[machine]
                ahead.setup_from[machine, job] = shortest_setup
                if work < 0:
                    continue
                setup = setup_for(plant, machine, row[SET_UP_FOR], job)
                for other in range(len(plant.release)):
                    if other != job and work_on(plant, machine, other) > 0:
                        setup = min(setup, setup_for(plant, machine, plant.family[other], job))
                ready, busy = alone.ready[stage, job], row[BUSY_UNTIL]
                there = place(plant, machine, job, ready, busy, setup)[1] + ahead.tail[stage, job]
                ahead.end_on[machine, job], ahead.least_setup[machine, job] = there, setup
                end, least = min(end, there), min(least, work)
                shortest_setup = min(shortest_setup, setup if work else 0)
                ahead.setup_from[machine, job] = shortest_setup
            if stage:
                own = shortest_setup if shortest_setup < NEVER else 0
                ahead.later_setups[stage - 1, job] = ahead.later_setups[stage, job] + own


@helper
def _unfinished(plant: Plant, ahead: _Ahead, node: Ints) -> int:
    return int(node[_LEFT] | ahead.later[plant.machines[node[_MACHINE], STAGE]])


@subroutine
def _soonest_end(plant: Plant, ahead: _Ahead, node: Ints, job: int) -> int:
    """A bound on an unfinished job's end, below the node."""
    machine, ready = node[_MACHINE], node[_TIMES + job]
    stage = plant.machines[machine, STAGE]
    if not node[_LEFT] >> job & 1:
        return int(max(ready + ahead.rest[stage, job], ahead.end[job]))
    tail, work = ahead.tail[stage, job], work_on(plant, machine, job)
    end = max(ready + ahead.least_after[machine, job] + tail, ahead.end_after[machine, job])
    if work >= 0:
        start = max(ready, node[_FREE] + ahead.least_setup[machine, job]) if work else ready
        end = min(end, max(start + work + tail, ahead.end_on[machine, job]))
    return int(max(end, ahead.end[job]))


@subroutine
def _appraise(
    plant: Plant, ahead: _Ahead, tree: _Tree, child: int, floor: Reals, ends: Ints
) -> bool:
    """Write the child's costs and bounds. Returns whether every job can still end."""
    node = tree.nodes[child]
    unfinished = _unfinished(plant, ahead, node)
    for job in range(len(ends)):
        ends[job] = NONE if unfinished >> job & 1 else node[_TIMES + job]
    evaluate(plant, ends, (node[_SETUPS], 0, 0), tree.spent[child])
    setups, stage = node[_SETUPS], plant.machines[node[_MACHINE], STAGE]
    for job in range(len(ends)):
        if ends[job] == NONE:
            ends[job] = _soonest_end(plant, ahead, node, job)
            setups += ahead.later_setups[stage, job]
            setups += ahead.setup_from[node[_MACHINE], job] * (node[_LEFT] >> job & 1)
        if ends[job] >= NEVER:
            return False
    evaluate(plant, ends, (setups, 0, 0), tree.bound[child])
    for level in range(len(floor)):
        tree.bound[child, level] = max(tree.bound[child, level], floor[level])
    return True


@subroutine
def _dominates(plant: Plant, tree: _Tree, one: int, other: int, unfinished: int) -> bool:
    """Whether `one` does at least as well as `other` with any choices that follow."""
    if tree.nodes[one, _FREE] > tree.nodes[other, _FREE]:
        return False
    for job in range(len(plant.release)):
        column = _TIMES + job
        if unfinished >> job & 1 and tree.nodes[one, column] > tree.nodes[other, column]:
            return False
    for level, objective in enumerate(plant.levels):
        spent = tree.spent[one, level]
        if objective == MAKESPAN or objective == MAX_TARDINESS:  # noqa: SIM109 (for Numba)
            # A lead in a maximum can be lost later, and one below the other's bound is no loss.
            if spent > tree.bound[other, level]:
                return False
        elif spent != tree.spent[other, level]:
            return bool(spent < tree.spent[other, level])  # a lead in a sum is kept
    return True


@subroutine
def _admit(plant: Plant, ahead: _Ahead, tree: _Tree, child: int) -> None:
    """Keep the child unless a rival dominates it, and drop those that it dominates."""
    nodes, node = tree.nodes, tree.nodes[child]
    unfinished = _unfinished(plant, ahead, node)
    key = ((node[_MACHINE] << MAX_EXACT_OPERATIONS) + node[_LEFT]) * 31 + node[_FAMILY] + 1
    before, rival = NONE, tree.bucket[key % _BUCKETS]
    while rival != NONE:
        alike = nodes[rival, _MACHINE] == node[_MACHINE] and nodes[rival, _LEFT] == node[_LEFT]
        alike = alike and nodes[rival, _FAMILY] == node[_FAMILY]
        if alike and _dominates(plant, tree, rival, child, unfinished):
            return
        if alike and _dominates(plant, tree, child, rival, unfinished):
            nodes[rival, _DROPPED] = 1
            if before == NONE:
                tree.bucket[key % _BUCKETS] = nodes[rival, _NEXT]
            else:
                nodes[before, _NEXT] = nodes[rival, _NEXT]
        else:
            before = rival
        rival = nodes[rival, _NEXT]
    node[_NEXT], tree.bucket[key % _BUCKETS] = tree.bucket[key % _BUCKETS], child
    tree.counts[1] += 1


@subroutine
def _add_job(plant: Plant, node: Ints, job: int) -> bool:
    """Give the node's machine the job. Returns whether it can take it."""
    machine = node[_MACHINE]
    work, stage = work_on(plant, machine, job), plant.machines[machine, STAGE]
    if work < 0 or not node[_LEFT] >> job & 1:
        return False
    setup = setup_for(plant, machine, node[_FAMILY], job) if work else 0
    node[_START], end = place(plant, machine, job, node[_TIMES + job], node[_FREE], setup)
    node[_TIMES + job] = end + plant.wait[stage, job]
    node[_LEFT] ^= 1 << job
    node[_SETUPS] += setup
    if work:
        node[_FREE] = end
        node[_FAMILY] = plant.family[job] if plant.machines[machine, FAMILIES] else NONE
    return bool(end < NEVER)


@subroutine
def _move_on(plant: Plant, ahead: _Ahead, node: Ints) -> bool:
    """Go to the next machine. Returns whether that leaves no job behind."""
    machine = node[_MACHINE] + 1
    if machine == len(plant.machines):
        return False
    row = plant.machines[machine]
    if machine == plant.first_machine[row[STAGE]]:
        if node[_LEFT]:
            return False
        node[_LEFT] = ahead.visitors[row[STAGE]]
    node[_MACHINE], node[_FAMILY], node[_FREE] = machine, row[SET_UP_FOR], row[BUSY_UNTIL]
    return True


@kernel
def _expand(plant: Plant, ahead: _Ahead, tree: _Tree, floor: Reals, to_beat: Reals) -> int:
    """Expand a step's nodes. Returns the best whole schedule that beats `to_beat`, or `NONE`."""
    jobs, leaf = len(plant.release), NONE
    ends = np.empty(jobs, np.int64)
    for _ in range(STEP_NODES):
        parent = tree.counts[0]
        if parent == tree.counts[1]:
            break
        tree.counts[0] += 1
        if tree.nodes[parent, _DROPPED] or not is_less(tree.bound[parent], to_beat):
            continue
        for job in range(NONE, jobs):
            child = tree.counts[1]
            node = tree.nodes[child]
            for column in range(len(node)):
                node[column] = tree.nodes[parent, column]
            node[_PARENT], node[_JOB] = parent, job
            made = _move_on(plant, ahead, node) if job == NONE else _add_job(plant, node, job)
            if not (made and _appraise(plant, ahead, tree, child, floor, ends)):
                continue
            if not is_less(tree.bound[child], to_beat):
                continue
            if _unfinished(plant, ahead, node):
                _admit(plant, ahead, tree, child)
            else:
                leaf, to_beat, node[_DROPPED] = child, tree.spent[child], 1
                tree.counts[1] += 1
    return leaf
