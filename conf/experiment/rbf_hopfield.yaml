# @package _global_
# Cui and Shin's cascade on their Table 1, under their cost, Eq. 12.
defaults:
  - override /data: table1
  - override /model: rbf_hopfield
  - override /optimizer: adam

task: hybrid_sched.trainers.cascade.CascadeTask
keep_best: null # the model itself holds the best assignment seen

model:
  objective: balance
