"""The fast path for the classic hybrid flow shop: identical machines, and the makespan.

It anneals the order in which jobs enter the shop. After the first stage they queue as they arrive,
and each takes the first free machine. Half of the lanes work on the mirror image of the shop, whose
schedules are those of the shop read backwards, and which favours other ones.

A job in a queue is one number, with its arrival in the high bits and the job in the low. The
machines of a stage are then simply the last few jobs to have started, sorted by their ends. The
first of those both frees its machine and is next in the following queue, so nothing is sorted in
full. Many candidate orders pass through side by side, in vector instructions.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy import uint64

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import (
    Ints,
    IntTable,
    Random,
    below,
    copy_to,
    helper,
    kernel,
    shift,
)
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import Plant
from hybrid_sched.search.general.sequences.timing import timed
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.lane import Steps

CANDIDATES = 32
"""Fewer do not fill the vector units, and with more too many good ones go to waste."""

STEP_WORK, JOB_WORK, CANDIDATE_WORK = 125_000, 2, 150
"""Operations × machines in a step, for each candidate. Laying out a job, and choosing a move, take
as long as this many."""

OTHER_ENDS = 0.2
"""What the ends of the last stage's other machines count for, beside the makespan."""

SHORT_MOVES = 0.7
"""A move's length is the number of jobs to the power of a uniform number to this power."""


class _Line(NamedTuple):
    """The shop, or its mirror image."""

    packed: IntTable  # [stages, jobs]: the time and the job
    machines: Ints  # [stages]
    bits: int  # those that hold the job


def anneal(
    setting: Setting, mirrored: bool, cooling: Iterable[float], best: Best, random: Random
) -> Steps:
    """Start from the order of the best plan. The `cooling` is in operations' times."""
    plant, times = setting.plant, setting.alone.least
    jobs, way = times.shape[1], -1 if mirrored else 1
    bits = (jobs - 1).bit_length()
    packed = (times[::way] << bits) + np.arange(jobs)
    line = _Line(packed, np.minimum(np.diff(plant.first_machine), jobs)[::way].copy(), bits)
    order = np.argsort(-best.plan.end if mirrored else best.plan.start[0], kind="stable")
    work = jobs * int(line.machines.sum() + JOB_WORK) + CANDIDATE_WORK
    rounds, found, now = max(STEP_WORK // work, 1), order.copy(), np.inf
    for heat in cooling:
        temperature, to_beat = heat * setting.units[0], int(best.value(0))
        now, least = _step(line, order, now, temperature, rounds, to_beat, found, random)
        if least < to_beat:
            best.offer(_plan_of(plant, line, found, way))
        yield rounds * work / STEP_WORK


def _plan_of(plant: Plant, line: _Line, order: Integers, way: int) -> Plan:
    """Each job takes the machine of the one that leaves the stage as it enters."""
    machine, rank = np.empty((2, *line.packed.shape), np.int64)
    _trace(line, order, machine, rank)
    return timed(plant, machine[::way] + plant.first_machine[:-1, None], way * rank[::way])


@helper
def _pass_stage(line: _Line, stage: int, queue: IntTable, first: int) -> None:
    """Turn the queues before a stage into those after it. Above row `first` are zeros."""
    job_bits, machines = (1 << line.bits) - 1, line.machines[stage]
    for place in range(first, len(queue)):
        for each in range(uint64(queue.shape[1])):
            arrival, free = queue[uint64(place), each], queue[uint64(place - machines), each]
            start = max(arrival, free) & ~job_bits
            time_and_job = line.packed[uint64(stage), uint64(arrival & job_bits)]
            queue[uint64(place), each] = start + time_and_job
        for above in range(place - 1, place - machines, -1):
            sooner, later = queue[above], queue[above + 1]
            for each in range(uint64(queue.shape[1])):
                one, other = sooner[each], later[each]
                sooner[each], later[each] = min(one, other), max(one, other)


@kernel
def _trace(line: _Line, order: Ints, machine: IntTable, rank: IntTable) -> None:
    first, job_bits = int(line.machines.max()), (1 << line.bits) - 1
    queue = np.zeros((first + len(order), 1), np.int64)
    for place, job in enumerate(order):
        queue[first + place, 0] = job
    for stage, machines in enumerate(line.machines):
        entering = queue.copy()
        _pass_stage(line, stage, queue, first)
        for place in range(len(order)):
            job = entering[first + place, 0] & job_bits
            leaving = queue[first + place - machines, 0] & job_bits
            machine[stage, job] = place if place < machines else machine[stage, leaving]
            rank[stage, job] = place


@helper
def _draw_move(jobs: int, move: Ints, random: Random) -> None:
    """From which place, to which, and whether the two jobs swap."""
    move[1] = -1
    while not 0 <= move[1] < jobs:
        move[0], length = below(random, jobs), int(jobs ** (random.random() ** SHORT_MOVES))
        move[1] = move[0] + (length if random.random() < 0.5 else -length)
    move[2] = random.random() < 0.5


@helper
def _make(move: Ints, order: Ints) -> None:
    if move[2]:
        order[move[0]], order[move[1]] = order[move[1]], order[move[0]]
    else:
        shift(order, move[0], move[1])


@kernel
def _step(
    line: _Line,
    order: Ints,
    now: float,
    temperature: float,
    rounds: int,
    to_beat: int,
    found: Ints,
    random: Random,
) -> tuple[float, int]:
    """Returns the energy of `order`, and the least makespan. If that is new, `found` has it."""
    first, jobs = int(line.machines.max()), len(order)
    queue = np.zeros((first + jobs, CANDIDATES), np.int64)
    moves = np.zeros((CANDIDATES, 3), np.int64)
    for _ in range(rounds):
        for place, job in enumerate(order):
            for each in range(CANDIDATES):
                queue[uint64(first + place), each] = job
        for each, move in enumerate(moves):
            _draw_move(jobs, move, random)
            _make(move, queue[first:, each])
        for stage in range(len(line.machines)):
            _pass_stage(line, stage, queue, first)

        chosen, lowest, chosen_energy = -1, now, now
        for each in range(CANDIDATES):
            makespan = queue[-1, each] >> line.bits
            if makespan < to_beat:
                to_beat = makespan
                copy_to(found, order)
                _make(moves[each], found)
            energy = float(makespan)
            for other in range(2, line.machines[-1] + 1):
                energy += OTHER_ENDS * (queue[-other, each] >> line.bits)
            lucky = energy + temperature * np.log(1 - random.random())
            if lucky < lowest:
                chosen, lowest, chosen_energy = each, lucky, energy
        if chosen >= 0:
            _make(moves[chosen], order)
            now = chosen_energy
    return now, to_beat
