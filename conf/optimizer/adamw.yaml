# For the tabular networks, which train on minibatches.
_target_: torch.optim.AdamW
steps: 600
lr: 0.003
weight_decay: 0.1
fused: true
decay: false # true lowers lr to 0 on a cosine
