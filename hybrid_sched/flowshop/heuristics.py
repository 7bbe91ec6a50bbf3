"""Running the heuristics by name: tardy counts for many shops, or their schedules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.arrays import Integers
from hybrid_sched.compute import Device, resolve_device
from hybrid_sched.errors import InputError, unknown
from hybrid_sched.flowshop.lists import FILTERS, ORDERS, as_lanes, job_lists, ordered
from hybrid_sched.flowshop.names import HEURISTICS, spelled_out
from hybrid_sched.flowshop.problem import FlowShopProblem, as_shops
from hybrid_sched.flowshop.rules import RULES
from hybrid_sched.flowshop.schedules import Placed, lay_out
from hybrid_sched.flowshop.simulator.algorithm import simulate
from hybrid_sched.flowshop.simulator.batch import ShopBatch, in_chunks
from hybrid_sched.flowshop.simulator.conflict import Rule

MAX_JOBS = 5_000
"""Limit on the jobs of one shop: the makespan rule's work grows with their cube."""

_RULE_BY_RULE = 200_000
"""From this many jobs in a chunk, a CPU loses more to a longer list of lanes, which falls out of
its cache, than it gains by sharing the steps among the rules."""


class Heuristic(NamedTuple):
    """Keys into `FILTERS`, `ORDERS` and `RULES`."""

    filter: str
    order: str
    rule: str

    def __str__(self) -> str:
        return "-".join(self)


def parse(names: Iterable[str]) -> list[Heuristic]:
    """The heuristics with these names or symbols."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"heuristics must be a list of names, not {names!r}.")
    known = [Heuristic(kept, order, rule) for kept in FILTERS for order in ORDERS for rule in RULES]
    by_name = {str(heuristic): heuristic for heuristic in known}
    try:
        return [by_name[spelled_out(str(name))] for name in names]
    except KeyError as error:
        raise unknown("heuristic", error.args[0], by_name) from None


def label(
    shops: Iterable[FlowShopProblem],
    heuristics: Iterable[str] = HEURISTICS,
    device: Device = "cpu",
) -> Tensor:
    """Count the jobs that each heuristic does not place on time, as the paper does.

    Args:
        shops: Any number of flow shops, of any sizes.
        heuristics: Their names or symbols; by default all 20.
        device: Where they run, and where the counts are left.

    Returns:
        An int64 tensor [shops, heuristics].

    Raises:
        InputError: If a name is unknown, or a shop has unequal weights or over 5,000 jobs.
    """
    problems, chosen, target = checked_shops(shops), parse(heuristics), resolve_device(device)
    by_rule = sorted(set(chosen), key=lambda heuristic: heuristic[::-1])
    rows = [by_rule.index(heuristic) for heuristic in chosen]

    def on_time_under(batch: ShopBatch, together: Sequence[Heuristic]) -> Tensor:
        lists = job_lists(batch, [heuristic[:2] for heuristic in together])
        return simulate(lists, _rules(together, [len(batch.machines)] * len(together)))

    def count(batch: ShopBatch) -> Tensor:
        rounds = [by_rule]
        if batch.real.is_cpu and batch.real.numel() >= _RULE_BY_RULE:
            rounds = [list(own) for _, own in groupby(by_rule, key=lambda each: each.rule)]
        on_time = torch.cat([on_time_under(batch, heuristics) for heuristics in rounds])
        return (batch.real.sum(0) - on_time.view(len(by_rule), -1))[rows].T

    tardy = torch.zeros(len(problems), len(chosen), dtype=torch.int64, device=target)
    if chosen:
        for members, counts in in_chunks(count, problems, target):
            tardy[members] = counts
    return tardy


def label_picks(
    shops: Iterable[FlowShopProblem], picks: Sequence[str], device: Device = "cpu"
) -> Tensor:
    """Like `label`, with one heuristic for each shop, all run together.

    Args:
        shops: The flow shops.
        picks: A heuristic's name for each, as a selector gives them.
        device: Where they run, and where the counts are left.

    Returns:
        An int64 tensor [shops].

    Raises:
        InputError: If a name is unknown, or a shop has unequal weights or over 5,000 jobs.
    """
    problems, target = checked_shops(shops), resolve_device(device)
    by_rule, run = runner(picks, len(problems))
    tardy = count_tardy([problems[index] for index in by_rule], run, target)
    return tardy[np.argsort(by_rule)]


def count_tardy(
    shops: Sequence[FlowShopProblem],
    run: Callable[[ShopBatch], Placed],
    device: torch.device,
    copies: int = 1,
) -> Tensor:
    """The jobs that `run` does not place on time: int64 [shops]."""

    def count(batch: ShopBatch) -> Tensor:
        return batch.real.sum(0) - run(batch).on_time

    tardy = torch.zeros(len(shops), dtype=torch.int64, device=device)
    for members, counts in in_chunks(count, shops, device, copies):
        tardy[members] = counts
    return tardy


def runner(picks: Sequence[str], shops: int) -> tuple[Integers, Callable[[ShopBatch], Placed]]:
    """An order for the shops that keeps each rule's users together, and what runs their chunks."""
    if len(picks) != shops:
        raise InputError(f"There are {len(picks):,} picks for {shops:,} shops.")
    named = {name: parse([name])[0] for name in set(picks)}
    chosen = sorted(set(named.values()), key=lambda heuristic: heuristic[::-1])
    number = {name: chosen.index(heuristic) for name, heuristic in named.items()}
    pick = np.array([number[name] for name in picks], np.int64)
    by_rule = np.argsort(pick, kind="stable")

    def run(batch: ShopBatch) -> Placed:
        counts = np.bincount(pick[by_rule[batch.members]], minlength=len(chosen)).tolist()
        spans = zip(chosen, counts, accumulate(counts), strict=True)
        used = {each: slice(stop - count, stop) for each, count, stop in spans if count}
        order = torch.cat([batch.ranked(ORDERS[h.order])[:, at] for h, at in used.items()], dim=1)
        kept = torch.cat([FILTERS[h.filter](batch)[:, at] for h, at in used.items()], dim=1)
        lists = as_lanes(batch, ordered(batch, order, kept))
        on_time = simulate(lists, _rules(chosen, counts))
        return Placed(order, lists.jobs[2].bool(), on_time)

    return by_rule, run


