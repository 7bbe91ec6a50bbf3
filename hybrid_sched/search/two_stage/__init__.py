"""The search for the fewest tardy jobs, or their least weight. It needs no torch.

Some job order with first-free dispatch is always optimal, and tardy jobs may as well go last.
A solution is therefore a sequence of jobs that are all on time.
"""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from hybrid_sched.arrays import Integers, grain, least_positive
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.results import flow_shop_results
from hybrid_sched.flowshop.sequential.jobs import Jobs, dispatch
from hybrid_sched.search.incumbent import Incumbent
from hybrid_sched.search.lane import Lane, Steps
from hybrid_sched.search.two_stage import exact
from hybrid_sched.search.two_stage.bounds import Relaxed, relaxations
from hybrid_sched.search.two_stage.construct import backwards
from hybrid_sched.search.two_stage.improve import improve
from hybrid_sched.shop.result import Result

GUIDES = 6
"""How many of the tightest relaxations guide the local search."""

STEP_JOBS = 8000
"""Relaxing or ordering this many jobs is a step."""


class TwoStageSearch:
    """It sees only the jobs that count and could be on time, in order of d − b."""

    def __init__(self, shop: FlowShopProblem) -> None:
        self._shop, self._all = shop, Jobs.of(shop)
        stage1, stage2, due, weight, _ = self._all
        hopeful = np.flatnonzero((stage1 + stage2 <= due) & (weight > 0))
        self._hopeful = hopeful[np.argsort((due - stage2)[hopeful], kind="stable")]
        self._jobs = self._all.take(
            self._hopeful, machines=max(1, min(shop.machines, len(hopeful)))
        )
        self._hopeless = self._all.weight_outside(self._hopeful)
        self._guides: list[Relaxed] = []
        weights = self._jobs.weight
        self.best = Incumbent(1 if shop.weight is None else grain(weights), least_positive(weights))
        self._try(np.arange(len(hopeful)))

    @property
    def closed(self) -> bool:
        return self.best.closed

    def opening(self) -> Steps:
        steps = len(self._hopeful) / STEP_JOBS
        for relaxed in relaxations(self._jobs):
            self.best.prove(relaxed.bound)
            self._guides.append(relaxed)
            self._try(np.sort(relaxed.kept))
            yield steps
            self._try(backwards(self._jobs, relaxed.kept))
            yield steps
        self._guides = sorted(self._guides, key=lambda each: (-each.bound, each.overfill))[:GUIDES]

    def fork(self) -> Self:
        fork = copy(self)
        fork.best = self.best.fork()
        return fork

    def meet(self, forks: Sequence[Self]) -> None:
        self.best.meet([fork.best for fork in forks])

    def strategies(self, lane: Lane) -> list[Steps]:
        steps = [improve(self._jobs, self.best, self._guides, lane.random)]
        if lane.number == 0 and len(self._hopeful) <= exact.MAX_JOBS:
            steps.append(exact.exhaust(self._jobs, self.best, self._guides[0].blend))
        return steps

    def standing(self) -> tuple[float, float]:
        return self._hopeless + self.best.value, self._hopeless + self.best.bound

    def result(self) -> Result:
        on_time = self._hopeful[self.best.solution]
        late = np.ones(len(self._shop), dtype=bool)
        late[on_time] = False
        by_due = self._shop.ticks[2].argsort(kind="stable")
        sequence = np.concatenate([on_time, by_due[late[by_due]]])
        by_job = np.empty((3, len(sequence)), np.int64)
        by_job[:, sequence] = dispatch(self._all, sequence, False)
        if self.best.closed:
            bound = self._all.weight_outside(on_time)
        else:
            bound = self._hopeless + self.best.bound
        bound = round(bound) if self._shop.weight is None else bound
        return flow_shop_results([self._shop], ["search"], by_job[0], by_job[1:], [bound])[0]

    def _try(self, sequence: Integers) -> None:
        on_time = self._jobs.on_time(sequence)
        self.best.offer(self._jobs.weight_outside(on_time), on_time)
