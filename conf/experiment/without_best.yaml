# @package _global_
# Without the dominant heuristic (§3.3.3).
data:
  exclude: [all-emdd-makespan]
