name: rbf_hopfield
objective: makespan # or balance
hidden: null # two a machine
restarts: null # up to 128, fewer on a larger instance
