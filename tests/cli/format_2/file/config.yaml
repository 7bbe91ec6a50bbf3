task: hybrid_sched.trainers.cascade.CascadeTask
name: rbf_hopfield
seed: 0
device: cpu
devices: 1
out: file
overwrite: false
init_from: null
imports: []
command: hybrid-sched train experiment=rbf_hopfield model.restarts=2 reports=3 optimizer.steps=7
  data=file data.path=times.csv
reports: 3
data:
  _target_: hybrid_sched.assignment.problem.AssignmentProblem.read
  path: times.csv
  format: null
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
fingerprint: b8cc7cc403bd6df59ee7e5a6ac655c7c59c9e28495937cabfc2966c89d2f1847
