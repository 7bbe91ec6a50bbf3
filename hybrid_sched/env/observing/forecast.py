"""How the rest of a schedule would go, if the jobs kept to their shares of the machines."""

from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from hybrid_sched.env.observing.outlook import FAR, Outlook
from hybrid_sched.env.offers import Offers
from hybrid_sched.env.routes import Routes
from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables


class Clock(NamedTuple):
    """Turns each row's ticks into mean operation times."""

    now: Tensor  # [rows]: the soonest start on offer
    rate: Tensor  # [rows]: mean operation times in a tick

    def length(self, ticks: Tensor) -> Tensor:
        return ticks.float() * self.rate.view(-1, *[1] * (ticks.ndim - 1))

    def moment(self, ticks: Tensor) -> Tensor:
        """Counted from now. That is subtracted first, so a timestamp costs no precision."""
        return self.length(ticks - self.now.view(-1, *[1] * (ticks.ndim - 1)))


class Forecast(NamedTuple):
    """In mean operation times, and from now.

    Attributes:
        to_come: 1 for each operation that is not placed yet: [rows, stages, jobs].
        load: Each machine's share of that work: [rows, stages, machines].
        firm_load: The part of it that has no good second choice.
        operations: Each machine's share of those operations.
        mean_tail: The mean of their tails.
        queued: The part of the load that is at the stage, or between the present one and it.
        free: When the machine falls free.
        finish: When it would be through with its load.
        stage_finish: When all its machines would, if they evened that out: [rows, stages].
        least_tail: The shortest tail of the operations to come: [rows, stages].
        makespan: The latest of the stages' finishes, with those tails: [rows].
        due: Each job's due date: [rows, jobs].
    """

    clock: Clock
    to_come: Tensor
    load: Tensor
    firm_load: Tensor
    operations: Tensor
    mean_tail: Tensor
    queued: Tensor
    free: Tensor
    finish: Tensor
    stage_finish: Tensor
    least_tail: Tensor
    makespan: Tensor
    due: Tensor


def forecast_of(
    tables: ShopTables, routes: Routes, outlook: Outlook, state: State, offers: Offers
) -> Forecast:
    starts = offers.start.add(offers.withdrawn, alpha=tables.never)
    now = starts.amin(dim=(1, 2)).clamp(max=tables.never)
    clock = Clock(now, 1 / routes.unit[state.shop])

    stages = torch.arange(state.free.shape[1], device=now.device, dtype=torch.float32)[:, None]
    at = state.stage.float()[:, None]
    to_come = (stages + 1 - at).clamp(0, 1) * routes.visits.index_select(0, state.shop)
    first_near = torch.minimum(stages, offers.stage[:, None, None] + 1)
    near = to_come * (at + 1 - first_near).clamp(0, 1)
    planned, planned_near = _sums(outlook.planned, state.shop, to_come, near)
    load, firm_load, count, tails = planned.chunk(4, dim=2)

    tail, barred = outlook.tail.index_select(0, state.shop), (1 - to_come) * FAR
    has_work = to_come.amax(dim=2)
    free, price = clock.moment(state.free), outlook.price.index_select(0, state.shop)
    # From a job's next operation to a later one, the work that remains falls by what lies between.
    remaining = tail + outlook.least.index_select(0, state.shop)
    own = state.stage.clamp(max=len(stages) - 1)
    first_free = free.masked_fill(price == 0, FAR).amin(dim=2).gather(1, own)
    begins = torch.maximum(clock.moment(state.ready), first_free)
    arrival = (begins + remaining.gather(1, own[:, None])[:, 0])[:, None] - remaining
    opens = (arrival + barred).amin(dim=2) * has_work
    finish = _after_load(tables, state, clock, torch.maximum(free, opens[..., None]), load)

    stage_finish = (finish * price).sum(dim=2) / price.sum(dim=2).clamp(min=1 / FAR)
    least_tail = (tail + barred).amin(dim=2) * has_work
    return Forecast(
        clock=clock,
        to_come=to_come,
        load=load,
        firm_load=firm_load,
        operations=count,
        mean_tail=tails / count.clamp(min=0.01),
        queued=planned_near.chunk(4, dim=2)[0],
        free=free,
        finish=finish,
        stage_finish=stage_finish,
        least_tail=least_tail,
        makespan=(stage_finish + least_tail).amax(dim=1),
        due=clock.moment(outlook.due.index_select(0, state.shop)).clamp(-FAR, FAR),
    )


def _sums(table: Tensor, shop: Tensor, *weights: Tensor) -> list[Tensor]:
    """For each of the `weights` [rows, stages, jobs], its sum of `table[shop]` over the jobs.

    An embedding bag does that without a copy of the table for every row.
    """
    _, stages, jobs, columns = table.shape
    own = torch.arange(stages * jobs, dtype=torch.int32, device=shop.device)
    places = (shop.int()[:, None] * (stages * jobs) + own).view(-1, jobs)
    add_up = partial(embedding_bag, places, table.view(-1, columns), mode="sum")
    return [add_up(per_sample_weights=w.view(-1, jobs)).view(-1, stages, columns) for w in weights]


def _after_load(
    tables: ShopTables, state: State, clock: Clock, since: Tensor, load: Tensor
) -> Tensor:
    """When each machine has worked off its load, around any downtime."""
    if tables.downtimes is None:
        return since + load
    calendars = tables.downtimes.calendars.rows(tables.downtimes.calendar_of[state.shop])
    rate, now = clock.rate[:, None, None], clock.now[:, None, None]
    begins, work = (
        (each / rate).clamp(-tables.never, tables.never).to(now) for each in (since, load)
    )
    begins = (begins + now).clamp(0, tables.never)
    ends = calendars.after(begins[..., None], work[..., None])[..., 0]
    # A machine that goes down for good will hand its load on, so its delay is not endless.
    delay = torch.where(ends < tables.never, clock.length(ends - begins - work), load)
    return since + load + delay
