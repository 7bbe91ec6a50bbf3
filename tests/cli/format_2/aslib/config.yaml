task: hybrid_sched.trainers.tabular.TabularTask
name: aslib
seed: 0
device: cpu
devices: 1
out: aslib
overwrite: false
init_from: null
imports: []
command: hybrid-sched train experiment=aslib data.path=scenario model.members=2 model.hidden=4
  model.trees=2 reports=3 optimizer.steps=7
reports: 3
data:
  _target_: hybrid_sched.selection.aslib.read_scenario
  path: scenario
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
fingerprint: e4aae6213668e3c395942e94c7093a2085e0287f50fb05d15a09873d870062de
