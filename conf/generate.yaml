defaults:
  - data: grid
  - executor: local
  - _self_

data:
  seed: 0
  replicates: 10 # in each cell of the grid

out: ???
device: cpu # or cuda
overwrite: false
