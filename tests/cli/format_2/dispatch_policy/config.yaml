task: hybrid_sched.trainers.policy.PolicyTask
name: dispatch_policy
seed: 0
device: cpu
devices: 1
out: dispatch_policy
overwrite: false
init_from: null
imports: []
command: hybrid-sched train experiment=dispatch_policy data.replicates=2 data.validation_replicates=1
  'data.jobs=[10,20]' reports=3 'data.longer=[30]' 'data.varied=[[9,30]]' batch_jobs=99
  optimizer.generations=7 optimizer.population=4 model.hidden=2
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
  profile: false
  longer:
  - 30
  varied:
  - - 9
    - 30
  varied_machines: 6
model:
  name: dispatch_policy
  hidden: 2
optimizer:
  _target_: hybrid_sched.optim.EvolutionStrategy
  generations: 7
  population: 4
  sigma: 0.05
  lr: 0.02
  weight_decay: 0.003
  decay: true
batch_jobs: 99
