# For the policies of the general shop.
_target_: hybrid_sched.optim.Muon
steps: 120
lr: ${if:${init_from},0.002,0.01} # the first is for fine-tuning
momentum: 0.95
weight_decay: 0.01
decay: true # lr falls to 0 on a cosine
