"""Shops of as many kinds as we could think of, so that what is learned on them holds elsewhere.

Each shop draws its own distributions first, and then its numbers from those.
"""

from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats, log_uniform
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.stage import Stage

Random = np.random.Generator

MEAN_TIME = 100
"""About the mean of an operation. Whole numbers of this size are fine enough for every feature."""


def varied_shop(jobs: int, stages: int, most_machines: int, random: Random) -> Shop:
    """A shop with due dates. It has anything from none of the other features to nearly all."""
    richness = random.choice([0, 0.3, 0.6, 0.9])

    def has_feature() -> bool:
        return bool(random.random() < richness)

    widths = random.integers(1, most_machines + 1, stages)
    if random.random() < 0.4:
        widths = random.integers(max(most_machines - 1, 1), most_machines + 1, stages)
    times = _times(jobs, widths, has_feature(), has_feature(), random)
    least = np.nan_to_num([table.reshape(jobs, -1).min(axis=1) for table in times])
    families = int(log_uniform(random, 2, jobs + 2)) if has_feature() else 0
    setup_size = MEAN_TIME * log_uniform(random, 0.08, 1.5) * (families > 0)
    day = MEAN_TIME * log_uniform(random, 5, 50)
    open_share = random.uniform(0.33, 0.9) if has_feature() else 1

    busiest = ((least + setup_size / 3).sum(axis=1) / widths).max()
    length = (busiest + least.sum(axis=0).mean()) / open_share  # about the makespan
    plantwide, waits, busy, repairs = random.random() < 0.6, *(has_feature() for _ in range(3))
    built = []
    for table, width in zip(times, widths.tolist(), strict=True):
        features: dict[str, Any] = {}
        if families and random.random() < 0.7:
            features |= _setups(families, width, setup_size, random)
        if waits and random.random() < 0.6:
            waiting = random.uniform(0, log_uniform(random, 0.2, 4), random.choice([1, jobs]))
            features["wait"] = np.ceil(MEAN_TIME * waiting * np.ones(jobs))
        if busy:
            features["busy_until"] = np.ceil(random.uniform(-1, 3, width).clip(0) * MEAN_TIME)
        share = open_share if plantwide or random.random() < 0.5 else 1
        if share < 1 or repairs:
            features["down"] = _downtime(width, day, share, repairs, length, random)
            longest = table[np.isfinite(table)].max(initial=0)
            features["pause"] = bool(random.random() < 0.7 or longest > day * share)
        built.append(Stage(table, width, **features))

    release = np.zeros(jobs)
    if has_feature():
        release = np.floor(length * random.uniform(0.1, 1) * random.uniform(-0.3, 1, jobs).clip(0))
    due = _due_dates(release, least.sum(axis=0) / open_share, length, random)
    weight = random.integers(1, random.choice([4, 6, 11]), jobs) if random.random() < 0.6 else None
    family = random.integers(families, size=jobs) if families else None
    return Shop(built, due, release, weight, family)


def _times(jobs: int, widths: Any, skips: bool, bars: bool, random: Random) -> list[Floats]:
    """Jobs are long at every stage or not, and stages are equally loaded or not."""
    size = random.lognormal(0, random.choice([0, 0.3, 0.7]), jobs)
    skipped = random.random((len(widths), jobs)) < skips * random.uniform(0, 0.4, (len(widths), 1))
    skipped[random.integers(len(widths), size=jobs), np.arange(jobs)] = False
    imbalance, scaled = random.choice([0, 0.15, 0.4]), random.random() < 0.75
    spread, usual_kind = random.choice([0.3, 0.6, 0.98]), random.integers(3)
    tables = []
    for width, skip in zip(widths, skipped, strict=True):
        kind = usual_kind if random.random() < 0.7 else random.integers(3)
        table = random.uniform(1 - spread, 1 + spread, (jobs, width if kind == 2 else 1))
        if kind == 1:  # machines of unequal speed
            noise = random.lognormal(0, random.choice([0, 0.15]), (jobs, width))
            table = table * noise * random.lognormal(0, 0.3, width)
        if bars and random.random() < 0.6:
            barred = random.random((jobs, width)) < random.uniform(0.1, 0.5)
            barred[np.arange(jobs), random.integers(width, size=jobs)] = False
            table = np.where(barred, np.inf, table)
        table = table * size[:, None]
        mean = MEAN_TIME * random.lognormal(0, imbalance) * (width / widths.mean() if scaled else 1)
        table = np.ceil(table * mean / table.min(axis=1).mean())
        table[skip] = np.nan
        tables.append(table[:, 0] if table.shape[1] == 1 else table)
    return tables


def _setups(families: int, machines: int, size: float, random: Random) -> dict[str, Any]:
    """They may be all alike or far apart, and may not be 0 within a family."""
    tables = machines if random.random() < 0.25 else 1
    spread, same = random.choice([0, 0.5, 0.95]), random.choice([0, 0, 0, 0.3])
    setup = size * random.uniform(1 - spread, 1 + spread, (tables, families, families))
    setup = np.ceil(setup * (1 - (1 - same) * np.eye(families)))
    known = random.integers(families, size=machines).tolist() if random.random() < 0.6 else None
    return {"setup": setup[0] if tables == 1 else setup, "set_up_for": known}


def _downtime(
    machines: int, day: float, open_share: float, repairs: bool, length: float, random: Random
) -> list[Floats]:
    days = day * np.arange(int(2.5 * length / day + 1) * (open_share < 1))
    nights = np.ceil(np.stack([days + open_share * day, days + day], axis=1))
    down = [nights] * machines
    for machine in np.flatnonzero(random.random(machines) < 0.5 * repairs):
        begins = random.uniform(0, length, random.integers(1, 4))
        ends = begins + MEAN_TIME * log_uniform(random, 0.3, 5)
        down[machine] = np.vstack([nights, np.ceil(np.stack([begins, ends], axis=1))])
    return down


def _due_dates(release: Floats, route: Floats, length: float, random: Random) -> Floats:
    """From nearly all late to nearly none; spread out, or by each job's work; some on one day."""
    jobs, middle = len(release), random.uniform(0.25, 0.8)
    if random.random() < 0.7:
        due = length * (middle + random.uniform(0.1, 0.6) * random.uniform(-1, 1, jobs))
        if random.random() < 0.6:
            due = np.maximum(due, release + route * random.uniform(1, 1.5, jobs))
    else:
        allowance = middle * (length - release.mean()) / route.mean()
        due = release + route * (1 + allowance * random.uniform(0.2, 1.6, jobs))
    if random.random() < 0.25:
        step = length / random.integers(3, 12)
        due = np.ceil(due / step) * step
    undated = random.random(jobs) < random.choice([0, 0, 0.2])
    return np.where(undated & (np.arange(jobs) > 0), np.inf, np.ceil(due))
