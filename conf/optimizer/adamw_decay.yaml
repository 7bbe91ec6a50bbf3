# For flowshop_selector.
defaults:
  - adamw
  - _self_

steps: 20000
lr: 0.01
weight_decay: 0.03
decay: true
