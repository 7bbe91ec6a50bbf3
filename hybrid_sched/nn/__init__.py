"""The networks, as plain torch Modules."""

from hybrid_sched.nn.hopfield.annealer import HopfieldAnnealer
from hybrid_sched.nn.hopfield.cascade import RBFHopfield
from hybrid_sched.nn.hopfield.layer import HopfieldLayer
from hybrid_sched.nn.hopfield.rbf import RBFLayer
from hybrid_sched.nn.loss import Loss
from hybrid_sched.nn.policies.dispatch import DispatchPolicy
from hybrid_sched.nn.policies.shop import FFSPPolicy, ShopPolicy
from hybrid_sched.nn.selectors.base import Selector
from hybrid_sched.nn.selectors.flowshop import FlowShopSelector
from hybrid_sched.nn.selectors.shop import ShopSelector
from hybrid_sched.nn.selectors.tabular import TabularSelector
from hybrid_sched.nn.selectors.tiered import OneTierSelector, TwoTierSelector

__all__ = [
    "DispatchPolicy",
    "FFSPPolicy",
    "FlowShopSelector",
    "HopfieldAnnealer",
    "HopfieldLayer",
    "Loss",
    "OneTierSelector",
    "RBFHopfield",
    "RBFLayer",
    "Selector",
    "ShopPolicy",
    "ShopSelector",
    "TabularSelector",
    "TwoTierSelector",
]
