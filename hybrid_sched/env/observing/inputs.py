"""The numbers that describe a candidate action, and the shop around it.

Times are in the shop's mean operation times and moments are counted from now, so nothing depends
on the unit of time. The shipped weights depend on these inputs and on their order.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.env.observing.forecast import Forecast
from hybrid_sched.env.observing.outlook import BY_DUE_DATES, FAR, Outlook
from hybrid_sched.env.observing.shortlist import Shortlist
from hybrid_sched.env.offers import Offers
from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.env.timing import at_stage
from hybrid_sched.shop.objectives import OBJECTIVES


class Placement(NamedTuple):
    """What the action would do here and now."""

    key: Tensor  # the shortlist's key, above the first candidate's
    delay: Tensor  # its start
    work: Tensor
    paused: Tensor  # the downtime within it
    idle: Tensor  # that it leaves on the machine
    waited: Tensor  # by the job
    end_over_best: Tensor  # the job's end, after its soonest on any machine
    work_over_least: Tensor  # its time, above the job's least
    waste: Tensor  # the same, at the present prices
    share: Tensor  # the job's share of this machine
    tail: Tensor  # the job's least time after it
    overrun: Tensor  # the job's soonest end, after the forecast makespan


class Loading(NamedTuple):
    """What it would do to the balance of the stage."""

    price: Tensor  # the log of the machine's present price
    excess: Tensor  # the machine's finish, after the stage's
    excess_after: Tensor  # the same, once it has the whole job
    firm_excess: Tensor  # the same, counting only the jobs that have no second choice
    others_excess: Tensor  # that of the other machines on which the job has a share
    load_left: Tensor  # the machine's
    queued: Tensor  # the part of that which is waiting
    tail_over_mean: Tensor  # the job's tail, above that of the machine's other jobs


class Onward(NamedTuple):
    """What the job would meet at a later stage. All are 0 if it does not go there."""

    least: Tensor  # its least time there
    queueing: Tensor  # its least wait, or loss to a slower machine
    backlog: Tensor  # how long after its arrival its own machines run out of work
    overrun: Tensor  # their finish and the shortest tail, after the forecast makespan
    firmness: Tensor  # its largest share


class Urgency(NamedTuple):
    """How the job stands to its due date. These are 0 unless the objective asks for them."""

    log_weight: Tensor
    log_ratio: Tensor  # of its remaining time to its weight
    undated: Tensor  # 1 if it is never late
    late: Tensor  # 1 if it can no longer be on time
    slack: Tensor  # if it waits nowhere else
    slack_queued: Tensor  # if it waits as foreseen
    slack_share: Tensor  # the slack, as a share of the time that the schedule still needs
    slack_in_order: Tensor  # its slack if the jobs went on by due date
    due_rank: Tensor  # its place in that order, from 0 to 1


class Changeover(NamedTuple):
    """What it would do to the setups. These are 0 in a shop without any."""

    setup: Tensor
    setup_over_least: Tensor  # above the job's least on any machine
    setup_into: Tensor  # the mean before such a job
    setup_from: Tensor  # and after it
    same_family: Tensor  # 1 if the machine's last job was of its family
    kin_left: Tensor  # the log of the number of its family that are still to pass this stage


class Situation(NamedTuple):
    """The shop as a whole, which is the same for all of a row's candidates."""

    one: Tensor
    first_stage: Tensor
    stages_after: Tensor  # that have work
    few_machines: Tensor  # 1 over their number at this stage
    progress: Tensor  # the share of the stage's operations that are placed
    opening: Tensor  # 1 for its first operation, fading over the machines' first few
    closing: Tensor  # 1 for its last, and fading likewise
    waiting: Tensor  # the log of the jobs at the stage, for each machine
    mean_work: Tensor  # of the operations that it has left
    time_left: Tensor  # the log of the forecast makespan
    stage_overrun: Tensor  # its finish and shortest tail, after that makespan
    earlier_overrun: Tensor  # the greatest among the stages before it
    later_overrun: Tensor  # and after it
    worst_overrun: Tensor  # the greatest of any one machine
    later_backlog: Tensor  # the longest that a later stage has work for
    setups_here: Tensor  # their mean
    setups_later: Tensor  # the sum of the later stages' means
    late_share: Tensor  # of the jobs, if they went on by due date
    least_slack: Tensor  # among them


