defaults:
  - ga
  - _self_

generations: 100
selection: roulette
crossover: uniform
mutation: redraw
mutation_rate: 0.01
survivors: children
