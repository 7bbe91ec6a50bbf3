"""The batched environment for a general shop, its observations and its dispatch rules."""

from hybrid_sched.env.environment import ShopEnv
from hybrid_sched.env.observing.inputs import PAIR_INPUTS, SHOP_INPUTS
from hybrid_sched.env.observing.observation import Observation
from hybrid_sched.env.state import State

__all__ = ["PAIR_INPUTS", "SHOP_INPUTS", "Observation", "ShopEnv", "State"]
