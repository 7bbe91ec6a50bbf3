# @package _global_
defaults:
  - default@trainer

device: cuda
devices: 2