PAIR_INPUTS = (
    *Placement._fields,
    *Loading._fields,
    *(f"{stage}_{name}" for stage in ("next", "next_but_one") for name in Onward._fields),
    *Urgency._fields,
    *Changeover._fields,
)
"""The names of the columns of `Observation.pairs`."""

SHOP_INPUTS = (*Situation._fields, *OBJECTIVES)
"""The names of the columns of `Observation.shop`. The objective in force is 1, and the others 0."""


class Scene:
    """One state with its shortlist. It looks things up for the candidates: [rows, candidates]."""

    def __init__(
        self,
        tables: ShopTables,
        outlook: Outlook,
        state: State,
        offers: Offers,
        forecast: Forecast,
        listed: Shortlist,
    ) -> None:
        self.tables, self.outlook, self.state, self.offers = tables, outlook, state, offers
        self.forecast, self.listed, self.clock = forecast, listed, forecast.clock
        self.rows = torch.arange(len(state.shop), device=state.shop.device)
        self.makespan = forecast.makespan[:, None]
        self.end = self.clock.moment(self.of_pair(offers.end))
        self.work = self.clock.length(self.of_pair(offers.work))
        self.least, self.tail = self.of_operation(outlook.least), self.of_operation(outlook.tail)
        self.overrun = forecast.finish + (forecast.least_tail - self.makespan)[..., None]

    def of_pair(self, table: Tensor) -> Tensor:
        """From [rows, machines, jobs]."""
        return table.flatten(1).gather(1, self.listed.action)

    def of_job(self, table: Tensor) -> Tensor:
        """From [rows, jobs]."""
        return table.gather(1, self.listed.job)

    def of_machine(self, table: Tensor) -> Tensor:
        """From [rows, stages, machines]."""
        return self.here(table).gather(1, self.listed.machine)

    def of_operation(self, table: Tensor, stage: Tensor | None = None) -> Tensor:
        """From [shops, stages, jobs], at the present stage or another."""
        stage = self.offers.stage if stage is None else stage
        return self.of_job(at_stage(table, self.state.shop, stage))

    def on_machines(self, table: Tensor, stage: Tensor) -> Tensor:
        """From [shops, stages, machines, jobs], to [rows, machines, candidates]."""
        job = self.listed.job[:, None].expand(-1, table.shape[2], -1)
        return at_stage(table, self.state.shop, stage).gather(2, job)

    def here(self, table: Tensor) -> Tensor:
        """From [rows, stages, ...], the present stage's part."""
        return at_stage(table, self.rows, self.offers.stage)


def inputs_of(scene: Scene) -> tuple[list[Tensor], list[Tensor]]:
    """A tensor for each of `PAIR_INPUTS`, and one for each of `SHOP_INPUTS`."""
    shares = scene.on_machines(scene.outlook.share, scene.offers.stage)
    share = shares.gather(1, scene.listed.machine[:, None])[:, 0]
    following, left_next = _onward(scene, 1, scene.end)
    after_that, _ = _onward(scene, 2, left_next)
    queueing = following.queueing + after_that.queueing
    urgency, lateness = _urgency(scene, queueing)
    pairs = [
        *_placement(scene, share),
        *_loading(scene, shares, share),
        *following,
        *after_that,
        *urgency,
        *_changeover(scene),
    ]
    situation = _situation(scene, *lateness)
    objective = [situation.one * (name == scene.outlook.objective) for name in OBJECTIVES]
    return pairs, [*situation, *objective]


def _placement(scene: Scene, share: Tensor) -> Placement:
    clock, offers, listed = scene.clock, scene.offers, scene.listed
    start = clock.moment(scene.of_pair(offers.start))
    setup = clock.length(scene.of_pair(offers.setup))
    return Placement(
        key=listed.key - listed.key[:, :1],
        delay=start,
        work=scene.work,
        paused=scene.end - start - scene.work,
        idle=start - setup - scene.of_machine(scene.forecast.free),
        waited=start - clock.moment(scene.of_job(scene.state.ready)),
        end_over_best=scene.end - clock.moment(scene.of_job(offers.end.amin(dim=1))),
        work_over_least=scene.work - scene.least,
        waste=listed.priced - listed.least_priced,
        share=share,
        tail=scene.tail,
        overrun=scene.end + scene.tail - scene.makespan,
    )


