# The paper's first tier alone.
defaults:
  - one_tier
  - _self_

scaling: max
target: beta
output_layer: solved # a hypothesis: the text does not say so, but its figures fit it
