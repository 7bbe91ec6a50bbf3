# @package _global_
# The eight non-dominant heuristics of Tables VII and VIII.
data:
  heuristics:
    - moore-edd-list
    - all-edd-longest
    - all-edd-critical
    - all-edd-skip
    - all-edd-list
    - all-emdd-critical
    - all-emdd-skip
    - all-emdd-list
