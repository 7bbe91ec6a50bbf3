"""The stage that is to be decided next, and the few actions there that are worth a close look.

A network's time goes by the actions that it scores, so a rough key leaves it only the best.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from hybrid_sched.env.observing.forecast import Forecast
from hybrid_sched.env.observing.outlook import FAR, Outlook
from hybrid_sched.env.offers import Offers
from hybrid_sched.env.routes import Routes
from hybrid_sched.env.rules import DUE_LOOKAHEAD
from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.env.timing import at_stage

LEAD = 1.0
"""A stage is decided once those before it are this many mean operation times ahead. It then knows
the jobs that are about to arrive, and they still see how its queues stand."""

WASTE, SETUP, NOT_BEST = 1.5, 1.0, 0.2
"""What the key charges, beside 1 for each unit of delay: for priced time above the job's least; for
setup time; and once for a machine that is not the job's best, so that many jobs get a place."""

LONG_LIST, REACH, MOST_CHARGE = 80, 12, 100.0
"""With more jobs to come than the shipped policy was trained on, the key favours this many of the
most urgent. Any other is charged for how much less urgent it is, up to this much."""


class Shortlist(NamedTuple):
    """Each row's candidates, the most promising first: [rows, candidates].

    Attributes:
        valid: False where the row has no more. The first of a row with none is not a legal action.
        key: What they were chosen by.
        priced: The time at the present prices.
        least_priced: The job's least such time.
        price: Each machine's, corrected for how its load has drifted: [rows, machines].
    """

    action: Tensor
    machine: Tensor
    job: Tensor
    valid: Tensor
    key: Tensor
    priced: Tensor
    least_priced: Tensor
    price: Tensor


def stage_in_turn(tables: ShopTables, routes: Routes, state: State) -> Tensor:
    """The last stage that has jobs waiting, and that all earlier ones lead: [rows]."""
    rows, stages, _ = state.free.shape
    never = state.ready.new_full((rows, stages + 1), tables.never)
    first_ready = never.scatter_reduce(1, state.stage, state.ready, "amin")[:, :stages]
    absent = ~tables.has_machine.index_select(0, state.shop)
    first_free = state.free.masked_fill(absent, tables.never).amin(dim=2)
    could_start = torch.maximum(first_free, first_ready).cummin(dim=1).values
    upstream = torch.cat([never[:, :1], could_start[:, :-1]], dim=1)
    reached = torch.maximum(state.start.amax(dim=2), first_ready)
    leads = upstream - reached >= LEAD * routes.unit[state.shop, None]
    in_turn = (first_ready < tables.never) & (leads | (upstream == tables.never))
    return (in_turn * torch.arange(stages, device=in_turn.device)).amax(dim=1)


def shortlist_of(
    tables: ShopTables,
    outlook: Outlook,
    state: State,
    offers: Offers,
    forecast: Forecast,
    count: int,
) -> Shortlist:
    clock, jobs = forecast.clock, state.stage.shape[1]
    price = _present_prices(outlook, state, offers.stage, forecast)
    work = at_stage(outlook.work, state.shop, offers.stage)
    priced = work * price[..., None]
    least_priced = priced.amin(dim=1)

    end = clock.moment(offers.end)
    key = torch.add(end - work, priced - least_priced[:, None], alpha=WASTE)
    if tables.setups is not None:
        weight = 4 * SETUP if outlook.objective == "setup_time" else SETUP
        key = key.add(clock.length(offers.setup), alpha=weight)
    key += _job_key(outlook, state, offers.stage, forecast)[:, None]
    key = key.clamp_(-(FAR**2), FAR**2).add_(offers.withdrawn, alpha=FAR**3)
    key.add_((key - key.amin(dim=1, keepdim=True)).sign_(), alpha=NOT_BEST)

    key, action = key.flatten(1).topk(min(count, key[0].numel()), largest=False)
    job, valid = action % jobs, offers.withdrawn.flatten(1).gather(1, action) == 0
    if missing := count - action.shape[1]:  # a small shop has fewer pairs than that
        key, action, job, valid = (pad(each, (0, missing)) for each in (key, action, job, valid))
    priced = priced.flatten(1).gather(1, action)
    return Shortlist(
        action, action // jobs, job, valid, key, priced, least_priced.gather(1, job), price
    )


def _present_prices(outlook: Outlook, state: State, stage: Tensor, forecast: Forecast) -> Tensor:
    """A step of the Hopfield network from its equilibrium: an overloaded machine gets dearer."""
    rows = torch.arange(len(stage), device=stage.device)
    price = at_stage(outlook.price, state.shop, stage)
    excess = at_stage(forecast.finish, rows, stage) - forecast.stage_finish[rows, stage, None]
    load = (at_stage(forecast.load, rows, stage) * price).sum(dim=1, keepdim=True)
    mean_load = load / price.sum(dim=1, keepdim=True).clamp(min=1 / FAR)
    return torch.where(price > 0, price * (excess / (mean_load + 2)).clamp(-0.5, 0.5).exp(), 1)


def _job_key(outlook: Outlook, state: State, stage: Tensor, forecast: Forecast) -> Tensor:
    """A mild preference among the jobs, by the classic rule for the objective: [rows, jobs]."""
    least, tail = (at_stage(table, state.shop, stage) for table in (outlook.least, outlook.tail))
    if outlook.objective in ("makespan", "setup_time"):
        return 0.1 * (least - tail)
    slack = forecast.due - least - tail
    if outlook.objective == "max_tardiness":
        return slack.asinh() + _beyond_reach(slack, state, stage, forecast)
    # Smith's ratio. The small terms keep it finite for a job with no time or no weight.
    ratio = (least + tail / 2 + 0.01) / (outlook.weight.index_select(0, state.shop) + 1e-4)
    key = 0.5 * ratio.log() + 0.5 * slack.clamp(0, FAR).log1p()
    if outlook.objective == "flow_time":
        return key
    given_up = (slack < 0) * (outlook.objective == "tardy_jobs")
    index = ratio.log() + slack.clamp(min=0) / DUE_LOOKAHEAD + FAR * given_up
    return key + 4 * given_up + _beyond_reach(index, state, stage, forecast)


def _beyond_reach(index: Tensor, state: State, stage: Tensor, forecast: Forecast) -> Tensor:
    """On a long list, a charge for all but the jobs with the least `index`: [rows, jobs].

    Due dates that are far off all look alike to a network, so it would drift from their order.
    """
    if index.shape[1] <= LONG_LIST:
        return torch.zeros_like(index)
    rows = torch.arange(len(stage), device=stage.device)
    is_long = at_stage(forecast.to_come, rows, stage).sum(dim=1, keepdim=True) > LONG_LIST
    is_there = (state.stage == stage[:, None]) & (forecast.clock.moment(state.ready) <= 0)
    nearest = index.masked_fill(~is_there, torch.inf).topk(REACH, largest=False).values
    return (index - nearest[:, -1:]).clamp(0, MOST_CHARGE) * is_long
