# One assignment instance from a file.
_target_: hybrid_sched.assignment.problem.AssignmentProblem.read
path: ???
format: null # a table; or braun, fanjul, pcmax
