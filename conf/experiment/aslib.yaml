# @package _global_
# The same on an ASlib scenario, with its own folds.
defaults:
  - override /data: aslib
  - override /model: tabular
  - override /optimizer: tabular

task: hybrid_sched.trainers.tabular.TabularTask
reports: 5
keep_best: null # the saved model is fitted to all the rows
