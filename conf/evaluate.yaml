defaults:
  - data: grid
  - _self_

data:
  seed: 1000000 # apart from the seeds that training runs usually have
  replicates: 10
  path: null # in place of those: a dataset, or your own shops as JSON lines or a folder
  read: {} # settings for your job files, as for solve: data.read.machines=3

keep_seen: false # true also scores those of your own shops that a model was trained on
samples: 1 # a policy's passes over each shop in a comparison, of which the best counts
iterations: 100 # the search's steps on each shop in a comparison
device: cpu
out: null # a CSV file for each instance's pick and cost
overwrite: false
imports: []
