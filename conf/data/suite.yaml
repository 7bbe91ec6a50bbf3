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
path: null # a dataset that generate wrote; or your own shops, as JSON lines or a folder
read: {} # settings for your job files, as for solve: data.read.machines=3
split: [0.7, 0.15, 0.15] # the shares of your own shops to train, validate and test on
profile: false # our richer features, in place of the paper's 8
longer: [] # more numbers of jobs, for training only
varied: [] # more training shops, off the grid: pairs of a count and the most jobs
correlated: [] # the same, with the two stages' times strongly correlated
varied_machines: 24
