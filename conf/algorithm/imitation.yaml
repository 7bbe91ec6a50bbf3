# @package _global_
# Of the search.
defaults:
  - override /optimizer: muon

algorithm:
  _target_: hybrid_sched.learning.Imitation
  operations: 7680 # in a batch's shops
  batches: 1 # in a step
  updates: 24 # of the weights in a step
  iterations: 10 # of the search, for each shop
