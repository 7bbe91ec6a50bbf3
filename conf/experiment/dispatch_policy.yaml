# @package _global_
# A learned order and drop rule for Algorithm ST.
defaults:
  - override /model: dispatch_policy
  - override /optimizer: es

task: hybrid_sched.trainers.policy.PolicyTask
batch_jobs: 3000 # in a generation's shops, which every member schedules

data:
  replicates: 20
  longer: [150, 200, 300] # without them, its moves are too coarse for long lists
  varied: [[5000, 100]]
  correlated: [[8000, 150]]
  varied_machines: 6
