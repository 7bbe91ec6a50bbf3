task: hybrid_sched.trainers.tabular.TabularTask
name: tabular
seed: 0
device: cpu
devices: 1
out: tabular
overwrite: false
init_from: null
imports: []
command: hybrid-sched train experiment=tabular data.features=f.csv data.costs=f.csv
  data.folds=2 model.members=2 model.hidden=4 model.trees=2 reports=3 optimizer.steps=7
reports: 3
data:
  _target_: hybrid_sched.selection.tasks.from_files
  features: f.csv
  costs: f.csv
  maximize: false
  folds: 2
  seed: 0
  decimal: null
  encoding: null
  separator: null
model:
  name: tabular_selector
  members: 2
  hidden: 4
  trees: 2
optimizer:
  _target_: torch.optim.AdamW
  steps: 7
  lr: 0.003
  weight_decay: 0.1
  fused: true
  decay: false
fingerprint: bac7e303c87537918f35e1b0fe6d16544f32f14d1368b29d54993b6a62208ed8
