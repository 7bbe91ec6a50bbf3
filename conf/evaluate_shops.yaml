# evaluate, for a policy or a selector of the general shop.
defaults:
  - data: mix
  - _self_

data:
  test: 40 # shops of each kind

samples: 1 # a policy's passes over each shop, of which the best counts
device: cpu
out: null # a CSV file for each shop's costs
overwrite: false
imports: []
