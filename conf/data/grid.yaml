# The 600 cells of Gupta, Sexton and Tunc, §3.1.
jobs: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
machines: [2, 3, 5]
classes: [non_dominant, dominant]
due_from: [0.2, 0.4, 0.6, 0.8]
due_to: [0.4, 0.6, 0.8, 1.0]
stage1: [1, 100]
stage2: [1, 100]
