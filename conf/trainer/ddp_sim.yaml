# @package _global_
# DDP among processes on the CPU.
defaults:
  - default@trainer

devices: 2
