"""What is known of a shop before the search begins. Every leg and lane shares it."""

from dataclasses import dataclass
from functools import cached_property

from hybrid_sched.arrays import Floats
from hybrid_sched.search.general.alone import Alone, alone_in
from hybrid_sched.search.general.energy import units_of
from hybrid_sched.search.general.gaps import Gaps, gaps_of
from hybrid_sched.search.general.plant import MOVED, Plant
from hybrid_sched.search.general.tools import Tools
from hybrid_sched.search.task import ALWAYS_PROVED
from hybrid_sched.shop.timing import ShopTicks


@dataclass(frozen=True)
class Setting:
    """`asked` is the number of the plant's levels that the caller named."""

    ticks: ShopTicks
    plant: Plant
    tools: Tools
    asked: int

    @cached_property
    def operations(self) -> int:
        return self.ticks.operations

    @cached_property
    def alone(self) -> Alone:
        return alone_in(self.plant)

    @cached_property
    def gaps(self) -> Gaps:
        return gaps_of(self.plant, self.alone.least)

    @cached_property
    def units(self) -> Floats:
        """See `units_of`. The first is the mean time of an operation on its fastest machine."""
        least = self.alone.least
        return units_of(self.plant, float(least[least > 0].mean()) if least.any() else 1.0)

    @property
    def exact_levels(self) -> int:
        """Those that branch and bound can settle. It knows nothing of an initial plan."""
        return self.asked if MOVED in self.plant.levels else len(self.plant.levels)

    def settles(self, level: int) -> bool:
        """Whether branch and bound is sure to settle that level at once."""
        return self.tools.exact and self.operations <= ALWAYS_PROVED and level < self.exact_levels
