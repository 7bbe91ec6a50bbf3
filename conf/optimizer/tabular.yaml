# For tabular_selector, whose trees do most of the work.
defaults:
  - adamw
  - _self_

steps: 150
lr: 0.01
decay: true
