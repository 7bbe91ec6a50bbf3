"""A general shop as a few numbers, from which a selector can learn which dispatch rule to run.

They are ratios, so none depends on the unit of time. No rule is run to find them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.env.costs import in_environments, objectives_of
from hybrid_sched.env.environment import ShopEnv
from hybrid_sched.env.observing.outlook import mean_setups
from hybrid_sched.shop.objectives import OBJECTIVES
from hybrid_sched.shop.result import Problem

TINY = 1e-9
"""It keeps a ratio finite where a shop has nothing to divide by."""


class _Work(NamedTuple):
    log_jobs: Tensor
    stages: Tensor
    machines: Tensor  # at a stage, on average
    bottleneck_machines: Tensor
    bottleneck_place: Tensor  # from 0 at the first stage to 1 at the last
    bottleneck_lead: Tensor  # its load over the mean stage's
    first_load: Tensor  # over the bottleneck's
    last_load: Tensor
    route_share: Tensor  # a mean job's route, over the estimated makespan
    longest_route_share: Tensor
    job_spread: Tensor  # the coefficient of variation of the jobs' work
    operation_spread: Tensor  # and of the bottleneck's operations
    machine_spread: Tensor  # an operation's mean time over its least
    bottleneck_machine_spread: Tensor
    tail_spread: Tensor  # the deviation of the work after the bottleneck, over the makespan
    head_spread: Tensor  # and of that before it
    barred_share: Tensor  # of the pairs of a job and a machine
    skipped_share: Tensor  # of the operations


class _Hindrances(NamedTuple):
    setup_share: Tensor  # mean setups over all work
    bottleneck_setup_share: Tensor
    setup_stretch: Tensor  # the heaviest load with those setups, over the heaviest without
    family_share: Tensor  # families over jobs
    wait_share: Tensor  # waits over all work
    busy_share: Tensor  # the machines' mean `busy_until`, over the estimated makespan
    down_share: Tensor  # of the time up to it
    mean_release: Tensor  # over it
    last_release: Tensor


class _Promises(NamedTuple):
    weight_spread: Tensor
    dated_share: Tensor
    mean_due: Tensor  # over the estimated makespan
    due_spread: Tensor
    hopeless_share: Tensor  # of jobs that are late even alone
    late_share: Tensor  # if the bottleneck took the jobs by due date
    mean_late_by: Tensor  # then, over the estimated makespan
    worst_late_by: Tensor
    smith_late_share: Tensor  # if it took them by Smith's ratio of work to weight
    smith_over_due: Tensor  # the weighted tardiness then, as a share of both orders' together
    due_by_work: Tensor  # the correlation of the due dates with the jobs' work
    due_by_release: Tensor


SHOP_FEATURES = (*_Work._fields, *_Hindrances._fields, *_Promises._fields, *OBJECTIVES)
"""The names of the columns of `features` for general shops. The objective in force is 1."""


def shop_features(shops: Sequence[Problem], objective: str | None) -> Tensor:
    """float32 [shops, features]."""
    table = torch.empty(len(shops), len(SHOP_FEATURES))

    def describe(env: ShopEnv, members: list[int]) -> None:
        view = _View(env)
        columns = [*_work(view), *_hindrances(view), *_promises(view)]
        columns += [torch.full_like(view.jobs, name == env.objective) for name in OBJECTIVES]
        table[members] = torch.stack([column.float() for column in columns], dim=1)

    in_environments(describe, shops, objectives_of(shops, objective), 1, torch.device("cpu"))
    return table


class _View:
    """What several features are made of, in ticks from the first release."""

    def __init__(self, env: ShopEnv) -> None:
        self.tables, self.routes = tables, routes = env.tables, env.routes
        self.real = routes.visits.any(dim=1)
        self.jobs, self.machines = self.real.sum(dim=1).float(), tables.has_machine.sum(dim=2)
        self.setups = mean_setups(env.shops, routes)[0]
        self.load = routes.least.sum(dim=2) / self.machines.clamp(min=1)
        self.bottleneck = torch.arange(len(self.load)), self.load.argmax(dim=1)
        self.route = routes.least[:, 0] + routes.tail[:, 0]
        self.zero = tables.release.masked_fill(~self.real, tables.never).amin(dim=1, keepdim=True)
        self.release = (tables.release - self.zero) * self.real
        self.makespan = self.load.amax(dim=1) + self.mean(self.route) + TINY

    def mean(self, values: Tensor, among: Tensor | None = None) -> Tensor:
        """Over the jobs."""
        among = self.real if among is None else among
        return torch.where(among, values, 0).sum(dim=1) / among.sum(dim=1).clamp(min=1)

    def deviation(self, values: Tensor, among: Tensor | None = None) -> Tensor:
        return self.mean((values - self.mean(values, among)[:, None]).square(), among).sqrt()

    def correlation(self, one: Tensor, other: Tensor, among: Tensor) -> Tensor:
        one, other = (each - self.mean(each, among)[:, None] for each in (one, other))
        spreads = self.deviation(one, among) * self.deviation(other, among)
        return self.mean(one * other, among) / (spreads + TINY)

    def spread(self, values: Tensor) -> Tensor:
        return self.deviation(values) / (self.mean(values) + TINY)


def _work(view: _View) -> _Work:
    tables, routes, heaviest = view.tables, view.routes, view.load.amax(dim=1) + TINY
    stages, allowed = torch.count_nonzero(view.machines, dim=1), tables.work < tables.never
    mean_time = (tables.work * allowed).float().sum(dim=2) / allowed.sum(dim=2).clamp(min=1)
    visits, tail = routes.visits.sum(dim=2), routes.tail[view.bottleneck]
    return _Work(
        log_jobs=view.jobs.log(),
        stages=stages,
        machines=view.machines.sum(dim=1) / stages,
        bottleneck_machines=view.machines[view.bottleneck],
        bottleneck_place=view.bottleneck[1] / (stages - 1).clamp(min=1),
        bottleneck_lead=heaviest / (view.load.sum(dim=1) / stages + TINY),
        first_load=view.load[:, 0] / heaviest,
        last_load=view.load[view.bottleneck[0], stages - 1] / heaviest,
        route_share=view.mean(view.route) / view.makespan,
        longest_route_share=view.route.amax(dim=1) / view.makespan,
        job_spread=view.spread(routes.least.sum(dim=1)),
        operation_spread=view.spread(routes.least[view.bottleneck]),
        machine_spread=mean_time.sum(dim=(1, 2)) / (routes.least.sum(dim=(1, 2)) + TINY),
        bottleneck_machine_spread=(mean_time.sum(dim=2) / (routes.least.sum(dim=2) + TINY))[
            view.bottleneck
        ],
        tail_spread=view.deviation(tail) / view.makespan,
        head_spread=view.deviation(view.route - tail - routes.least[view.bottleneck])
        / view.makespan,
        barred_share=1 - allowed.sum(dim=(1, 2, 3)) / (visits * view.machines).sum(dim=1),
        skipped_share=1 - visits.sum(dim=1) / (stages * view.jobs),
    )


def _hindrances(view: _View) -> _Hindrances:
    tables, work = view.tables, view.routes.least.sum(dim=2) + TINY
    machines, setups = view.machines.sum(dim=1), view.setups.sum(dim=2)
    families = torch.where(view.real, tables.family, tables.family[:, :1]).sort().values
    busy = (tables.busy_until - view.zero[..., None]).clamp(min=0) * tables.has_machine
    return _Hindrances(
        setup_share=setups.sum(dim=1) / work.sum(dim=1),
        bottleneck_setup_share=(setups / work)[view.bottleneck],
        setup_stretch=((work + setups) / view.machines.clamp(min=1)).amax(dim=1)
        / (view.load.amax(dim=1) + TINY),
        family_share=(1 + torch.count_nonzero(families.diff(dim=1), dim=1)) / view.jobs,
        wait_share=(tables.wait * view.routes.visits).sum(dim=(1, 2)) / work.sum(dim=1),
        busy_share=busy.sum(dim=(1, 2)) / machines / view.makespan,
        down_share=1 - (_up_shares(view) * tables.has_machine).sum(dim=(1, 2)) / machines,
        mean_release=view.mean(view.release) / view.makespan,
        last_release=view.release.amax(dim=1) / view.makespan,
    )


def _up_shares(view: _View) -> Tensor:
    """Of each machine's time, until it could have worked for the estimated makespan."""
    tables = view.tables
    if tables.downtimes is None:
        return torch.ones_like(tables.has_machine, dtype=torch.float32)
    calendars = tables.downtimes.calendars.rows(tables.downtimes.calendar_of)
    shape = *tables.has_machine.shape, 1
    since = view.zero[..., None, None].expand(shape)
    work = view.makespan.ceil().to(since)[:, None, None, None].expand(shape)
    return (work / (calendars.after(since, work) - since))[..., 0]


