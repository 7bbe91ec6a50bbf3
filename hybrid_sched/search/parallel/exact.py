"""Branch and bound, longest job first and cheapest machine first, which settles small problems."""

from typing import NamedTuple

import numpy as np

from hybrid_sched.assignment.bounds import ROUNDING
from hybrid_sched.compiled.kernels import Ints, IntTable, Reals, RealTable, helper, kernel
from hybrid_sched.search.lane import Steps
from hybrid_sched.search.parallel.state import State

MAX_JOBS = 60
STEP_WORK = 200_000
"""Nodes × machines in a step."""


class _Tree(NamedTuple):
    """A row for each depth. Loads are counted from P̄ for `balance`."""

    times: RealTable
    cheapest: IntTable  # the machines, by priced time
    shortest: RealTable  # each machine's shortest time among the jobs that are left
    rest: Reals  # the least priced work of those jobs
    loads: RealTable
    tried: Ints  # the rank in `cheapest` of the machine last tried, or -1
    twin: Ints  # [machines]: the nearest earlier one with the same times, or -1
    price: Reals
    squared: bool


def exhaust(state: State) -> Steps:
    problem, best, price = state.problem, state.best, state.costs(1).price
    order = np.argsort(-(problem.times * state.price).min(axis=1), kind="stable")
    times, none = problem.times[order], np.full((1, len(price)), np.inf)
    priced = np.multiply(times, price, out=times.copy(), where=times < np.inf)
    kinds, twin = dict[bytes, int](), []
    for machine, column in enumerate(times.T):
        twin.append(kinds.get(column.tobytes(), -1))
        kinds[column.tobytes()] = machine
    tree = _Tree(
        times,
        priced.argsort(axis=1, kind="stable"),
        np.minimum.accumulate(np.vstack([none, times[::-1]]))[::-1].copy(),
        np.append(priced.min(axis=1)[::-1].cumsum()[::-1] * (1 - ROUNDING), 0),
        np.tile(problem.busy_until - state.squared * problem.ideal_load, (len(times) + 1, 1)),
        np.full(len(times) + 1, -1),
        np.array(twin),
        price,
        state.squared,
    )
    depth = 0
    while (depth := _branch(tree, depth, best.goal, STEP_WORK // len(price))) >= 0:
        if depth == len(times):
            state.offer(tree.cheapest[np.arange(depth), tree.tried[:-1]][order.argsort()])
            depth -= 1
        yield 1
    best.settle()


@helper
def _hopeless(tree: _Tree, depth: int, goal: float) -> bool:
    """Whether the loads so far and the priced work to come rule out an objective of `goal`."""
    total = tree.rest[depth]
    for machine, price in enumerate(tree.price):
        load, shortest = tree.loads[depth, machine], tree.shortest[depth, machine]
        if tree.squared:
            end = load if shortest == np.inf else max(load, price)
            total += end * end / 2 - price * (end - load)
        elif load > max(goal, tree.loads[0, machine]):  # a machine with no job may end later
            return True
        elif load + shortest <= goal:
            total -= price * (goal - load)
    return bool(total > (goal if tree.squared else 0))


@kernel
def _branch(tree: _Tree, depth: int, goal: float, nodes: int) -> int:
    """Go on from `depth`, to a full assignment or for some nodes. It ends below 0."""
    jobs, machines = tree.times.shape
    while 0 <= depth < jobs and nodes > 0:
        tree.tried[depth] += 1
        if tree.tried[depth] == machines:
            depth -= 1
            continue
        machine = tree.cheapest[depth, tree.tried[depth]]
        twin = tree.twin[machine]
        while twin >= 0 and tree.loads[depth, twin] != tree.loads[depth, machine]:
            twin = tree.twin[twin]
        if twin >= 0 or tree.times[depth, machine] == np.inf:
            continue
        for each in range(machines):
            tree.loads[depth + 1, each] = tree.loads[depth, each]
        tree.loads[depth + 1, machine] += tree.times[depth, machine]
        nodes -= 1
        if not _hopeless(tree, depth + 1, goal):
            depth += 1
            tree.tried[depth] = -1
    return depth
