"""The search for any shop, by any list of objectives. It needs no torch.

It builds schedules from orders of priority, and improves those orders. On a small shop, branch and
bound then proves the optimum.
"""

from hybrid_sched.compiled.kernels import Random
from hybrid_sched.errors import InputError
from hybrid_sched.search.general import exact
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.bounds import alone_in, lower_bounds
from hybrid_sched.search.general.construct import Plan, build, gaps_of
from hybrid_sched.search.general.plant import STAGE, plant_of, useful_machines, weight_unit
from hybrid_sched.search.general.priorities import (
    classic_orders,
    classic_styles,
    climb,
    random_style,
    shaken,
)
from hybrid_sched.search.race import Steps
from hybrid_sched.shop.checker import Breach, Timetable
from hybrid_sched.shop.result import Claims, Problem, Result, checked_results

MAX_OPERATIONS, MAX_PAIRS = 10**7, 10**9
"""Limits on jobs × stages, and on jobs × the machines that can be of use."""

STEP_WORK = 60_000
"""Pairs of a job and a machine that are tried in a step."""

PLACING_WORK = 8
"""Placing an operation takes about as long as trying this many machines for it."""

PATIENCE = 20
"""After this many moves for each job without a gain, a climb starts again in another style."""

TIE_BREAKS = ("tardiness", "makespan", "flow_time")
"""The objectives by which `auto` chooses among the schedules that are best by those asked for."""


class GeneralSearch:
    """It has a schedule from the moment it is made, unless pins or downtime are in the way.

    Args:
        objectives: What was asked for, the most important first.
        break_ties: Whether `TIE_BREAKS` follow them.
    """

    def __init__(self, problem: Problem, objectives: tuple[str, ...], break_ties: bool) -> None:
        self._problem, self._objectives, self._ticks = problem, objectives, problem.as_shop().ticks
        jobs, stages = len(problem), self._ticks.stages
        pairs = jobs * sum(map(useful_machines, stages))
        if jobs * len(stages) > MAX_OPERATIONS or pairs > MAX_PAIRS:
            raise InputError(
                f"The search takes jobs × stages up to {MAX_OPERATIONS:,} and jobs × machines up "
                f"to {MAX_PAIRS:,}, but this shop has {jobs * len(stages):,} and {pairs:,}."
            )
        levels = tuple(dict.fromkeys(objectives + TIE_BREAKS * break_ties))
        self._plant = plant = plant_of(self._ticks, levels)
        self._alone = alone_in(plant)
        self._gaps = gaps_of(plant, self._alone.least)
        work = pairs + PLACING_WORK * jobs * len(stages)
        self._tries = min(max(1, STEP_WORK // work), PATIENCE * jobs)
        self.best = Best(Plan.empty(plant), lower_bounds(plant, self._alone))
        self._starts = self._classic_starts()
        next(self._starts)

    def opening(self) -> Steps:
        return self._starts

    def strategies(self, core: int, random: Random) -> list[Steps]:
        operations = self._ticks.operations
        small = (
            operations <= exact.MAX_OPERATIONS and len(self._plant.machines) <= exact.MAX_MACHINES
        )
        steps = [self._climbs(random)]
        if core == 0 and small:
            steps += [exact.exhaust(self._plant, self._alone, self.best)] * exact.TURNS
        return steps

    def result(self) -> Result:
        plan, plant, per_unit = self.best.plan, self._plant, self._ticks.scale.per_unit
        if not self.best.feasible:
            raise InputError(self._why_none())
        proved = self.best.settled or plan.values[1] <= self.best.bounds[0]
        bound = self._in_units(plan.values[1] if proved else self.best.bounds[0])
        claims = Claims.one(self._problem, "search", bound, per_unit, proved)
        timetable = Timetable(plan.machine - plant.first_machine[:-1, None], plan.start)
        return checked_results(claims, self._objectives, self._ticks, timetable)[0]

    def _classic_starts(self) -> Steps:
        """Try each classic order in each style, and remember the best pair."""
        plant, plan = self._plant, Plan.empty(self._plant)
        orders = classic_orders(plant, self._gaps, self._alone.least)
        pairs = ((order, style) for order in orders for style in classic_styles(plant, self._gaps))
        for tried, (order, style) in enumerate(pairs, 1):
            build(plant, self._gaps, order, style, plan)
            if self.best.offer(plan):
                self._leader = order, style
            if tried % self._tries == 0:
                yield
        yield

    def _climbs(self, random: Random) -> Steps:
        """Improve the best order so far. Whenever that stalls, shake it and change the style."""
        plant, plan = self._plant, Plan.empty(self._plant)
        order, style = self._leader
        while True:
            order, stalled = order.copy(), 0
            build(plant, self._gaps, order, style, plan)
            while stalled < PATIENCE * len(order):
                before = plan.values.tolist()
                climb(plant, self._gaps, order, style, self._tries, plan, random)
                stalled = 0 if plan.values.tolist() < before else stalled + self._tries
                if self.best.offer(plan):
                    self._leader = order.copy(), style
                yield
            order, style = shaken(self._leader[0], random), random_style(plant, self._gaps, random)

    def _in_units(self, value: float) -> float:
        """The first objective's value, from ticks and whole weights."""
        objective = self._objectives[0]
        if objective in ("tardy_jobs", "tardiness", "flow_time"):
            value *= weight_unit(self._ticks.weight)
        return float(value if objective == "tardy_jobs" else value / self._ticks.scale.per_unit)

    def _why_none(self) -> str:
        machine, job, _ = self.best.plan.fault.tolist()
        stage = int(self._plant.machines[machine, STAGE])
        rule = "it does not fit in the time that pins, setups and downtime leave"
        breach = Breach(stage, job, machine - self._plant.first_machine[stage], rule)
        fault = self._problem.as_shop().explain(breach)
        if self.best.settled:
            return f"No schedule is possible. {fault}"
        return f"No schedule was found. {fault} Move a pin, or try a longer time_limit."
