"""Population optimizers, as torch Optimizers."""

from hybrid_sched.optim.genetic import GeneticAlgorithm

__all__ = ["GeneticAlgorithm"]
