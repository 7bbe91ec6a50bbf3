"""Tabu search with chains of two moves, on the few job–machine pairs that are worth trying.

A step takes a job off an overloaded machine, and may move a job on from where it lands: back, which
is a swap, or to a third machine. When no chain gains, that machine's penalty grows.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import Ints, Random, Reals, below, helper, kernel
from hybrid_sched.search.parallel.costs import Costs, excesses, penalised, score

GROWTH = 0.2
"""What a stuck machine's penalty gains, as a share of its first value. All then shrink alike."""

TENURE = 6
"""The most steps for which a job may not go back."""


class _Moves(NamedTuple):
    """Each job's moves are adjacent. A move that is made turns into the move back."""

    job: Ints
    to: Ints
    barred_until: Ints
    slot: Ints  # where it is among the exits


class _Exits(NamedTuple):
    """The moves off each machine, side by side, with all that a step reads."""

    start: Ints  # [machines]
    stop: Ints  # [machines]
    move: Ints
    to: Ints
    freed: Reals
    added: Reals
    cost: Reals  # the change in priced work


@helper
def _list(costs: Costs, moves: _Moves, exits: _Exits, move: int, machine: int) -> None:
    slot, job, to = exits.stop[machine], moves.job[move], moves.to[move]
    exits.stop[machine] += 1
    freed, added = costs.times[job, machine], costs.times[job, to]
    moves.slot[move], exits.move[slot], exits.to[slot] = slot, move, to
    exits.freed[slot], exits.added[slot] = freed, added
    exits.cost[slot] = costs.price[to] * added - costs.price[machine] * freed


@helper
def _unlist(moves: _Moves, exits: _Exits, move: int, machine: int) -> None:
    exits.stop[machine] -= 1
    slot, last = moves.slot[move], exits.stop[machine]
    moves.slot[exits.move[last]] = slot
    exits.move[slot], exits.to[slot] = exits.move[last], exits.to[last]
    exits.freed[slot], exits.added[slot] = exits.freed[last], exits.added[last]
    exits.cost[slot] = exits.cost[last]


@helper
def _make(
    costs: Costs, moves: _Moves, exits: _Exits, move: int, machine_of: Ints, excess: Reals
) -> None:
    job, to = moves.job[move], moves.to[move]
    source = moves.to[move] = machine_of[job]
    machine_of[job] = to
    excess[source] -= costs.times[job, source]
    excess[to] += costs.times[job, to]
    while move > 0 and moves.job[move - 1] == job:
        move -= 1
    while move < len(moves.job) and moves.job[move] == job:
        _unlist(moves, exits, move, source)
        _list(costs, moves, exits, move, to)
        move += 1


@helper
def _best_chain(
    moves: _Moves,
    exits: _Exits,
    excess: Reals,
    penalty: Reals,
    squared: bool,
    source: int,
    now: int,
) -> tuple[float, int, int]:
    """Its change in cost, and its two moves; -1 where there is none."""
    best, first, second, before = np.inf, -1, -1, excess[source]
    for slot in range(exits.start[source], exits.stop[source]):
        if moves.barred_until[exits.move[slot]] > now:
            continue
        middle = exits.to[slot]
        left, filled = before - exits.freed[slot], excess[middle] + exits.added[slot]
        change = exits.cost[slot] - penalty[middle] * penalised(excess[middle], squared)
        change += penalty[source] * (penalised(left, squared) - penalised(before, squared))
        alone = change + penalty[middle] * penalised(filled, squared)
        if alone < best:
            best, first, second = alone, exits.move[slot], -1
        if filled <= 0 or change > best:
            continue
        excess[source], weight = left, penalty[middle]
        for onward in range(np.uint64(exits.start[middle]), np.uint64(exits.stop[middle])):
            to = np.uint64(exits.to[onward])
            rise = penalised(excess[to] + exits.added[onward], squared) - penalised(
                excess[to], squared
            )
            both = exits.cost[onward] + weight * penalised(filled - exits.freed[onward], squared)
            both += change + penalty[to] * rise
            if both < best and moves.barred_until[exits.move[onward]] <= now:
                best, first, second = both, exits.move[slot], exits.move[onward]
    excess[source] = before
    return best, first, second


@helper
def _overloaded(excess: Reals, random: Random) -> int:
    """One of the overloaded machines, or -1."""
    count = 0
    for over in excess:
        count += over > 0
    count = below(random, count)
    for machine, over in enumerate(excess):
        count -= over > 0
        if count < 0:
            return machine
    return -1


@kernel
def walk(costs: Costs, machine_of: Ints, job: Ints, to: Ints, steps: int, random: Random) -> None:
    """Replace `machine_of` by the best assignment met. Move i may send `job[i]` to `to[i]`."""
    machines, moves = len(costs.price), _Moves(job, to, np.zeros_like(job), np.empty_like(job))
    room, count = np.zeros(machines + 1, np.int64), np.zeros_like(machine_of)
    for mover in job:
        count[mover] += 1
    for move, mover in enumerate(job):
        room[to[move] + 1] += count[mover]
        room[machine_of[mover] + 1] += 1
    start = room.cumsum()
    whole, real = np.empty((2, start[-1]), np.int64), np.empty((3, start[-1]))
    exits = _Exits(start, start.copy(), whole[0], whole[1], real[0], real[1], real[2])
    for move, mover in enumerate(job):
        _list(costs, moves, exits, move, machine_of[mover])

    current, excess, penalty = machine_of.copy(), excesses(costs, machine_of), costs.penalty.copy()
    best = score(costs, excess)
    for now in range(steps):
        source = _overloaded(excess, random)
        if source < 0:
            break
        change, first, second = _best_chain(
            moves, exits, excess, penalty, costs.squared, source, now
        )
        if change >= 0 and not costs.squared:
            penalty[source] += GROWTH * costs.penalty[source]
            penalty *= 1 / (1 + GROWTH / machines)
        for move in (first, second):
            if move >= 0:
                _make(costs, moves, exits, move, current, excess)
                moves.barred_until[move] = now + 2 + below(random, TENURE)
        value = score(costs, excess)
        if value < best:
            best = value
            for mover in job:
                machine_of[mover] = current[mover]
