"""Population optimizers, as torch Optimizers."""

from hybrid_sched.optim.base import PopulationOptimizer
from hybrid_sched.optim.genetic import GeneticAlgorithm
from hybrid_sched.optim.muon import Muon
from hybrid_sched.optim.strategy import EvolutionStrategy

__all__ = ["EvolutionStrategy", "GeneticAlgorithm", "Muon", "PopulationOptimizer"]
