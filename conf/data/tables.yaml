# Your own features and costs: CSV, TSV or xlsx, with the ids in the first column.
_target_: hybrid_sched.selection.tasks.from_files
features: ???
costs: ???
maximize: false # true if the costs are scores
folds: 10
seed: 0 # draws the folds
decimal: null
encoding: null
separator: null
