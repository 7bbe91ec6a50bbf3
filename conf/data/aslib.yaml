# An ASlib scenario's folder.
_target_: hybrid_sched.selection.aslib.read_scenario
path: ???
steps: default # the feature steps to use; or all, or a list of them
groups: null # the scenario's own folds, if it has them; or auto, none, a file
folds: 10 # these two are for folds that are drawn
seed: 0
