"""A schedule as each machine's sequence of operations, and annealing on those.

Any assignment and any order can be written so, and none can deadlock, since all jobs pass the
stages in the same direction.
"""
