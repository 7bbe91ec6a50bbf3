# Flow shops for training a selector: `replicates` in each cell of the grid.
defaults:
  - grid
  - _self_

_target_: hybrid_sched.flowshop.dataset.SuiteSplits
seed: 0
replicates: 10 # odd ones train, even ones test
validation_replicates: 3 # drawn separately
heuristics: null # the ones to choose among; null is all 20
exclude: []
path: null # a dataset that generate wrote, in place of the grid, seed and replicates
profile: false # our richer features, in place of the paper's 8
longer: [] # more numbers of jobs, for training only
varied: [] # more training shops, off the grid: pairs of a count and the most jobs
correlated: [] # the same, with the two stages' times strongly correlated
varied_machines: 24
