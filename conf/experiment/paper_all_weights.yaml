# @package _global_
# The other reading of the paper: the genetic algorithm searches the output layers too.
defaults:
  - paper
  - _self_

model:
  output_layer: searched
