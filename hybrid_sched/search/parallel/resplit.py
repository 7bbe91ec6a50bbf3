"""Annealing by sharing out a few jobs of two machines afresh, trying every way to do it.

It needs no shortlist of pairs, so it suits like machines, where every pair is as good as any other.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import log_uniform
from hybrid_sched.compiled.kernels import Ints, Random, Reals, RealTable, below, helper, kernel
from hybrid_sched.search.lane import Steps
from hybrid_sched.search.parallel.costs import Costs, excesses, penalised, score
from hybrid_sched.search.parallel.state import State

MAX_SHARED = 8
STEP_WORK = 300_000
"""Ways tried in a step."""

TEMPERATURES = 0.05, 1.0
"""The range for an attempt, in the cost of missing the target by as much as the best does."""

LENGTHS = 4, 200
"""The range of the steps in an attempt."""

AIMS = 0.02, 1.0
"""The range of the share of the gap by which the target is below the best makespan."""

FOCUS = 0.7
"""The share of the moves that involve an overloaded machine."""


def resplit(state: State, random: Random) -> Steps:
    while True:
        machine_of, costs = state.best.solution.copy(), state.costs(log_uniform(random, *AIMS))
        hot, steps = (
            state.miss(costs) * log_uniform(random, *TEMPERATURES),
            log_uniform(random, *LENGTHS),
        )
        for step in range(int(steps)):
            found = _anneal(costs, machine_of, hot * (1 - step / steps), STEP_WORK, random)
            reached = state.offer(found) <= costs.target[0] and not costs.squared
            yield 1 + state.pass_steps
            if reached:
                break


class _Queues(NamedTuple):
    """Each machine's jobs as a linked list, which ends in -1."""

    first: Ints
    last: Ints
    following: Ints


@helper
def _append(queues: _Queues, machine: int, job: int) -> None:
    if queues.first[machine] < 0:
        queues.first[machine] = job
    else:
        queues.following[queues.last[machine]] = job
    queues.last[machine], queues.following[job] = job, -1


@helper
def _take(queues: _Queues, one: int, other: int, shared: Ints, random: Random) -> int:
    """Take jobs from the front of the two queues, at random. Returns how many."""
    for count in range(MAX_SHARED):
        machine = one if random.random() < 0.5 else other
        if queues.first[machine] < 0:
            machine = one + other - machine
        shared[count] = queues.first[machine]
        if shared[count] < 0:
            return count
        queues.first[machine] = queues.following[shared[count]]
    return MAX_SHARED


@helper
def _cost(costs: Costs, machine: int, excess: float) -> float:
    price, penalty = costs.price[machine], costs.penalty[machine]
    return float(price * excess + penalty * penalised(excess, costs.squared))


@helper
def _best_flips(
    costs: Costs,
    pair: tuple[int, int],
    shared: Ints,
    machine_of: Ints,
    excess: Reals,
    ways: RealTable,
    limit: float,
    random: Random,
) -> int:
    """The jobs to move across, as bits: the cheapest way that costs at most `limit` more."""
    one, other = pair
    ways[0, 0], ways[1, 0], count = excess[one], excess[other], 1
    for job in shared:
        sign = -1 if machine_of[job] == one else 1
        here, there = sign * costs.times[job, one], -sign * costs.times[job, other]
        for way in range(np.uint64(count)):
            ways[0, np.uint64(count + way)] = ways[0, way] + here
            ways[1, np.uint64(count + way)] = ways[1, way] + there
        count *= 2
    for way in range(np.uint64(count)):
        ways[0, way] = _cost(costs, one, ways[0, way]) + _cost(costs, other, ways[1, way])
    if abs(ways[0, count - 1] - ways[0, 0]) < 1e-6 * limit and count > 2:
        ways[0, count - 1] = np.inf  # like machines would only trade names
    best, chosen, mask = ways[0, 0] + limit, 0, below(random, count)
    for turn in range(count):
        way = turn ^ mask  # so that ties fall at random
        if ways[0, np.uint64(way)] < best and way:
            best, chosen = ways[0, way], way
    return chosen


@kernel
def _anneal(costs: Costs, machine_of: Ints, temperature: float, work: int, random: Random) -> Ints:
    """Change `machine_of` in place, and return the best assignment met."""
    machines, excess = len(costs.price), excesses(costs, machine_of)
    queues = _Queues(np.full(machines, -1), np.full(machines, -1), np.empty_like(machine_of))
    for job, machine in enumerate(machine_of):
        _append(queues, machine, job)
    shared, ways = np.empty(MAX_SHARED, np.int64), np.empty((2, 2**MAX_SHARED))
    found, best, focus = machine_of.copy(), score(costs, excess), 0
    work += 4 * len(machine_of)
    while work > 0 and (best > 0 or costs.squared):
        one = below(random, machines)
        if random.random() < FOCUS:
            focus = one if random.random() < 0.05 else focus
            for _ in range(machines):
                if excess[focus] > 0:
                    break
                focus = focus + 1 if focus + 1 < machines else 0
            one = focus
        other = (one + 1 + below(random, machines - 1)) % machines
        count = _take(queues, one, other, shared, random)
        limit = -temperature * np.log(1 - random.random())
        flips = _best_flips(
            costs, (one, other), shared[:count], machine_of, excess, ways, limit, random
        )
        highest = max(excess[one], excess[other])
        for rank, job in enumerate(shared[:count]):
            if flips >> rank & 1:
                source = machine_of[job]
                to = machine_of[job] = one + other - source
                excess[source] -= costs.times[job, source]
                excess[to] += costs.times[job, to]
            _append(queues, machine_of[job], job)
        work -= 40 + 2**count
        if excess[focus] <= 0 < excess[other]:
            focus = other
        may_gain = max(excess[one], excess[other]) < min(highest, best) or costs.squared
        value = score(costs, excess) if flips and may_gain else best
        if value < best:
            best = value
            for job, machine in enumerate(machine_of):
                found[job] = machine
            work -= len(found) // 8
    return found
