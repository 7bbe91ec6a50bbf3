defaults:
  - _self_
  - data: suite
  - model: two_tier
  - optimizer: ga
  - experiment: two_tier
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

task: hybrid_sched.trainers.selector.SelectorTask
name: ${hydra:runtime.choices.experiment}
seed: 0 # drives training; data.seed drives the instances
device: cpu # or cuda
out: runs/${name}/${now:%Y-%m-%d_%H-%M-%S.%f}
overwrite: false
reports: 20 # times a stage is validated, logged and checkpointed

hydra:
  output_subdir: null
  sweep:
    dir: ${out}
    subdir: ${hydra.job.num}
