# @package _global_
# The paper's literal settings (§2.3 and §3.2).
defaults:
  - override /model: paper
  - override /optimizer: paper_ga
