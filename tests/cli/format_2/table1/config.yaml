task: hybrid_sched.trainers.cascade.CascadeTask
name: rbf_hopfield
seed: 0
device: cpu
devices: 1
out: table1
overwrite: false
init_from: null
imports: []
command: hybrid-sched train experiment=rbf_hopfield model.restarts=2 reports=3 optimizer.steps=7
reports: 3
data:
  _target_: hybrid_sched.assignment.sources.table1
model:
  name: rbf_hopfield
  objective: balance
  hidden: null
  restarts: 2
optimizer:
  _target_: torch.optim.Adam
  steps: 7
  lr: 0.03
  weight_decay: 0.0
fingerprint: 47e658faa26bf4cc6fa04494377d341d9195deaad1933a2b8f1c852986c186d6
