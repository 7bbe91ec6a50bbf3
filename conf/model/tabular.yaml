name: tabular_selector
members: 8
hidden: 64
trees: 100
