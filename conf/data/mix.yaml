# Every objective, on shops of every sort.
defaults:
  - plants
  - _self_

family: varied
objective: null # each kind has its own
jobs: [12, 20, 20, 30, 30, 50, 80]
stages: [1, 2, 2, 3, 3, 3, 4, 4, 5, 7]
machines: [1, 2, 3, 3, 4, 4, 5, 8]
validation: 20
test: 100
kinds:
  makespan: {objective: makespan, share: 6}
  tardiness: {objective: tardiness, share: 6}
  tardy_jobs: {objective: tardy_jobs, share: 2}
  flow_time: {objective: flow_time, share: 1.5}
  max_tardiness: {objective: max_tardiness, share: 1.5}
  setup_time: {objective: setup_time, share: 0.7}
  plant_makespan: {family: plant, objective: makespan, share: 2}
  plant_tardiness: {family: plant, objective: tardiness, share: 1.5}
  identical: {family: identical, objective: makespan, stages: [2, 3, 5, 7], share: 1}
  ffsp: {family: ffsp, objective: makespan, jobs: [20, 20, 50], stages: 3, machines: 4, share: 3}
