"""The changes that can be made to the sequences, and taking them back.

Every change of order is an *exchange* of two blocks of operations. One of them may be empty, and
then it only marks the place to which the other moves.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from hybrid_sched.compiled.kernels import Ints, IntTable, helper, subroutine
from hybrid_sched.search.general.plant import Plant
from hybrid_sched.search.general.rules import work_on
from hybrid_sched.search.general.sequences.state import (
    HOLD,
    JOB,
    MACHINE,
    PLACE,
    START,
    WORK,
    Sequences,
)
from hybrid_sched.search.general.sequences.timing import mark_stale

_EXCHANGES, _HOLDS = range(2)


class Block(NamedTuple):
    """Operations that follow each other on a machine."""

    machine: int
    place: int
    length: int


class Edits(NamedTuple):
    """What one move has done, which is at most one exchange and one hold at each stage."""

    counts: Ints  # of the exchanges, and of the holds
    exchanges: IntTable  # the two blocks that would undo each
    holds: IntTable  # the row, and its old hold
    spare: Ints  # room for a part of the tour

    @classmethod
    def empty(cls, plant: Plant, sequences: Sequences) -> "Edits":
        exchanges, holds = (np.zeros((len(plant.wait), width), np.int64) for width in (6, 2))
        return cls(np.zeros(2, np.int64), exchanges, holds, np.empty_like(sequences.tour))


@helper
def span(sequences: Sequences, machine: int) -> tuple[int, int]:
    """The place of the machine's first operation, and the one after its last."""
    header = sequences.headers + machine
    return sequences.ops[uint64(header), PLACE] + 1, sequences.ops[uint64(header + 1), PLACE]


@helper
def place_at(sequences: Sequences, machine: int, moment: int) -> int:
    """The machine's first place whose operation starts no sooner."""
    low, high = span(sequences, machine)
    while low < high:
        middle = (low + high) >> 1
        sooner = sequences.ops[uint64(sequences.tour[uint64(middle)]), START] < moment
        low, high = (middle + 1, high) if sooner else (low, middle)
    return low


@helper
def exchange(plant: Plant, sequences: Sequences, edits: Edits, one: Block, other: Block) -> None:
    """Let the blocks change places, unless they overlap or a machine cannot do its new jobs."""
    if (other.machine, other.place) < (one.machine, one.place):
        one, other = other, one
    between = other.place - one.place - one.length
    same = one.machine == other.machine
    if between < 0 or (same and between == 0 and one.length * other.length == 0):
        return
    if not (same or _allows(plant, sequences, one, other.machine)):
        return
    if not (same or _allows(plant, sequences, other, one.machine)):
        return
    left, right = _swap(plant, sequences, edits.spare, one, other)
    mark_stale(sequences, left.machine, left.place, left.place + left.length)
    mark_stale(sequences, right.machine, right.place, right.place + right.length)
    entry = edits.exchanges[edits.counts[_EXCHANGES]]
    entry[0], entry[1], entry[2] = left
    entry[3], entry[4], entry[5] = right
    edits.counts[_EXCHANGES] += 1


@helper
def hold(sequences: Sequences, edits: Edits, row: int, until: int) -> None:
    """Keep the operation from starting sooner. Do this after any exchange at its stage."""
    op = sequences.ops[row]
    if op[HOLD] != until:
        entry = edits.holds[edits.counts[_HOLDS]]
        entry[0], entry[1], op[HOLD] = row, op[HOLD], until
        edits.counts[_HOLDS] += 1
        mark_stale(sequences, op[MACHINE], op[PLACE], op[PLACE])


@helper
def forget(edits: Edits) -> None:
    edits.counts[_EXCHANGES] = edits.counts[_HOLDS] = 0


@helper
def any_made(edits: Edits) -> bool:
    return bool(edits.counts[_EXCHANGES] + edits.counts[_HOLDS])


@helper
def take_back(plant: Plant, sequences: Sequences, edits: Edits) -> None:
    for entry in edits.holds[: edits.counts[_HOLDS]]:
        sequences.ops[entry[0], HOLD] = entry[1]
    for entry in edits.exchanges[: edits.counts[_EXCHANGES]]:
        one, other = Block(entry[0], entry[1], entry[2]), Block(entry[3], entry[4], entry[5])
        _swap(plant, sequences, edits.spare, one, other)


@helper
def _allows(plant: Plant, sequences: Sequences, block: Block, machine: int) -> bool:
    allowed = True
    for place in range(block.place, block.place + block.length):
        allowed &= work_on(plant, machine, sequences.ops[sequences.tour[place], JOB]) >= 0
    return allowed


@subroutine
def _rotate(ops: IntTable, tour: Ints, spare: Ints, one: Block, other: Block) -> None:
    """From `one`, what lies between, `other` to the opposite order."""
    first, stop = uint64(one.place), uint64(other.place + other.length)
    for place in range(first, stop):
        spare[place] = tour[place]
    to = first
    parts = (
        (other.place, other.place + other.length),
        (one.place + one.length, other.place),
        (one.place, one.place + one.length),
    )
    for begin, end in parts:
        if to == uint64(begin):  # it stays where it is
            to = uint64(end)
            continue
        for place in range(uint64(begin), uint64(end)):
            tour[to], ops[uint64(spare[place]), PLACE] = spare[place], to
            to += uint64(1)


@helper
def _swap(
    plant: Plant, sequences: Sequences, spare: Ints, one: Block, other: Block
) -> tuple[Block, Block]:
    """`one` must come first in the tour. Returns the blocks that now stand in their places."""
    _rotate(sequences.ops, sequences.tour, spare, one, other)
    left = Block(one.machine, one.place, other.length)
    right = Block(other.machine, other.place + other.length - one.length, one.length)
    if one.machine != other.machine:
        for block in (left, right):
            for place in range(block.place, block.place + block.length):
                op = sequences.ops[sequences.tour[place]]
                op[MACHINE], op[WORK] = block.machine, work_on(plant, block.machine, op[JOB])
    return left, right
