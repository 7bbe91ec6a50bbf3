"""Where a training run can get its one instance."""

from typing import Any

from hybrid_sched.assignment.generator import generate_assignments
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.papers import printed


def table1() -> AssignmentProblem:
    """The 15 jobs and 3 machines of Cui and Shin's Table 1, numbered from 1 as printed."""
    table = printed("cui_shin_1")
    return AssignmentProblem(table[["1", "2", "3"]], jobs=table["job"], machines=[1, 2, 3])


def random(**settings: Any) -> AssignmentProblem:
    return generate_assignments(1, **settings)[0]
