precision: 32-true # or 64-true, bf16-mixed
gradient_clip_val: null
gradient_clip_algorithm: norm # or value
num_nodes: 1 # with more, run the same command on each
max_time: null # as in '00:01:30:00': days, hours, minutes and seconds
detect_anomaly: false
profiler: null # or simple, advanced
