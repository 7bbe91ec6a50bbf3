"""The networks, as plain torch Modules."""

from hybrid_sched.nn.selector import Selector
from hybrid_sched.nn.tiered import OneTierSelector, TwoTierSelector

__all__ = ["OneTierSelector", "Selector", "TwoTierSelector"]
