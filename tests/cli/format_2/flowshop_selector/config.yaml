task: hybrid_sched.trainers.selector.SelectorTask
name: flowshop_selector
seed: 0
device: cpu
devices: 1
out: flowshop_selector
overwrite: false
init_from: null
imports: []
command: hybrid-sched train experiment=flowshop_selector data.replicates=2 data.validation_replicates=1
  'data.jobs=[10,20]' reports=3 'data.varied=[[9,30]]' optimizer.steps=7 model.hidden=4
reports: 3
data:
  jobs:
  - 10
  - 20
  machines:
  - 2
  - 3
  - 5
  classes:
  - non_dominant
  - dominant
  due_from:
  - 0.2
  - 0.4
  - 0.6
  - 0.8
  due_to:
  - 0.4
  - 0.6
  - 0.8
  - 1.0
  stage1:
  - 1
  - 100
  stage2:
  - 1
  - 100
  _target_: hybrid_sched.flowshop.dataset.SuiteSplits
  seed: 0
  replicates: 2
  validation_replicates: 1
  heuristics: null
  exclude: []
  path: null
  profile: true
  longer: []
  varied:
  - - 9
    - 30
  varied_machines: 24
model:
  name: flowshop_selector
  hidden: 4
  time_weight: 0.0
optimizer:
  _target_: torch.optim.AdamW
  steps: 7
  lr: 0.01
  weight_decay: 0.03
  fused: true
  decay: true
