# @package _global_
# A selector for your own algorithms.
defaults:
  - override /data: tables
  - override /model: tabular
  - override /optimizer: tabular

task: hybrid_sched.trainers.tabular.TabularTask
reports: 5
keep_best: null # the saved model is fitted to all the rows
