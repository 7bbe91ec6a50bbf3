task: hybrid_sched.trainers.selector.SelectorTask
name: two_tier
seed: 0
device: cpu
devices: 1
out: dataset
overwrite: false
init_from: null
imports: []
command: hybrid-sched train data.path=../format_1/shops data.validation_replicates=1
  reports=3 optimizer=adam optimizer.steps=7 model.hidden=2
reports: 3
data:
  jobs:
  - 10
  - 20
  - 30
  - 40
  - 50
  - 60
  - 70
  - 80
  - 90
  - 100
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
  replicates: 10
  validation_replicates: 1
  heuristics: null
  exclude: []
  path: ../format_1/shops
  profile: false
  longer: []
  varied: []
  varied_machines: 24
model:
  name: two_tier_selector
  hidden: 2
  scaling: log
  target: rank
  output_layer: solved
  shortlist: null
optimizer:
  _target_: torch.optim.Adam
  steps: 7
  lr: 0.03
  weight_decay: 0.0
fingerprint: '{"jobs": [5], "machines": [2], "classes": ["dominant"], "due_from":
  [0.4], "due_to": [0.8], "stage1": [1, 100], "stage2": [1, 100], "seed": 0, "replicates":
  4, "longer": [], "varied": []}'
