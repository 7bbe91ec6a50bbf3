"""Rules that put the jobs in order, and styles in which `build` applies an order."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from hybrid_sched.arrays import MAX_TIME, Floats, Integers, log_uniform
from hybrid_sched.compiled.kernels import Random
from hybrid_sched.search.general.gaps import Gaps
from hybrid_sched.search.general.orders.construct import Style
from hybrid_sched.search.general.plant import SETUP_TIME, Plant
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER

AVERSIONS = 0.1, 20.0
"""The range of a random style's aversions."""

CLASSIC_AVERSIONS = 1.0, 6.0
"""The first suits like machines, and the second machines that differ widely."""

SETUPS_FIRST = 1e9
"""The aversion where setup time is the first objective."""

TRAIT_WEIGHTS, UNUSED = (0.02, 1.0), 0.3
"""The range of a trait's weight in a random rule, and the chance that it has none."""

INHERITED = 0.7
"""The share of a rule's numbers that a variant of it keeps."""

LONG_BOOK, FAMILY_BATCHES = 100, (10, 3)
"""With more jobs, a short search has too few tries to find batches by chance. So it starts with
some of about these sizes."""

BOTTLENECK_POWER = 4
"""A stage counts towards a job's work by this power of how busy it is."""


def classic_orders(plant: Plant, gaps: Gaps, least: Integers) -> Iterator[Integers]:
    """By due date, by weight for time, by Palmer's slope, by family, and by due date in batches.

    `least` [stages, jobs] has the shortest times. A job that has a pin to get to comes before the
    others, and the sooner it must leave, the earlier.
    """
    total = least.sum(axis=0)
    on_the_way = (plant.pinned_start == NONE) & (least > 0) & (gaps.deadline <= MAX_TIME)
    leaving = np.where(on_the_way, gaps.deadline - least, NEVER).min(axis=0)
    if leaving.min() < NEVER:  # a pin that is far off can wait for an earlier due date
        yield np.lexsort((-total, np.minimum(leaving, plant.due - total)))
    yield np.lexsort((-total, plant.due, leaving))
    by_family = np.lexsort((total, plant.due, plant.family, leaving))
    batches_first = len(plant.setups) > 0 and len(total) > LONG_BOOK
    if batches_first:
        by_need = np.lexsort((plant.release, plant.due, leaving))
        windows = (batch * len(np.unique(plant.family)) for batch in FAMILY_BATCHES)
        yield from (_gathered(plant, by_need, each) for each in windows if each < len(total))
        yield by_family
    yield np.lexsort((-plant.weight / np.maximum(total, 1), leaving))
    yield np.lexsort((-total, -_slope(least), leaving))
    if not batches_first:
        yield by_family


def classic_styles(plant: Plant, gaps: Gaps) -> list[Style]:
    """By priority among the jobs that are there; as they arrive; and strictly in order."""
    setups_first = plant.levels[0] == SETUP_TIME
    return [
        Style(patience, SETUPS_FIRST if setups_first else aversion, aversion, by_deadline)
        for by_deadline in ([False, True] if gaps.deadline.min() <= MAX_TIME else [False])
        for aversion in CLASSIC_AVERSIONS
        for patience in (0, -NEVER, NEVER)
    ]


def varied_style(style: Style, operation: float, random: Random) -> Style:
    """One of its numbers is drawn afresh. `operation` is the mean time of one."""
    dice = random.integers(3)
    if dice == 0:
        patience = np.clip(operation * random.standard_cauchy(), -MAX_TIME, MAX_TIME)
        return style._replace(patience=int(patience))
    if dice == 1 and style.setup_aversion != SETUPS_FIRST:
        return style._replace(setup_aversion=log_uniform(random, *AVERSIONS))
    return style._replace(work_aversion=log_uniform(random, *AVERSIONS))


def traits_of(plant: Plant, least: Integers) -> Floats:
    """Reasons for a job to go late, each on the scale of a whole plan: [traits, jobs].

    They are its due date, its release, being long, being short, Palmer's slope, and Smith's ratio
    at the busiest stages.
    """
    per_machine = least / np.diff(plant.first_machine)[:, None]
    loads = per_machine.sum(axis=1)
    span = loads.max() + 1
    work = ((loads / span)[:, None] ** BOTTLENECK_POWER * per_machine).sum(axis=0)
    due = np.minimum(plant.due, plant.due.max(initial=0, where=np.isfinite(plant.due)) + span)
    total, worth = least.sum(axis=0), plant.weight / (work + 1 / span)
    ranks = np.array([total, -total, -_slope(per_machine), -worth]).argsort(kind="stable").argsort()
    return np.vstack([due / span, plant.release / span, ranks / len(total)])


def delays(plant: Plant, least: Integers, jobs: Integers, ends: Integers) -> Floats:
    """About how long each of those jobs holds up the ones after it, in a plan with those `ends`.

    It is the job's share of the plan's length, by its work at the busiest stage.
    """
    work = least[:, jobs] / np.diff(plant.first_machine)[:, None]
    busiest: Floats = work[work.sum(axis=1).argmax()]
    length = float(ends.max() - plant.release[jobs].min())
    return busiest * length / (busiest.sum() or 1)


class Rule(NamedTuple):
    """Jobs go by a weighted sum of their traits. Within each `window` of them, families gather."""

    weights: Floats
    window: int

    @classmethod
    def random(cls, traits: Floats, random: Random) -> Self:
        weights = np.array([log_uniform(random, *TRAIT_WEIGHTS) for _ in traits])
        weights[random.random(len(traits)) < UNUSED] = 0
        return cls(weights, int(log_uniform(random, 1, traits.shape[1] + 1)))

    def varied(self, traits: Floats, random: Random) -> Self:
        fresh, kept = self.random(traits, random), random.random(len(traits) + 1) < INHERITED
        window = self.window if kept[-1] else fresh.window
        return type(self)(np.where(kept[:-1], self.weights, fresh.weights), window)

    def order(self, plant: Plant, traits: Floats) -> Integers:
        order: Integers = (self.weights[:, None] * traits).sum(axis=0).argsort(kind="stable")
        return _gathered(plant, order, self.window) if len(plant.setups) else order


def _gathered(plant: Plant, order: Integers, window: int) -> Integers:
    """Within each `window` of the `order`, a family's jobs go together at their mean place."""
    place, family = np.arange(len(order)), plant.family[order]
    batch = place // window * (family.max() + 1) + family
    batch = np.unique(batch, return_inverse=True)[1]
    middle = np.bincount(batch, place) / np.bincount(batch)
    return order.take(np.lexsort((batch, middle[batch])))


def _slope(times: Floats | Integers) -> Floats:
    """It is high for a job whose times grow from stage to stage, which should go early."""
    stages = len(times)
    slope: Floats = ((np.arange(stages) - (stages - 1) / 2)[:, None] * times).sum(axis=0)
    return slope
