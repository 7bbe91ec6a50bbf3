"""Which annealers a lane runs, for how long, and how hot.

It runs them in *cycles*, each of which starts from the best plan so far. A cycle is as long as the
shop's size calls for, or takes all that is left. So a small shop gets many tries, and a large one a
single slow cooling. The numbers here were tuned on generated shops.
"""

from collections.abc import Iterator
from copy import copy
from typing import TYPE_CHECKING, NamedTuple, Self

from hybrid_sched.arrays import log_uniform
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.plant import TARDINESS, TARDY_JOBS
from hybrid_sched.search.general.sequences import anneal as sequences
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.lane import Lane, Steps

if TYPE_CHECKING:
    from hybrid_sched.search.general.orders.leader import Leader
    from hybrid_sched.search.general.paths.lines import Weights


class Phase(NamedTuple):
    """One annealer's part in a cycle.

    Attributes:
        share: Of a cycle's length, or of what is left of the budget.
        hot: Where its cooling begins: a temperature, or for a `Thermostat` an acceptance.
        cold: Where it ends.
    """

    share: float
    hot: float = 1
    cold: float = 1


RULES, ORDERS, SEQUENCES = Phase(0.05), Phase(0.3, 0.2, 0.01), Phase(1, 0.1, 0.008)
"""For any shop: random rules of priority, then the order that they give, then the sequences."""

ONE_MACHINE = Phase(1, 0.13, 0.025)
"""In place of the last two. There the order is the sequence, and its moves are quick."""

QUEUES, PATHS_AFTER_QUEUES = Phase(0.7, 0.08, 0.01), Phase(0.9, 0.2, 0.02)
PATHS, LAST_TOUCH = Phase(0.95, 1.2, 0.2), Phase(1, 0.01, 0.001)
"""For the makespan, where the fast paths apply. Temperatures are in operations' times."""

FEW_JOBS, CROWDING = 20, 0.3
"""With more jobs, a move changes less, so the paths are colder by this power of the ratio."""

SHARPNESS, SHARPNESS_AFTER_QUEUES = 5.0, 25.0
"""Of the paths' weights, for an operation's time. A good plan needs a closer look."""

CYCLE_OPERATIONS, GROWTH = 10, 1.5
"""The first cycle has a step for this many operations, squared. Each is this much longer."""

PATIENCE_WITH_SETUPS = 10
"""The paths' cycles are this much longer where the order on each machine matters too."""

HEAT_SPREAD = 2.5
"""Later cycles of the sequences are up to this many times hotter or colder, to suit any shop."""

HASTE = 0.5
"""With only a share of the steps that it calls for, a cooling is colder by this power of that."""

QUENCH = 0.9
"""From this far on, the sequences cool all the way to 0."""

MAX_THOROUGH = 30
"""Up to this many operations, the sequences follow the fast paths, which can miss an optimum."""

MAX_SEQUENCED = 300_000
"""With more operations, the first level is left to the rules. One move would take several steps."""


class Annealers:
    """Those for one level of a shop."""

    def __init__(self, setting: Setting, level: int) -> None:
        self._setting, self._level = setting, level
        self._leader: Leader | None = None
        self._weights: Weights | None = None

    def opening(self, best: Best) -> Steps:
        """Try the classic orders, and make what the lanes share."""
        levels = self._setting.plant.levels
        if self._level > 0:
            if levels[0] == TARDY_JOBS and levels[self._level] == TARDINESS:
                yield from self._new_leader().fill_slack(best)
            return
        self._leader = self._new_leader()
        yield from self._leader.try_classics(best)
        if levels[0] == TARDY_JOBS:
            yield from self._leader.shed_jobs(best)
        if self._setting.tools.paths:
            from hybrid_sched.search.general.paths.lines import weights_of

            sharpness = SHARPNESS_AFTER_QUEUES if self._setting.tools.queues else SHARPNESS
            self._weights = weights_of(self._setting, sharpness, best.value(0))

    def fork(self) -> Self:
        fork = copy(self)
        fork._leader = copy(self._leader)
        return fork

    def cycles(self, best: Best, lane: Lane) -> Steps:
        phase = ONE_MACHINE if len(self._setting.plant.machines) == 1 else SEQUENCES
        for length, heat in self._lengths_and_heats(lane):
            if self._weights is not None:
                yield from self._fast_cycle(self._weights, best, lane, length)
                if self._setting.operations > MAX_THOROUGH:
                    continue
            elif self._leader is not None:
                yield from self._leader.explore(_cooling(lane, RULES, length), best, lane.random)
                if self._setting.operations > MAX_SEQUENCED:
                    continue
                if phase is not ONE_MACHINE:
                    cooling = _hasty_cooling(lane, ORDERS, length, 1)
                    yield from self._leader.anneal(cooling, best, lane.random)
            yield from self._sequences(best, lane, _hasty_cooling(lane, phase, length, heat))

    def plain(self, best: Best, lane: Lane) -> Steps:
        """Only the sequences, which need no opening."""
        for length, heat in self._lengths_and_heats(lane):
            yield from self._sequences(best, lane, _hasty_cooling(lane, SEQUENCES, length, heat))

    def _new_leader(self) -> "Leader":
        from hybrid_sched.search.general.orders.leader import Leader

        return Leader(self._setting)

    def _lengths_and_heats(self, lane: Lane) -> Iterator[tuple[float, float]]:
        length, heat = 1 + (self._setting.operations / CYCLE_OPERATIONS) ** 2, 1.0
        if self._weights is not None and len(self._setting.plant.setups):
            length *= PATIENCE_WITH_SETUPS
        while True:
            yield length, heat
            length *= GROWTH
            heat = log_uniform(lane.random, 1 / HEAT_SPREAD, HEAT_SPREAD)

    def _sequences(self, best: Best, lane: Lane, cooling: Iterator[float]) -> Steps:
        return sequences.anneal(self._setting, self._level, cooling, best, lane.random)

    def _fast_cycle(self, weights: "Weights", best: Best, lane: Lane, length: float) -> Steps:
        from hybrid_sched.search.general import paths

        setting = self._setting
        heat = min(FEW_JOBS / len(setting.ticks), 1) ** CROWDING
        phase = Phase(PATHS.share, heat * PATHS.hot, heat * PATHS.cold)
        if setting.tools.queues:
            from hybrid_sched.search.general import queues

            cooling, mirrored = _cooling(lane, QUEUES, length), lane.number % 2 == 1
            yield from queues.anneal(setting, mirrored, cooling, best, lane.random)
            phase, length = PATHS_AFTER_QUEUES, (1 - QUEUES.share) * length
        yield from paths.anneal(setting, weights, _cooling(lane, phase, length), best, lane.random)
        cooling = _cooling(lane, LAST_TOUCH, (1 - phase.share) * length)
        yield from self._sequences(best, lane, cooling)


def _cooling(lane: Lane, phase: Phase, length: float) -> Iterator[float]:
    for progress in lane.phase(phase.share * length, phase.share):
        yield phase.hot * (phase.cold / phase.hot) ** progress


def _hasty_cooling(lane: Lane, phase: Phase, length: float, heat: float) -> Iterator[float]:
    """It begins no hotter than it has time to recover from, and ends in a quench."""
    hot = phase.hot * heat * min(lane.left / length, 1) ** HASTE
    cold = min(phase.cold * heat, hot / 2)
    for progress in lane.phase(phase.share * length, phase.share):
        quench = min((1 - progress) / (1 - QUENCH), 1)
        yield hot ** (1 - progress) * cold**progress * quench**2
