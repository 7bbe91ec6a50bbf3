# Your own features and costs: CSV, TSV or xlsx, with the ids in the first column.
_target_: hybrid_sched.selection.tasks.from_files
features: ???
costs: ???
maximize: false # true if the costs are scores
categorical: [] # columns of numbers that are codes; those of words need no mention
feature_costs: null # what the features cost to compute: a number, a column of theirs or a file
groups: auto # near-duplicates stay in one fold; or none, a column of the features or a file
folds: 10
seed: 0 # draws the folds
decimal: null
encoding: null
separator: null
