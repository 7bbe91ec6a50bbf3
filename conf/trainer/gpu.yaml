# @package _global_
defaults:
  - default@trainer

device: cuda
