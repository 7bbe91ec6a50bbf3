# evaluate, for a policy or a selector of the general shop.
defaults:
  - data: mix
  - _self_

data:
  test: 40 # shops of each kind

samples: 1 # a policy's passes over each shop, of which the best counts
keep_seen: false # true also scores those of your own shops that a model was trained on
iterations: 20 # the search's steps on each shop in a comparison
device: cpu
out: null # a CSV file for each shop's costs
overwrite: false
imports: []