@dataclass(frozen=True)
class Schedule:
    """A shop's full schedule. Jobs are indexed in input order; times are in the shop's ticks."""

    sequence: Integers  # [jobs]: the jobs in first-stage order
    machine: Integers  # [jobs]: each job's second-stage machine
    start: Integers  # [2, jobs]: each job's start at each stage


def schedule(
    shops: Iterable[FlowShopProblem], heuristic: str, device: Device = "cpu"
) -> list[Schedule]:
    """Run one heuristic, and lay out its schedules. Filtered and dropped jobs go last, by due date.

    Args:
        shops: The flow shops.
        heuristic: Its name or symbol.
        device: Where it runs.

    Returns:
        A `Schedule` for each shop, in its ticks.

    Raises:
        InputError: If a name is unknown, or a shop has unequal weights or over 5,000 jobs.

    Example:
        >>> import hybrid_sched as hs
        >>> from hybrid_sched.flowshop.heuristics import schedule
        >>> shop = hs.FlowShopProblem([4, 2, 6], [9, 5, 3], due=[15, 8, 12], machines=2)
        >>> schedule([shop], "all-edd-skip")[0].sequence
        array([1, 2, 0])
    """
    problems = checked_shops(shops)
    _, run = runner([heuristic] * len(problems), len(problems))

    def tables(batch: ShopBatch) -> Integers:
        sequence, by_job = lay_out(batch, run(batch), empty_ones_wait=True)
        return torch.cat([sequence[None], by_job]).permute(2, 0, 1).contiguous().cpu().numpy()

    schedules = {}
    for members, found in in_chunks(tables, problems, resolve_device(device)):
        for index, table in zip(members.tolist(), found, strict=True):
            rows = table[:, : len(problems[index])]
            schedules[index] = Schedule(rows[0], rows[1], rows[2:])
    return [schedules[index] for index in range(len(problems))]


def _rules(heuristics: Sequence[Heuristic], lanes: Sequence[int]) -> list[tuple[Rule | None, int]]:
    """Each run of one rule, with its number of lanes."""
    runs = groupby(zip(heuristics, lanes, strict=True), key=lambda pair: pair[0].rule)
    return [(RULES[rule], sum(count for _, count in users)) for rule, users in runs]


def checked_shops(shops: Iterable[FlowShopProblem]) -> list[FlowShopProblem]:
    """The shops as a list, if the simulator can take them."""
    problems = as_shops(shops)
    for index, shop in enumerate(problems):
        if len(shop.jobs) > MAX_JOBS:
            raise InputError(
                f"Shop {index} has {len(shop):,} jobs; the heuristics take at most {MAX_JOBS:,}."
            )
        if shop.weighted:
            raise InputError(
                f"Shop {index} has unequal weights, but the heuristics count tardy jobs. "
                "Weights are for the methods auto and search."
            )
    return problems
