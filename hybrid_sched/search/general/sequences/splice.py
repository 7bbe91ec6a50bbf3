"""Choosing a block and a new place for it by the setups alone.

In a good plan the setups are short, and nearly every random move would lengthen them. Comparing the
three links that a move changes takes far less than timing it, so the best of many is taken.
"""

from numpy import uint64

from hybrid_sched.compiled.kernels import Random, below, helper
from hybrid_sched.search.general.plant import Plant
from hybrid_sched.search.general.rules import setup_for
from hybrid_sched.search.general.sequences.edits import Block, span
from hybrid_sched.search.general.sequences.state import FAMILY, JOB, SETUP, Sequences
from hybrid_sched.ticks import NEVER

LENGTHS, PLACES = 3, 10
"""So many lengths are drawn for the block, and for the best of them so many places."""

LONGEST, REACH = 12, 12
"""The most operations in the block, and how far from the place aimed at it may go."""


@helper
def spliced(
    plant: Plant, sequences: Sequences, first: Block, machine: int, aim: int, random: Random
) -> tuple[Block, Block]:
    """A block that begins with `first`, and a place for it on that machine near `aim`."""
    block = _best_block(plant, sequences, first, random)
    low, high = span(sequences, machine)
    low, high, last = max(low, aim - REACH), min(high, aim + REACH), block.place + block.length - 1
    chosen, least = aim, NEVER
    for _ in range(PLACES):
        place = low + below(random, high - low + 1)
        added = _setup(plant, sequences, machine, place - 1, block.place)
        added += _relink(plant, sequences, machine, last, place)
        is_there = block.place <= place <= last + 1  # places run through all the machines
        if added < least and not is_there:
            chosen, least = place, added
    return block, Block(machine, chosen, 0)


@helper
def _best_block(plant: Plant, sequences: Sequences, first: Block, random: Random) -> Block:
    """One that leaves little setup behind when it is taken out."""
    block, least = first, NEVER
    room = min(span(sequences, first.machine)[1] - first.place, LONGEST)
    for _ in range(LENGTHS):
        length = 1 + int(room * random.random() ** 2)
        added = _relink(plant, sequences, first.machine, first.place - 1, first.place + length)
        if added < least:
            block, least = Block(first.machine, first.place, length), added
    return block


@helper
def _relink(plant: Plant, sequences: Sequences, machine: int, before: int, place: int) -> int:
    """How much longer the setup at that place gets, if it follows the operation at `before`."""
    row = sequences.tour[uint64(place)]
    if row >= sequences.headers:  # the machine's end
        return 0
    return int(_setup(plant, sequences, machine, before, place) - sequences.ops[uint64(row), SETUP])


@helper
def _setup(plant: Plant, sequences: Sequences, machine: int, before: int, place: int) -> int:
    ops, tour = sequences.ops, sequences.tour
    family, job = ops[uint64(tour[uint64(before)]), FAMILY], ops[uint64(tour[uint64(place)]), JOB]
    return setup_for(plant, machine, family, job)
