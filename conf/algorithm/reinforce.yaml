# @package _global_
defaults:
  - override /optimizer: muon

algorithm:
  _target_: hybrid_sched.learning.Reinforce
  operations: 3840 # in a batch's shops
  batches: 1 # in a step
  updates: 24 # of the weights in a step
  samples: 16 # passes over each shop
  best_of: 1 # the best of this many passes is minimised
  entropy: 0.0 # the reward for staying undecided
