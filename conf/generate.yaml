defaults:
  - data: grid
  - executor: local
  - _self_

data:
  seed: 0
  replicates: 10 # in each cell of the grid
  path: null # your own shops to label, as JSON lines or a folder, in place of generated ones
  read: {} # settings for your job files, as for solve: data.read.machines=3

out: ???
device: cpu # or cuda
overwrite: false
