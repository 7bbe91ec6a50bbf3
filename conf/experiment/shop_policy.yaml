# @package _global_
# A dispatching network for any shop and objective. The shipped one ran longer: see its card.
defaults:
  - /algorithm: reinforce
  - override /data: mix
  - override /model: shop_policy

task: hybrid_sched.trainers.shop_policy.ShopPolicyTask
reports: 10
