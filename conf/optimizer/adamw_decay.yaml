# For flowshop_selector.
defaults:
  - adamw
  - _self_

steps: ${if:${init_from},auto,20000}
lr: ${if:${init_from},0.0001,0.01}
weight_decay: 0.03
decay: true
