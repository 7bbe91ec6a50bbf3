# Cui and Shin's Table 1.
_target_: hybrid_sched.assignment.sources.table1
