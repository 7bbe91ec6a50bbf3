# @package _global_
# Gupta's method on the general shop: which dispatch rule to run.
defaults:
  - override /data: mix
  - override /model: shop_selector
  - override /optimizer: adamw

data:
  _target_: hybrid_sched.learning.LabelledMix
  train: 6000 # shops
  validation: 60
