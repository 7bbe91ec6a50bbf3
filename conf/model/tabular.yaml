name: tabular_selector
members: 4
hidden: 64
trees: 240
