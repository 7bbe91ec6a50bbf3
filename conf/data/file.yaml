# One assignment instance from a file.
_target_: hybrid_sched.assignment.problem.AssignmentProblem.read
path: ???
format: ??? # braun, fanjul or pcmax
