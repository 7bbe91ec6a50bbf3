"""The search for any shop, by any list of objectives. It needs no torch.

Each level of its task has a leg of its own, in which the earlier levels may not get worse.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.home import at_home, in_common_ticks, repairs
from hybrid_sched.search.general.level import LevelSearch
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import (
    STAGE,
    in_units,
    plant_of,
    useful_machines,
    weight_unit,
)
from hybrid_sched.search.general.sequences.timing import timed
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.general.tools import Tools, tools_for
from hybrid_sched.search.race import Leg
from hybrid_sched.search.task import ALWAYS_PROVED, Task
from hybrid_sched.shop.checker import Breach, Timetable
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.objectives import BALANCE
from hybrid_sched.shop.result import Claims, Result, checked_results
from hybrid_sched.shop.timing import NONE, ShopTicks

MAX_OPERATIONS, MAX_PAIRS = 10**7, 10**9
"""Limits on jobs × stages, and on jobs × the machines that can be of use."""


def compile_for(task: Task, after_special: bool) -> None:
    """Compile the optional parts that the task needs, if they are not cached."""
    problem, objective = task.problem, task.objectives[0]
    if not after_special:
        tools_for(problem.as_shop().ticks, objective).compile()
        return
    if isinstance(problem, Shop):
        operations = problem.ticks.operations
    else:  # making its ticks would take time, and could fail
        operations = len(problem) * (2 if isinstance(problem, FlowShopProblem) else 1)
    exact = operations <= ALWAYS_PROVED
    # Orders bring tardy jobs forward, and place new jobs in an initial plan for `balance`.
    settles_ties = exact and task.initial is None
    Tools(exact, orders=objective in ("tardy_jobs", BALANCE) and not settles_ties).compile()


class GeneralSearch:
    """It has a schedule from the moment it is made, unless pins or downtime are in the way.

    Args:
        found: Another engine's plan for the first objective, which then gets no leg here.
    """

    def __init__(self, task: Task, found: Timetable | None = None) -> None:
        shop, initial = task.problem.as_shop(), task.initial
        self._task, ticks = task, shop.ticks
        _check_size(ticks)
        if initial is not None:
            ticks, initial = in_common_ticks(shop, initial)
        given = [plan.machine for plan in (initial, found) if plan is not None]
        plant = plant_of(ticks, task.levels, np.max(given, axis=(0, 2)) + 1 if given else 0)
        if initial is not None:
            plant = at_home(plant, initial, ticks.scale)
        tools = tools_for(ticks, task.objectives[0] if found is None else None)
        self._setting = setting = Setting(ticks, plant, tools, len(task.objectives))
        self._best = best = Best(Plan.empty(plant), setting.alone.values.copy())
        self._first_leg = 0 if found is None else 1
        if found is None:
            from hybrid_sched.search.general.orders.leader import Leader

            next(Leader(setting).try_classics(best))
        else:
            best.offer(timed(plant, found.machine + plant.first_machine[:-1, None], found.start))
        self._repairs = [] if initial is None else list(repairs(plant, initial, best.plan))
        for plan in self._repairs:
            best.offer(plan)

    def legs(self) -> Iterator[Leg]:
        for level in range(self._first_leg, len(self._task.levels)):
            if not self._best.closed(level):
                engine = LevelSearch(self._setting, self._best, level)
                yield Leg(engine) if self._setting.settles(level) else self._task.leg(level, engine)

    def repaired(self) -> Integers:
        """Each job's first machine in the initial plan, or in the best so far if it has none."""
        home = self._setting.plant.home_machine[0]
        machines: Integers = np.where(home == NONE, self._best.plan.machine[0], home)
        return machines

    def standing(self) -> tuple[float, float]:
        value = self._best.value(0)
        bound = value if self._best.closed(0) else self._best.bounds[0]
        return self._in_units(value), self._in_units(bound)

    def result(self) -> Result:
        if not self._best.feasible:
            raise InputError(self._why_none())
        plan, plant, ticks = self._worth_moving_to(), self._setting.plant, self._setting.ticks
        bound, proved = self.standing()[1], self._best.closed(0)
        claims = Claims.one(self._task.problem, "search", bound, ticks.scale.per_unit, proved)
        timetable = Timetable(plan.machine - plant.first_machine[:-1, None], plan.start)
        return checked_results(claims, self._task.objectives, ticks, timetable)[0]

    def _worth_moving_to(self) -> Plan:
        """The best plan, unless it beats one that moves less only by the rounding of its times."""
        best, setting, asked = self._best.plan, self._setting, 1 + self._setting.asked
        if not setting.plant.home_slip:
            return best
        rounding = setting.plant.home_slip * setting.units / setting.units[0]
        as_good = [
            plan
            for plan in (best, *self._repairs)
            if plan.values[0] == 0 and (plan.values <= best.values + rounding)[:asked].all()
        ]
        return min(as_good, key=lambda plan: plan.values[asked:].tolist())

    def _in_units(self, value: float) -> float:
        return in_units(self._setting.ticks, self._task.objectives[0], value, self._weight_unit)

    @cached_property
    def _weight_unit(self) -> float:
        return weight_unit(self._setting.ticks.weight)

    def _why_none(self) -> str:
        plant, (machine, job, _) = self._setting.plant, self._best.plan.fault.tolist()
        stage = int(plant.machines[machine, STAGE])
        rule = "it does not fit in the time that pins, setups and downtime leave"
        breach = Breach(stage, job, machine - plant.first_machine[stage], rule)
        fault = self._task.problem.as_shop().explain(breach)
        if self._best.settled:
            return f"No schedule is possible. {fault}"
        return f"No schedule was found. {fault} Move a pin, or try a longer time_limit."


def _check_size(ticks: ShopTicks) -> None:
    operations = len(ticks) * len(ticks.stages)
    pairs = len(ticks) * sum(map(useful_machines, ticks.stages))
    if operations > MAX_OPERATIONS or pairs > MAX_PAIRS:
        raise InputError(
            f"The search takes jobs × stages up to {MAX_OPERATIONS:,} and jobs × machines up "
            f"to {MAX_PAIRS:,}, but this shop has {operations:,} and {pairs:,}."
        )
