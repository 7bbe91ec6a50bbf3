# An ASlib scenario's folder.
_target_: hybrid_sched.selection.aslib.read_scenario
path: ???
