"""Random assignment instances."""

import numpy as np

from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.errors import choice, real_number, seed_number, whole_number
from hybrid_sched.io.matrices import check_shape

KINDS = ("uniform", "job_correlated", "machine_correlated", "related")


def generate_assignments(
    count: int = 1,
    jobs: int = 50,
    machines: int = 5,
    kind: str = "uniform",
    longest: int = 100,
    spread: float = 3.0,
    noise: float = 0.2,
    seed: int = 0,
) -> list[AssignmentProblem]:
    """Draw assignment problems with whole times.

    Args:
        count: How many.
        jobs: The jobs in each.
        machines: Its machines.
        kind: In `uniform`, each time is drawn on its own. In `job_correlated`, each job draws one
            size for all machines. `machine_correlated` and `related` are those two with each
            machine's times multiplied by a factor.
        longest: Times and sizes are drawn from 1 to this.
        spread: The machines' factors are evenly spaced from 1 to this.
        noise: The share by which a job's size varies from machine to machine.
        seed: It decides the problems.

    Returns:
        The problems, in a list.

    Raises:
        InputError: If a setting is out of range, or there would be over 50 million times.

    Example:
        >>> import hybrid_sched as hs
        >>> hs.generate_assignments(count=1, jobs=20, machines=3)[0].times.shape
        (20, 3)
    """
    shape = (
        whole_number("count", count),
        whole_number("jobs", jobs),
        whole_number("machines", machines),
    )
    check_shape(shape[0] * shape[1], shape[2])
    longest, spread = whole_number("longest", longest, most=10**9), real_number("spread", spread, 1)
    noise = real_number("noise", noise, most=1)
    random = np.random.default_rng(seed_number("seed", seed))
    if choice("kind", kind, KINDS) in ("uniform", "machine_correlated"):
        times = random.integers(1, longest + 1, shape).astype(np.float64)
    else:
        sizes = random.integers(1, longest + 1, (*shape[:2], 1))
        times = sizes * random.uniform(1 - noise, 1 + noise, shape)
    if kind in ("machine_correlated", "related"):
        times *= np.linspace(1, spread, shape[2])
    return [AssignmentProblem(each) for each in times.round().clip(min=1)]
