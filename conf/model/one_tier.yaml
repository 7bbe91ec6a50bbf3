name: one_tier_selector
hidden: 6
scaling: log # or max
target: rank # or beta
output_layer: solved # or searched
