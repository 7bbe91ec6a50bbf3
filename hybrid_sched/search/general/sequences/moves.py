"""Random moves. Each is chosen as a `Move`, which then gives two blocks for each of its stages.

A change at one stage seldom pays unless the later stages follow suit, so most moves take a whole
job along, or let two jobs change places at several stages.
"""

from typing import NamedTuple

from numpy import uint64

from hybrid_sched.compiled.kernels import Ints, Random, below, helper
from hybrid_sched.search.general.plant import Plant
from hybrid_sched.search.general.rules import visits, work_on
from hybrid_sched.search.general.sequences.edits import (
    Block,
    Edits,
    exchange,
    hold,
    place_at,
    span,
)
from hybrid_sched.search.general.sequences.splice import spliced
from hybrid_sched.search.general.sequences.state import (
    AFTER,
    BEFORE,
    FAMILY,
    JOB,
    MACHINE,
    OWN_STAGE,
    PLACE,
    START,
    WORK,
    Sequences,
)
from hybrid_sched.shop.timing import NONE

# A block goes elsewhere; the same, with an eye to the setups; two blocks change places; two
# machines exchange all that follows; a job goes just before or after another; two jobs change
# places; a job goes back to its home.
SHIFT, SPLICE, SWAP, TAILS, PRECEDE, FOLLOW, TRADE, HOME = range(8)

SINGLE, WHOLE_BATCH = 0.6, 0.5
"""The share of the blocks that are one operation, and of the others that run to a family's end."""

LONGEST_BLOCK = 12

FAR = 0.3
"""The share of the moves that go anywhere in time. The others stay within a few places."""

WHOLE_ROUTE = 0.6
"""The share of the moves of a job that take all of its operations, and not only some in a row."""

SAME_MACHINE = 0.5
"""The share of the moves in which a job keeps its machines as it moves to another's time."""


class Move(NamedTuple):
    kind: int
    first: int  # the row of the first operation that it moves
    last_stage: int
    machine: int  # the machine and place aimed at, at the stage where the move was chosen
    place: int
    partner: int  # the job that is there
    stays: bool


@helper
def make_move(
    plant: Plant, sequences: Sequences, edits: Edits, kind: int, row: int, random: Random
) -> None:
    """Change the sequences around the operation in that row. It may come to nothing."""
    move, ops = _choose(plant, sequences, kind, row, random), sequences.ops
    row = move.first
    while row != NONE and ops[row, OWN_STAGE] <= move.last_stage:
        own = Block(ops[row, MACHINE], ops[row, PLACE], 1)
        until = 0
        if move.kind == SPLICE:
            own, other = spliced(plant, sequences, own, move.machine, move.place, random)
        elif move.kind <= TAILS:
            own, other = _blocks(sequences, move, own, random)
        elif move.kind == HOME:
            other, until = _home(plant, sequences, row, own)
        else:
            other = _beside_partner(plant, sequences, move, row, own)
        exchange(plant, sequences, edits, own, other)
        hold(sequences, edits, row, until)
        row = ops[row, AFTER]


@helper
def pick(shares: Ints, random: Random) -> int:
    """One of a list, in which each choice stands as often as it should be taken."""
    return int(shares[uint64(below(random, len(shares)))])


@helper
def _choose(plant: Plant, sequences: Sequences, kind: int, row: int, random: Random) -> Move:
    ops, stage = sequences.ops, sequences.ops[row, OWN_STAGE]
    machine = _other_machine(plant, stage, ops[row, JOB], random)
    first, stop = span(sequences, machine)
    if random.random() < FAR and kind != TAILS:
        place = first + below(random, stop - first + 1)
    else:
        reach = 2 * random.random() - 1
        place = place_at(sequences, machine, ops[row, START]) + round(reach + 5 * reach**3)
        place = min(max(place, first), stop)
    last_stage, partner = stage, NONE
    if kind > TAILS:
        if first < stop:
            partner = ops[sequences.tour[min(place, stop - 1)], JOB]
        whole = random.random() < WHOLE_ROUTE
        backwards, onwards = whole or random.random() < 0.5, whole or random.random() < 0.5
        while backwards and ops[row, BEFORE] < plant.wait.size:
            row = ops[row, BEFORE]
        last_stage = len(plant.wait) if onwards else stage
    return Move(kind, row, last_stage, machine, place, partner, random.random() < SAME_MACHINE)