def _loading(scene: Scene, shares: Tensor, share: Tensor) -> Loading:
    forecast = scene.forecast
    stage_finish = scene.here(forecast.stage_finish)[:, None]
    excesses = scene.here(forecast.finish) - stage_finish
    excess, load = excesses.gather(1, scene.listed.machine), scene.of_machine(forecast.load)
    load_left = load - share * scene.work
    excess_after = excess + (1 - share) * scene.work
    excess_after = torch.maximum(excess_after, scene.end + load_left - stage_finish)
    of_others = (shares * excesses[..., None]).sum(dim=1) - share * excess
    return Loading(
        price=scene.listed.price.log().gather(1, scene.listed.machine),
        excess=excess,
        excess_after=excess_after,
        firm_excess=excess - load + scene.of_machine(forecast.firm_load),
        others_excess=of_others / (1.05 - share),  # it fades where the others have no share
        load_left=load_left,
        queued=scene.of_machine(forecast.queued) - share * scene.work,
        tail_over_mean=scene.tail - scene.of_machine(forecast.mean_tail),
    )


def _onward(scene: Scene, ahead: int, left: Tensor) -> tuple[Onward, Tensor]:
    """For jobs that `left` the stage before at those moments; and when they would leave it."""
    forecast, outlook, stages = scene.forecast, scene.outlook, scene.state.free.shape[1]
    stage = (scene.offers.stage + ahead).clamp(max=stages - 1)
    exists = (scene.offers.stage + ahead < stages)[:, None]
    shares = scene.on_machines(outlook.share, stage) * exists[..., None]
    firmness = shares.amax(dim=1)
    visits, least = firmness.sign(), scene.of_operation(outlook.least, stage)
    arrival = left + scene.clock.length(
        scene.of_operation(scene.tables.wait, (stage - 1).clamp(min=0))
    )

    runs_out = at_stage(forecast.free.clamp(min=0) + forecast.queued, scene.rows, stage)
    backlog = runs_out[..., None] - arrival[:, None]
    passage = (backlog.clamp(min=0) + scene.on_machines(outlook.work, stage)).amin(dim=1) * visits
    overrun = at_stage(scene.overrun, scene.rows, stage)[..., None]
    onward = Onward(
        least=least * visits,
        queueing=passage - least * visits,
        backlog=(shares * backlog).sum(dim=1),
        overrun=(shares * overrun).sum(dim=1),
        firmness=firmness,
    )
    return onward, arrival + passage


def _urgency(scene: Scene, queueing: Tensor) -> tuple[Urgency, tuple[Tensor, Tensor]]:
    """Also the `late_share` and the `least_slack` of the situation."""
    outlook, shop, zero = scene.outlook, scene.state.shop, torch.zeros_like(scene.end)
    log_weight = log_ratio = zero
    if outlook.objective not in ("makespan", "setup_time"):
        log_weight = (scene.of_job(outlook.weight.index_select(0, shop)) + 0.01).log()
        log_ratio = (scene.work + scene.tail + 0.01).log() - log_weight
    if outlook.objective not in BY_DUE_DATES:
        return Urgency(log_weight, log_ratio, *[zero] * 7), (zero[:, 0], zero[:, 0])

    due, by_due = scene.forecast.due, outlook.by_due.index_select(0, shop)
    to_come = scene.here(scene.forecast.to_come)
    places = to_come.gather(1, by_due).cumsum(dim=1)
    rank = torch.empty_like(places).scatter(1, by_due, places / places[:, -1:].clamp(min=1))
    # The first job would end after its own route, and the last at the makespan.
    tail = at_stage(outlook.tail, shop, scene.offers.stage)
    in_order = due - torch.lerp(tail, torch.maximum(scene.makespan, tail), rank)
    late_share = ((in_order < 0) * to_come).sum(dim=1) / places[:, -1].clamp(min=1)
    least_slack = (in_order + (1 - to_come) * 2 * FAR).amin(dim=1)

    slack = scene.of_job(due) - scene.end - scene.tail
    urgency = Urgency(
        log_weight=log_weight,
        log_ratio=log_ratio,
        undated=(scene.of_job(due) == FAR).float(),
        late=(slack < 0).float(),
        slack=slack / 2,
        slack_queued=(slack - queueing) / 2,
        slack_share=2 * slack / (scene.makespan.clamp(min=0) + 1),
        slack_in_order=scene.of_job(in_order) / 2,
        due_rank=scene.of_job(rank),
    )
    return urgency, (late_share, least_slack / 2)


