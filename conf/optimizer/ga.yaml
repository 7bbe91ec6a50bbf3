_target_: hybrid_sched.optim.GeneticAlgorithm
generations: 2000 # for each tier
population: 20
selection: tournament # or roulette
crossover: blend # or uniform
mutation: gaussian # or redraw
mutation_rate: 0.05
survivors: best # or children
weight_range: 1.0
