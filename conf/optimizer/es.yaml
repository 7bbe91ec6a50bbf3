_target_: hybrid_sched.optim.EvolutionStrategy
generations: 6000
population: 128
sigma: 0.05
lr: 0.02
weight_decay: 0.003
decay: true # lr falls to 0 on a cosine
