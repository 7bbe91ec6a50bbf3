"""Running the heuristics by name: tardy counts for many shops, or their schedules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor

from hybrid_sched.arrays import Integers
from hybrid_sched.compute import Device, map_on_cores, resolve_device
from hybrid_sched.errors import InputError, unknown
from hybrid_sched.flowshop.batch import CHUNK_CELLS, ShopBatch, chunks
from hybrid_sched.flowshop.dispatch import assign
from hybrid_sched.flowshop.lists import FILTERS, ORDERS, edd, job_lists, moore
from hybrid_sched.flowshop.names import HEURISTICS, spelled_out
from hybrid_sched.flowshop.problem import FlowShopProblem, as_shops
from hybrid_sched.flowshop.rules import RULES
from hybrid_sched.flowshop.simulator import JobLists, simulate

MAX_JOBS = 5_000
"""Limit on the jobs of one shop: the makespan rule's work grows with their cube."""

Outcome = TypeVar("Outcome")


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
    """Jobs that each heuristic does not place on time: int64 [shops, heuristics], on `device`."""
    problems, chosen, target = _checked(shops), parse(heuristics), resolve_device(device)
    by_rule = sorted(set(chosen), key=lambda heuristic: heuristic[::-1])
    rows = [by_rule.index(heuristic) for heuristic in chosen]

    def count(batch: ShopBatch) -> Tensor:
        return (batch.real.sum(0) - _run(batch, by_rule)[1])[rows].T

    tardy = torch.zeros(len(problems), len(chosen), dtype=torch.int64, device=target)
    if chosen:
        for members, counts in _in_chunks(count, problems, target):
            tardy[members] = counts
    return tardy


def least_tardy(shops: Iterable[FlowShopProblem], device: Device = "cpu") -> list[int]:
    """A lower bound on each shop's tardy jobs: the optimum if stage 2 never kept a job waiting."""

    def count(batch: ShopBatch) -> Tensor:
        return (batch.real & ~moore(batch)).sum(0).cpu()

    problems = _checked(shops)
    bounds = torch.zeros(len(problems), dtype=torch.int64)
    for members, counts in _in_chunks(count, problems, resolve_device(device)):
        bounds[members] = counts
    return bounds.tolist()


@dataclass(frozen=True)
class Schedule:
    """A shop's full schedule. Jobs are indexed in input order; times are in the shop's ticks."""

    sequence: Integers  # [jobs]: the jobs in first-stage order
    machine: Integers  # [jobs]: each job's second-stage machine
    start: Integers  # [2, jobs]: each job's start at each stage


def schedule(
    shops: Iterable[FlowShopProblem], heuristic: str, device: Device = "cpu"
) -> list[Schedule]:
    """Each shop's schedule under one heuristic; filtered and dropped jobs go last, by due date."""
    problems, chosen, target = _checked(shops), parse([heuristic]), resolve_device(device)

    def lay_out(batch: ShopBatch) -> Integers:
        placed = _run(batch, chosen)[0].jobs[2].bool()
        order, by_due = batch.ranked(ORDERS[chosen[0].order]), batch.ranked(edd)
        left_over = ~torch.empty_like(placed).scatter_(0, order, placed).gather(0, by_due)
        wanted = torch.cat([placed, left_over])
        sequence = torch.cat([order, by_due]).T[wanted.T].view(-1, len(order)).T
        stage1, stage2 = batch.stage1.gather(0, sequence), batch.stage2.gather(0, sequence)
        arrival = stage1.cumsum(0)
        machine, free_since = assign(arrival, stage2, batch.machines, batch.horizon())
        listed = torch.stack([machine, arrival - stage1, torch.maximum(arrival, free_since)])
        by_job = torch.empty_like(listed).scatter_(1, sequence.expand(3, -1, -1), listed)
        return torch.cat([sequence[None], by_job]).permute(2, 0, 1).contiguous().cpu().numpy()

    schedules = {}
    for members, tables in _in_chunks(lay_out, problems, target):
        for index, table in zip(members.tolist(), tables, strict=True):
            rows = table[:, : len(problems[index])]
            schedules[index] = Schedule(rows[0], rows[1], rows[2:])
    return [schedules[index] for index in range(len(problems))]


def _run(batch: ShopBatch, heuristics: Sequence[Heuristic]) -> tuple[JobLists, Tensor]:
    """The final lists, and the jobs on time [heuristics, shops]. Give a rule's users together."""
    shops = len(batch.machines)
    lists = job_lists(batch, [(heuristic.filter, heuristic.order) for heuristic in heuristics])
    users = groupby(heuristic.rule for heuristic in heuristics)
    rules = [(RULES[rule], len(list(group)) * shops) for rule, group in users]
    return lists, simulate(lists, rules).view(-1, shops)


def _in_chunks(
    work: Callable[[ShopBatch], Outcome], shops: Sequence[FlowShopProblem], device: torch.device
) -> Iterator[tuple[Integers, Outcome]]:
    """Each chunk's indices into `shops`, with what `work` makes of it."""

    @torch.inference_mode()
    def process(members: Integers) -> Outcome:
        return work(ShopBatch.of([shops[index] for index in members.tolist()], device))

    groups = chunks(shops, CHUNK_CELLS[device.type])
    return zip(groups, map_on_cores(process, groups, device), strict=True)


def _checked(shops: Iterable[FlowShopProblem]) -> list[FlowShopProblem]:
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
