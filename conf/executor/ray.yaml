_target_: hybrid_sched.executors.Ray
address: null # a cluster's; null starts one on this machine
workers: null # of that one; null is all the cores
