# @package _global_
# The first tier alone (§2.2.1).
defaults:
  - override /model: one_tier
