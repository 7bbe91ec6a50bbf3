"""Ways to train any policy for the general shop, and the shops that they train on."""

from hybrid_sched.learning.evolution import Evolution
from hybrid_sched.learning.imitation import Imitation, SelfImitation
from hybrid_sched.learning.labelled import LabelledMix, rule_table
from hybrid_sched.learning.mix import ShopMix
from hybrid_sched.learning.reinforce import Reinforce
from hybrid_sched.learning.steps import Algorithm, fit_policy

__all__ = [
    "Algorithm",
    "Evolution",
    "Imitation",
    "LabelledMix",
    "Reinforce",
    "SelfImitation",
    "ShopMix",
    "fit_policy",
    "rule_table",
]
