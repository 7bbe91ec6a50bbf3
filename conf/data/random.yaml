# One generated assignment instance.
_target_: hybrid_sched.assignment.sources.random
seed: 0
jobs: 50
machines: 5
kind: machine_correlated # or uniform, job_correlated, related
longest: 100
spread: 3.0
noise: 0.2
