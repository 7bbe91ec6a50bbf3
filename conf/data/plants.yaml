# Generated shops of one kind, for a policy. A list of sizes is drawn from.
_target_: hybrid_sched.learning.ShopMix
family: plant # or varied, ffsp, identical
objective: tardiness
jobs: [20, 30, 50]
stages: [2, 3, 4]
machines: [2, 3, 4]
kinds: {} # for several kinds: each one's name, and the settings above in which it differs
validation: 100 # shops of each kind
test: 200
seed: 0
path: null # your own shops, as JSON lines or a folder, in place of generated ones
read: {} # settings for your job files, as for solve: data.read.machines=3
split: [0.7, 0.15, 0.15] # the shares of your own shops to train, validate and test on
