"""The engine for one level: its bounds, branch and bound, and the annealers."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from hybrid_sched.budget import Budget
from hybrid_sched.search.general.annealers import Annealers
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.bounds.stages import raise_bound
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.general.tools import has_prices
from hybrid_sched.search.lane import Lane, Steps, in_turns

EXACT_TURNS = 4
"""The turns of branch and bound for each of annealing, which mostly has the optimum at once."""


class LevelSearch:
    """It improves `best` at that level."""

    def __init__(self, setting: Setting, best: Best, level: int) -> None:
        self._setting, self._best, self._level = setting, best, level
        self._annealers = Annealers(setting, level)

    @property
    def closed(self) -> bool:
        return self._best.closed(self._level)

    def opening(self) -> Steps:
        setting = self._setting
        if setting.settles(self._level):
            lane = Lane(0, np.random.default_rng(0), Budget())
            proof = self._proof(setting.exact_levels)
            yield from in_turns([*[proof] * EXACT_TURNS, self._annealers.plain(self._best, lane)])
        if self._level == 0 and setting.tools.prices:
            yield from self._prices()
        yield from self._annealers.opening(self._best)
        yield from raise_bound(setting, self._best, self._level)

    def fork(self) -> Self:
        fork = copy(self)
        fork._best, fork._annealers = self._best.fork(), self._annealers.fork()
        return fork

    def meet(self, forks: Sequence[Self]) -> None:
        self._best.meet([fork._best for fork in forks])

    def strategies(self, lane: Lane) -> list[Steps]:
        steps = [self._annealers.cycles(self._best, lane)]
        if lane.number == 0 and self._setting.tools.exact and self._level < self._setting.asked:
            steps += [self._proof(self._level + 1)] * EXACT_TURNS
        return steps

    def _proof(self, levels: int) -> Steps:
        from hybrid_sched.search.general.exact import exhaust

        return exhaust(self._setting.plant, self._setting.alone, self._best, levels)

    def _prices(self) -> Steps:
        from hybrid_sched.search.general.prices import set_prices

        for number, stage in enumerate(self._setting.ticks.stages):
            if has_prices(stage):
                yield from set_prices(self._setting.plant, number)
