"""A binary heap in a table, for kernels that may not allocate.

Each row is a key and an item. The least key comes first, and of equal keys the least item.
"""

from numpy import uint64

from hybrid_sched.compiled.kernels import IntTable, helper


@helper
def _precedes(key: int, item: int, heap: IntTable, row: int) -> bool:
    other = heap[uint64(row)]
    return bool((key < other[0]) | ((key == other[0]) & (item < other[1])))


@helper
def _put(heap: IntTable, row: int, key: int, item: int) -> None:
    heap[uint64(row), 0], heap[uint64(row), 1] = key, item


@helper
def push(heap: IntTable, size: int, key: int, item: int) -> None:
    """Add to a heap of that size."""
    row = size
    while row and _precedes(key, item, heap, (row - 1) >> 1):
        parent = (row - 1) >> 1
        _put(heap, row, heap[uint64(parent), 0], heap[uint64(parent), 1])
        row = parent
    _put(heap, row, key, item)


@helper
def pop(heap: IntTable, size: int) -> tuple[int, int]:
    """Take the first key and item from a heap of that size."""
    first, row, last = (heap[0, 0], heap[0, 1]), 0, size - 1
    while 2 * row + 1 < last:  # the hole sinks to a leaf, from where the last entry then rises
        child = 2 * row + 1
        child += _precedes(heap[uint64(child + 1), 0], heap[uint64(child + 1), 1], heap, child) & (
            child + 1 < last
        )
        _put(heap, row, heap[uint64(child), 0], heap[uint64(child), 1])
        row = child
    push(heap, row, heap[uint64(last), 0], heap[uint64(last), 1])
    return first