def _promises(view: _View) -> _Promises:
    tables, makespan = view.tables, view.makespan[:, None]
    due, dated = tables.due - view.zero, tables.due.isfinite()
    # The bottleneck's pace allows for its downtime, and for a setup before every other job.
    up = (_up_shares(view) * tables.has_machine)[view.bottleneck].sum(dim=1, keepdim=True)
    passage = (view.routes.least + view.setups / 2)[view.bottleneck] / up.clamp(min=TINY)

    def lateness(key: Tensor) -> Tensor:
        order = key.argsort(dim=1, stable=True)
        ahead = torch.empty_like(passage).scatter(1, order, passage.gather(1, order).cumsum(dim=1))
        return ((torch.maximum(ahead, view.release) + view.route - due) / makespan).clamp(-3, 3)

    late_by, by_smith = lateness(due), lateness(passage / (tables.weight + TINY))
    due_cost, smith_cost = (
        view.mean(tables.weight * each.clamp(min=0)) for each in (late_by, by_smith)
    )
    due_share = (due / makespan).clamp(-10, 10)
    return _Promises(
        weight_spread=view.spread(tables.weight),
        dated_share=view.mean(dated),
        mean_due=view.mean(due_share, dated),
        due_spread=view.deviation(due_share, dated),
        hopeless_share=view.mean(view.release + view.route > due),
        late_share=view.mean(late_by > 0),
        mean_late_by=view.mean(late_by.clamp(min=0)),
        worst_late_by=late_by.amax(dim=1),
        smith_late_share=view.mean(by_smith > 0),
        smith_over_due=(smith_cost + TINY) / (smith_cost + due_cost + 2 * TINY),
        due_by_work=view.correlation(due_share, view.route / makespan, dated),
        due_by_release=view.correlation(due_share, view.release / makespan, dated),
    )
