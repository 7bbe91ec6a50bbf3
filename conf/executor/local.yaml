_target_: hybrid_sched.executors.Local
workers: null # all the cores
