# @package _global_
# The same network, on the neural papers' benchmark alone.
defaults:
  - /algorithm: reinforce
  - override /data: ffsp
  - override /model: ffsp_policy

task: hybrid_sched.trainers.shop_policy.ShopPolicyTask
reports: 10
