# @package _global_
# Of the policy's own best samples.
defaults:
  - override /optimizer: muon

algorithm:
  _target_: hybrid_sched.learning.SelfImitation
  operations: 3840 # in a batch's shops
  batches: 1 # in a step
  updates: 8 # of the weights in a step
  samples: 16 # passes over each shop