@helper
def _other_machine(plant: Plant, stage: int, job: int, random: Random) -> int:
    """Any of the stage's, but a second draw replaces one that cannot do the job."""
    first, count = plant.first_machine[stage], plant.first_machine[stage + 1]
    machine = first + below(random, count - first)
    if work_on(plant, machine, job) < 0:
        machine = first + below(random, count - first)
    return int(machine)


@helper
def _blocks(sequences: Sequences, move: Move, own: Block, random: Random) -> tuple[Block, Block]:
    own_stop, stop = span(sequences, own.machine)[1], span(sequences, move.machine)[1]
    if move.kind == TAILS:
        other = Block(move.machine, move.place, stop - move.place)
        return Block(own.machine, own.place, own_stop - own.place), other
    other = Block(move.machine, move.place, 0)
    if move.kind == SWAP and move.place < stop:
        other = _grown(sequences, move.machine, move.place, random)
    return _grown(sequences, own.machine, own.place, random), other


@helper
def _grown(sequences: Sequences, machine: int, place: int, random: Random) -> Block:
    """A block around that place."""
    dice, (first, stop) = random.random(), span(sequences, machine)
    if dice < SINGLE:
        return Block(machine, place, 1)
    if dice < SINGLE + (1 - SINGLE) * WHOLE_BATCH:
        ops, tour, end = sequences.ops, sequences.tour, place + 1
        family = ops[tour[place], FAMILY]
        while place > first and ops[tour[place - 1], FAMILY] == family:
            place -= 1
        while end < stop and ops[tour[end], FAMILY] == family:
            end += 1
        if end - place > 1:
            return Block(machine, place, end - place)
    length = 2 + int((LONGEST_BLOCK - 1) * random.random() ** 2)
    return Block(machine, place, min(length, stop - place))


@helper
def _beside_partner(plant: Plant, sequences: Sequences, move: Move, row: int, own: Block) -> Block:
    """Where an operation goes to be with the partner's, or else to be in time for its own job."""
    ops = sequences.ops
    if move.partner == NONE or move.partner == ops[row, JOB]:
        return own
    if not visits(plant, ops[row, OWN_STAGE], move.partner):
        moment = _passes(plant, sequences, ops[row, OWN_STAGE], move.partner)
        return Block(own.machine, place_at(sequences, own.machine, moment), 0)
    other = ops[row - ops[row, JOB] + move.partner]
    allowed = work_on(plant, other[MACHINE], ops[row, JOB]) >= 0
    if move.kind == TRADE and allowed and work_on(plant, own.machine, move.partner) >= 0:
        return Block(other[MACHINE], other[PLACE], 1)
    if other[MACHINE] == own.machine or (allowed and not move.stays):
        return Block(other[MACHINE], other[PLACE] + (move.kind == FOLLOW), 0)
    moment = other[START] + (move.kind == FOLLOW) * other[WORK]
    return Block(own.machine, place_at(sequences, own.machine, moment), 0)


@helper
def _passes(plant: Plant, sequences: Sequences, stage: int, job: int) -> int:
    """About when a job passes a stage that it skips: as it starts at the next, or else ends."""
    for later in range(stage + 1, len(plant.wait)):
        if visits(plant, later, job):
            return int(sequences.ops[later * len(plant.release) + job, START])
    return int(sequences.ends[job])


@helper
def _home(plant: Plant, sequences: Sequences, row: int, own: Block) -> tuple[Block, int]:
    """Where the operation was in the initial plan, and when."""
    at = sequences.ops[row, OWN_STAGE], sequences.ops[row, JOB]
    machine, start = plant.home_machine[at], plant.home_start[at]
    if machine == NONE:
        return own, 0
    return Block(machine, place_at(sequences, machine, start), 0), max(start, 0)
