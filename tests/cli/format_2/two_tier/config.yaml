task: hybrid_sched.trainers.selector.SelectorTask
name: two_tier
seed: 0
device: cpu
devices: 1
out: two_tier
overwrite: false
init_from: null
imports: []
command: hybrid-sched train data.replicates=2 data.validation_replicates=1 'data.jobs=[10,20]'
  reports=3 optimizer.generations=7 model.hidden=2 optimizer.population=4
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
  _target_: hybrid_sched.optim.GeneticAlgorithm
  generations: 7
  population: 4
  selection: tournament
  crossover: blend
  mutation: gaussian
  mutation_rate: 0.05
  survivors: best
  weight_range: 1.0
