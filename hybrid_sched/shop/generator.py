"""Random shops, in named families."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from hybrid_sched.arrays import MAX_VALUES, Floats, Integers
from hybrid_sched.errors import choice, seed_number, whole_number
from hybrid_sched.shop.model import MAX_STAGES, Shop
from hybrid_sched.shop.pins import Pin
from hybrid_sched.shop.stage import Stage
from hybrid_sched.shop.varied import varied_shop

Random = np.random.Generator

SHIFT, DAY = 960, 1440
"""A plant's times are minutes. A stage that is not open all day works two shifts of eight hours."""


class _Size(NamedTuple):
    shops: int
    jobs: int
    stages: int
    machines: int


def generate_shops(
    family: str = "plant",
    count: int = 1,
    jobs: int = 20,
    stages: int = 3,
    machines: int = 4,
    seed: int = 0,
) -> list[Shop]:
    """Draw shops with whole times. A larger `count` adds shops, and leaves the first as they were.

    Args:
        family: `ffsp` has unrelated machines and times from 2 to 9, as in the papers on neural
            scheduling. `identical` has identical machines and times from 1 to 99. Each `plant` has
            its own mix of every feature of a `Shop`. `varied` shops differ far more, in their
            distributions, their loads and how tight their due dates are; they have no pins.
        count: How many shops.
        jobs: The jobs in each.
        stages: Its stages.
        machines: The machines at each stage. In a `plant` or a `varied` shop, the most.
        seed: It decides the shops.

    Returns:
        The shops, in a list.

    Raises:
        InputError: If a setting is out of range, or the shops would have over 50 million times.

    Example:
        >>> import hybrid_sched as hs
        >>> shops = hs.generate_shops("ffsp", count=2, jobs=10)
        >>> len(shops), len(shops[0]), len(shops[0].stages)
        (2, 10, 3)
    """
    draw = FAMILIES[choice("family", family, FAMILIES)]
    size = _Size(
        whole_number("count", count),
        whole_number("jobs", jobs),
        whole_number("stages", stages, most=MAX_STAGES),
        whole_number("machines", machines),
    )
    times = size.shops * size.jobs * size.stages * (1 if family == "identical" else size.machines)
    whole_number("The number of times in all", times, most=MAX_VALUES)
    return list(draw(size, np.random.default_rng(seed_number("seed", seed))))


def _ffsp(size: _Size, random: Random) -> Iterator[Shop]:
    shape = size.shops, size.stages, size.jobs, size.machines
    for tables in random.integers(2, 10, shape):
        yield Shop(map(Stage, tables))


def _identical(size: _Size, random: Random) -> Iterator[Shop]:
    for columns in random.integers(1, 100, (size.shops, size.stages, size.jobs)):
        yield Shop(Stage(times, size.machines) for times in columns)


def _plants(size: _Size, random: Random) -> Iterator[Shop]:
    return (_plant(size, own) for own in random.spawn(size.shops))


def _varied(size: _Size, random: Random) -> Iterator[Shop]:
    shape = size.jobs, size.stages, size.machines
    return (varied_shop(*shape, own) for own in random.spawn(size.shops))


def _plant(size: _Size, random: Random) -> Shop:
    """Each feature is in about half of the plants or stages, so that they meet in every mix."""
    jobs = size.jobs
    quantity = random.lognormal(0, 0.5, jobs)  # a large order is long at every stage
    family_count = int(random.integers(2, 3 + int(np.sqrt(jobs))))
    skips = random.random((size.stages, jobs)) < random.choice([0, 0.25], (size.stages, 1))
    skips[random.integers(size.stages, size=jobs), np.arange(jobs)] = False
    widths = random.integers(1, size.machines + 1, size.stages).tolist()
    times = [
        _times(quantity, width, skip, random) for width, skip in zip(widths, skips, strict=True)
    ]

    least = np.nan_to_num([table.reshape(jobs, -1).min(axis=1) for table in times])
    length = (least.sum(axis=1) / widths).max() + least.sum(axis=0).mean()  # about the makespan
    stages = [
        _stage(table, width, family_count, length, random)
        for table, width in zip(times, widths, strict=True)
    ]
    release = np.floor(random.uniform(0, length / 2, jobs)) * (random.random() < 0.5)
    due = release + least.sum(axis=0) + np.floor(random.uniform(0, 1.5 * length, jobs))
    due[random.random(jobs) < 0.1] = np.inf
    weight = random.integers(1, 6, jobs) if random.random() < 0.5 else None
    pinned = _pins(stages, release, random) if random.random() < 0.5 else None
    return Shop(stages, due, release, weight, random.integers(family_count, size=jobs), pinned)


