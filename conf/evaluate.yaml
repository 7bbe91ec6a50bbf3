defaults:
  - data: grid
  - _self_

data:
  seed: 1000000 # apart from the seeds that training runs usually have
  replicates: 10
  path: null # a dataset that generate wrote, in place of those

device: cpu
out: null # a CSV file for each instance's pick and cost
overwrite: false
imports: []
