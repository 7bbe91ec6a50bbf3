# @package _global_
# The paper's network and genetic algorithm (§2.3 and §3.2), as we read them: see docs/papers.md.
defaults:
  - override /model: paper
  - override /optimizer: paper_ga
