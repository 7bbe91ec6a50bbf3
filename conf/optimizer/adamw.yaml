# For networks that train on minibatches.
_target_: torch.optim.AdamW
# Under init_from, the first of each pair holds: small steps, as many as the shops call for.
steps: ${if:${init_from},auto,600}
lr: ${if:${init_from},0.001,0.003}
weight_decay: 0.1
fused: true
decay: false # true lowers lr to 0 on a cosine
