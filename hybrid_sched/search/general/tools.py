"""Which of the search's optional parts suit a shop. Only those are imported, and so compiled."""

from importlib import import_module
from typing import NamedTuple

from hybrid_sched.search.general.plant import useful_machines
from hybrid_sched.search.task import ALWAYS_PROVED
from hybrid_sched.shop.timing import NONE, ShopTicks, StageTicks

MAX_EXACT_OPERATIONS, MAX_EXACT_MACHINES = 20, 100_000
"""Branch and bound is not tried on larger shops."""

MAX_FAST_OPERATIONS, MAX_FAST_PAIRS = 20_000, 200_000
"""The fast paths for the makespan are for shops up to this size, whose tables fit the cache."""

MAX_PRICED_PAIRS = 5_000_000
"""A stage with more pairs of a job and a machine is not priced."""


class Tools(NamedTuple):
    exact: bool
    orders: bool
    prices: bool = False
    queues: bool = False
    paths: bool = False
    due_bounds: bool = False

    def compile(self) -> None:
        modules = "exact", "orders.leader", "prices", "queues", "paths", "bounds.due_dates"
        for needed, module in zip(self, modules, strict=True):
            if needed:
                import_module(f"hybrid_sched.search.general.{module}")


def tools_for(shop: ShopTicks, objective: str | None) -> Tools:
    """For that first objective; None if another engine has dealt with it."""
    operations, machines = shop.operations, sum(map(useful_machines, shop.stages))
    most = ALWAYS_PROVED if objective is None else MAX_EXACT_OPERATIONS
    exact = operations <= most and machines <= MAX_EXACT_MACHINES
    if objective is None or operations <= ALWAYS_PROVED:
        return Tools(exact, orders=objective is not None)
    small = operations <= MAX_FAST_OPERATIONS and len(shop) * machines <= MAX_FAST_PAIRS
    fast = objective == "makespan" and small
    return Tools(
        exact,
        orders=True,
        prices=any(map(has_prices, shop.stages)),
        queues=fast and _is_classic(shop),
        paths=fast and all(map(_has_fixed_lengths, shop.stages)),
        due_bounds=objective not in ("makespan", "setup_time"),
    )


def has_prices(stage: StageTicks) -> bool:
    return stage.time.shape[1] > 1 and stage.time.size <= MAX_PRICED_PAIRS


def _has_fixed_lengths(stage: StageTicks) -> bool:
    """Whether a chain of operations takes as long, whenever it begins."""
    no_pinned_start = stage.pinned_start is None or (stage.pinned_start == NONE).all()
    return bool(stage.down is None and no_pinned_start)


def _is_classic(shop: ShopTicks) -> bool:
    """Several stages of identical machines, at each of which every job takes time, and no more."""
    for stage in shop.stages:
        features = stage.wait, stage.setup, stage.busy_until, stage.down, stage.pinned_machine
        if any(each is not None for each in features):
            return False
        if stage.time.min() <= 0 or (stage.time != stage.time[:, :1]).any():
            return False
    # `queues` packs a time and a job into one number.
    packs = sum(int(stage.time[:, 0].sum()) for stage in shop.stages) * len(shop) < 2**61
    return len(shop.stages) > 1 and len(shop) > 1 and shop.release is None and packs