def _changeover(scene: Scene) -> Changeover:
    tables, outlook, state, offers = scene.tables, scene.outlook, scene.state, scene.offers
    if tables.setups is None:
        return Changeover._make([torch.zeros_like(scene.end)] * len(Changeover._fields))
    has_setups = (tables.setups.families.amax(dim=(1, 2)) > 0)[state.shop, None]
    setup = scene.of_pair(offers.setup)
    least = torch.where(offers.work < tables.never, offers.setup, tables.never).amin(dim=1)
    family = scene.of_job(tables.family.index_select(0, state.shop))
    kin, to_come = outlook.kin.index_select(0, state.shop), scene.here(scene.forecast.to_come)
    kin_left = torch.zeros_like(to_come).scatter_add(1, kin, to_come).gather(1, scene.of_job(kin))
    return Changeover(
        setup=2 * scene.clock.length(setup),
        setup_over_least=2 * scene.clock.length(setup - scene.of_job(least)),
        setup_into=2 * scene.of_operation(outlook.setup_into),
        setup_from=2 * scene.of_operation(outlook.setup_from),
        same_family=((scene.of_machine(state.family) == family) & has_setups).float(),
        kin_left=kin_left.clamp(min=1).log() * has_setups,
    )


def _situation(scene: Scene, late_share: Tensor, least_slack: Tensor) -> Situation:
    forecast, outlook, state, stage = scene.forecast, scene.outlook, scene.state, scene.offers.stage
    price = outlook.price.index_select(0, state.shop)
    counts = (price > 0).sum(dim=2).clamp(min=1)
    machines, to_come = scene.here(counts), scene.here(forecast.operations).sum(dim=1)
    placed = (scene.here(state.machine) >= 0).sum(dim=1)
    offset = torch.arange(price.shape[1], device=stage.device) - stage[:, None]
    has_work = forecast.load.amax(dim=2) > 0
    earlier, later = (offset < 0) & has_work, (offset > 0) & has_work
    overrun = forecast.stage_finish + forecast.least_tail - scene.makespan
    backlog = ((forecast.free.clamp(min=0) + forecast.queued) * price).sum(dim=2) / counts
    operations = (outlook.least > 0).sum(dim=2).clamp(min=1)
    setups = (outlook.setup_into.sum(dim=2) / operations).index_select(0, state.shop)
    return Situation(
        one=torch.ones_like(to_come),
        first_stage=(stage == 0).float(),
        stages_after=later.sum(dim=1).clamp(max=4) / 2,
        few_machines=1 / machines,
        progress=placed / (placed + to_come).clamp(min=1),
        opening=2 / (2 + placed / machines),
        closing=2 / (2 + to_come / machines),
        waiting=((state.stage == stage[:, None]).sum(dim=1) / machines).clamp(max=30).log1p(),
        mean_work=scene.here(forecast.load).sum(dim=1) / to_come.clamp(min=1),
        time_left=forecast.makespan.clamp(0, 100).log1p() / 2,
        stage_overrun=scene.here(overrun),
        earlier_overrun=overrun.masked_fill(~earlier, -FAR).amax(dim=1),
        later_overrun=overrun.masked_fill(~later, -FAR).amax(dim=1),
        worst_overrun=scene.overrun.masked_fill(price == 0, 0).amax(dim=(1, 2)),
        later_backlog=(backlog * later).amax(dim=1),
        setups_here=2 * scene.here(setups),
        setups_later=2 * (setups * later).sum(dim=1),
        late_share=late_share,
        least_slack=least_slack,
    )
