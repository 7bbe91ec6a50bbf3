name: flowshop_selector
hidden: 128
time_weight: 0.0
