# The neural papers' benchmark: three stages of four unrelated machines, with times from 2 to 9.
defaults:
  - plants
  - _self_

family: ffsp
objective: makespan
stages: 3
machines: 4
jobs: null # each kind has its own
kinds:
  ffsp20: {jobs: 20, share: 6}
  ffsp50: {jobs: 50}
  ffsp100: {jobs: 100, share: 0}
