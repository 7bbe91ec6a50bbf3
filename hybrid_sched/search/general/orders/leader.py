"""The best order and style so far, and the ways to look for better ones."""

from collections.abc import Iterable
from functools import partial
from itertools import tee

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import Random
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.energy import aim_at
from hybrid_sched.search.general.orders.anneal import Walk, step
from hybrid_sched.search.general.orders.construct import Floor, Style, build
from hybrid_sched.search.general.orders.priorities import (
    LONG_BOOK,
    Rule,
    classic_orders,
    classic_styles,
    traits_of,
    varied_style,
)
from hybrid_sched.search.general.orders.slack import fill_slack
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.sequences.timing import timed
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.general.thermostat import Thermostat
from hybrid_sched.search.lane import Steps
from hybrid_sched.ticks import NEVER

STEP_WORK = 200_000
"""Pairs of a job and a machine that are tried in a step."""

HEAP_WORK = 1.6
"""Placing an operation takes as long as trying this many machines, for each level of the heaps."""

CACHED_OPERATIONS, MAX_SLOWDOWN = 100_000, 4
"""Beyond this many, a shop outgrows the processor's cache, and all work takes longer."""

CALL_STEPS, RULE_STEPS = 0.03, 0.08
"""What it takes to call `build` from Python, and to draw and apply a rule, however few the jobs."""

FEWEST_TRIES = 4
"""In a step of annealing, which spends one more on finding where it stands."""

RESTYLES, FRESH_RULES = 0.4, 0.3
"""The share of the trials that vary the style, and of the others that draw a wholly new rule."""

STRICT = Style(NEVER, setup_aversion=1.0, work_aversion=1.0, by_deadline=False)
"""Every stage keeps to the order."""


class Leader:
    """It judges orders by the plans that they give, and offers those plans to a `Best`."""

    def __init__(self, setting: Setting) -> None:
        self._setting, plant = setting, setting.plant
        jobs = len(plant.release)
        placing = HEAP_WORK * jobs.bit_length() * plant.wait.size
        slowdown = min(1 + setting.operations / CACHED_OPERATIONS, MAX_SLOWDOWN)
        self._build_steps = slowdown * (jobs * len(plant.machines) + placing) / STEP_WORK
        self._values = [np.inf]

    def try_classics(self, best: Best) -> Steps:
        """Each classic order in each style. This must come before `explore` and `anneal`."""
        plant, gaps = self._setting.plant, self._setting.gaps
        orders, styles = (
            classic_orders(plant, gaps, self._setting.alone.least),
            classic_styles(plant, gaps),
        )
        if len(plant.release) <= LONG_BOOK:
            tries = ((order, style) for order in orders for style in styles)
        else:  # the effort may end among these, and the orders differ more than the styles do
            tries = (
                (order, style)
                for style, own in zip(styles, tee(orders, len(styles)), strict=True)
                for order in own
            )
        for order, style in tries:
            self._try(order, style, best)
            yield self._build_steps + CALL_STEPS

    def shed_jobs(self, best: Best) -> Steps:
        """Choose the tardy jobs by Moore's rule, in the best style so far and in strict order."""
        from hybrid_sched.search.general.orders.shedding import shed

        for style in dict.fromkeys([self._style, self._style._replace(patience=NEVER)]):
            builder = partial(self._try, style=style, best=best)
            for _ in shed(self._setting.plant, self._setting.alone, builder):
                yield self._build_steps + RULE_STEPS

    def fill_slack(self, best: Best) -> Steps:
        """Bring the tardy jobs of the best plan forward."""
        plant, least = self._setting.plant, self._setting.alone.least
        for style in STRICT, STRICT._replace(patience=0):
            builder = partial(self._try, style=style, best=best)
            for _ in fill_slack(plant, least, best.plan, builder):
                yield self._build_steps + RULE_STEPS

    def explore(self, turns: Iterable[float], best: Best, random: Random) -> Steps:
        """For as many steps as there are `turns`, climb among the rules and vary the style."""
        plant, operation = self._setting.plant, self._setting.units[0]
        traits = traits_of(plant, self._setting.alone.least)
        rule, rule_values = Rule.random(traits, random), [np.inf]
        for _ in turns:
            if random.random() < RESTYLES:
                self._try(self._order, varied_style(self._style, operation, random), best)
            else:
                fresh = random.random() < FRESH_RULES
                trial = Rule.random(traits, random) if fresh else rule.varied(traits, random)
                values = self._try(trial.order(plant, traits), self._style, best).values.tolist()
                if values < rule_values:
                    rule, rule_values = trial, values
            yield self._build_steps + RULE_STEPS

    def anneal(self, cooling: Iterable[float], best: Best, random: Random) -> Steps:
        """Take a step at each acceptance of the `cooling`."""
        plant, gaps, style = self._setting.plant, self._setting.gaps, self._style
        floor, plan, thermostat = Floor.empty(plant, gaps), Plan.empty(plant), Thermostat()
        walk = Walk.at(self._order, np.array(self._values))
        tries = max(round(1 / self._build_steps), FEWEST_TRIES)
        for acceptance in cooling:
            aim = aim_at(plant, self._setting.units, 0, walk.best_values)
            heat = thermostat.heat(acceptance)
            step(plant, gaps, style, floor, plan, walk, aim, heat, tries, random)
            if walk.best_values.tolist() < self._values:
                self._try(walk.best.copy(), style, best)
            yield (tries + 1) * self._build_steps + CALL_STEPS

    def _try(self, order: Integers, style: Style, best: Best) -> Plan:
        plant, gaps = self._setting.plant, self._setting.gaps
        plan = Plan.empty(plant)
        build(plant, gaps, order, style, Floor.empty(plant, gaps), plan)
        if best.is_beaten_by(plan.values):  # only timing it again counts the moves from home
            best.offer(timed(plant, plan.machine, plan.start) if len(plant.home_start) else plan)
        values: list[float] = plan.values.tolist()
        if values < self._values:
            self._values, self._order, self._style = values, order, style
        return plan
