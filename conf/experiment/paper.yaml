# @package _global_
# The paper's literal settings (§2.3 and §3.2).
defaults:
  - override /optimizer: paper_ga

model:
  scaling: max
  target: beta
  output_layer: searched
