# The paper's first tier alone.
defaults:
  - one_tier
  - _self_

scaling: max
target: beta
output_layer: searched
