# @package _global_
# The default: the two-tier selector, trained by the genetic algorithm, on the paper's suite.
