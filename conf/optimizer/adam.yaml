_target_: torch.optim.Adam
steps: 1000 # for each tier, each on the whole training set
lr: 0.03
weight_decay: 0.0
