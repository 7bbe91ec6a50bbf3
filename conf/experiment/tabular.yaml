# @package _global_
# A selector for your own algorithms.
defaults:
  - override /data: tables
  - override /model: tabular
  - override /optimizer: adamw

task: hybrid_sched.trainers.tabular.TabularTask
keep_best: null # the saved model is fitted to all the rows
