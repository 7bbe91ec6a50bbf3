"""The networks, as plain torch Modules."""

from hybrid_sched.nn.annealer import HopfieldAnnealer
from hybrid_sched.nn.cascade import RBFHopfield
from hybrid_sched.nn.flowshop import FlowShopSelector
from hybrid_sched.nn.hopfield import HopfieldLayer
from hybrid_sched.nn.policy import DispatchPolicy
from hybrid_sched.nn.rbf import RBFLayer
from hybrid_sched.nn.selector import Selector
from hybrid_sched.nn.tabular import TabularSelector
from hybrid_sched.nn.tiered import OneTierSelector, TwoTierSelector

__all__ = [
    "DispatchPolicy",
    "FlowShopSelector",
    "HopfieldAnnealer",
    "HopfieldLayer",
    "OneTierSelector",
    "RBFHopfield",
    "RBFLayer",
    "Selector",
    "TabularSelector",
    "TwoTierSelector",
]