def _times(quantity: Floats, machines: int, skips: Any, random: Random) -> Floats:
    """About half an hour a job for the whole stage, so that any stage can be the bottleneck."""
    times: Floats = 30 * machines * quantity * random.uniform(0.5, 1.5, len(quantity))
    if machines > 1 and random.random() < 0.5:
        speeds = random.uniform(0.7, 1.4, machines)
        times = times[:, None] / speeds * random.uniform(0.9, 1.1, (len(times), machines))
        barred = random.random(times.shape) < random.choice([0, 0.3])
        barred[np.arange(len(times)), random.integers(machines, size=len(times))] = False
        times[barred] = np.inf
    times[skips] = np.nan
    return np.ceil(times)


def _stage(times: Floats, machines: int, families: int, length: float, random: Random) -> Stage:
    features: dict[str, Any] = {}
    if random.random() < 0.3:
        features["wait"] = int(random.integers(5, 60))
    if random.random() < 0.5:
        shape = (machines, families, families) if random.random() < 0.3 else (families, families)
        features["setup"] = random.integers(5, 45, shape) * (1 - np.eye(families))
        known = random.integers(-1, families, machines).tolist()
        features["set_up_for"] = [None if family < 0 else family for family in known]
    if random.random() < 0.3:
        features["busy_until"] = random.integers(0, 120, machines) * (random.random(machines) < 0.5)
    if random.random() < 0.5:
        days = np.arange(int(3 * length) // DAY + 1) * DAY
        nights = np.stack([days + SHIFT, days + DAY], axis=1)
        features["down"] = [_with_repair(nights, length, random) for _ in range(machines)]
        features["pause"] = bool(random.random() < 0.7)
    return Stage(times, machines, **features)


def _with_repair(nights: Integers, length: float, random: Random) -> Integers:
    if random.random() < 0.7:
        return nights
    begin = int(random.uniform(0, length))
    return np.vstack([nights, [begin, begin + random.integers(30, 240)]])


def _pins(stages: list[Stage], release: Floats, random: Random) -> list[Pin]:
    """A tenth of the operations have a fixed machine, and one job may have a fixed start."""
    pins = {}
    for number, stage in enumerate(stages):
        table = np.broadcast_to(stage.table, (len(release), len(stage.machines)))
        for job in np.flatnonzero(random.random(len(release)) < 0.1).tolist():
            if len(allowed := np.flatnonzero(np.isfinite(table[job]))):
                pins[job, number] = Pin(job, number + 1, int(random.choice(allowed)))
    # The start is safe for a job's first operation, on a machine that is never down, once the
    # longest setup is over.
    first = stages[0]
    for job in np.flatnonzero(np.isfinite(first.table[:, 0]))[: first.down is None].tolist():
        free = 0 if first.busy_until is None else first.busy_until[0]
        set_up = free + (0 if first.setup is None else first.setup.max())
        pins[job, 0] = Pin(job, 1, 0, float(max(release[job], set_up)))
    return list(pins.values())


FAMILIES: dict[str, Callable[[_Size, Random], Iterator[Shop]]] = {
    "ffsp": _ffsp,
    "identical": _identical,
    "plant": _plants,
    "varied": _varied,
}
