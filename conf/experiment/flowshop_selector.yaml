# @package _global_
# Our selector for flow shops. The shipped one has more data: see its card.
defaults:
  - override /model: flowshop
  - override /optimizer: adamw_decay

data:
  profile: true
  replicates: 100
  varied: [[20000, 100], [1000, 400]]
