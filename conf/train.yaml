defaults:
  - _self_
  - data: suite
  - model: two_tier
  - optimizer: ga
  - callbacks: none
  - logger: default
  - trainer: default
  - experiment: two_tier
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

task: hybrid_sched.trainers.selector.SelectorTask
name: ${hydra:runtime.choices.experiment}
seed: 0 # drives training; data.seed drives the instances
device: cpu # or cuda
devices: 1 # more share a selector's gradient training, through DDP
out: runs/${name}/${now:%Y-%m-%d_%H-%M-%S.%f}
overwrite: false
init_from: null # a zoo name, model file or run folder to train further
imports: [] # your own modules, which register models
command: hybrid-sched train # for the model's card; the overrides are added to it
reports: 20 # times a stage is validated, logged and checkpointed
keep_best: val/cost # the report that is best by this is saved; null saves the last

hydra:
  output_subdir: null
  sweep:
    dir: ${out}
    subdir: ${hydra.job.num}
