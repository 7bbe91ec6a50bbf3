# For the policies of the general shop.
_target_: hybrid_sched.optim.Muon
steps: 120
lr: 0.01
momentum: 0.95
weight_decay: 0.01
decay: true # lr falls to 0 on a cosine
