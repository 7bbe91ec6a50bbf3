# @package _global_
# By a population optimizer: optimizer=es, or optimizer=ga.
defaults:
  - override /optimizer: es

algorithm:
  _target_: hybrid_sched.learning.Evolution
  operations: 960 # in a batch's shops, which every member schedules
  batches: 1 # in a generation

optimizer:
  generations: 100
