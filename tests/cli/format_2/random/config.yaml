task: hybrid_sched.trainers.cascade.CascadeTask
name: rbf_hopfield
seed: 0
device: cpu
devices: 1
out: random
overwrite: false
init_from: null
imports: []
command: hybrid-sched train experiment=rbf_hopfield model.restarts=2 reports=3 optimizer.steps=7
  data=random data.jobs=6 data.machines=2
reports: 3
data:
  _target_: hybrid_sched.assignment.sources.random
  seed: 0
  jobs: 6
  machines: 2
  kind: machine_correlated
  longest: 100
  spread: 3.0
  noise: 0.2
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
fingerprint: e0662098eb0046f1390ffa6aa039de43b21ae0c6d4d5f16cf65827c4987d63fb
