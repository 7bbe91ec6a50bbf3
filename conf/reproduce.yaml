out: ???
overwrite: false
seeds: 5
replicates: 10

# Each of the settings is trained in each variant. Both are overrides of `train`.
settings:
  paper settings: [optimizer=paper_ga, model=paper]
  all weights searched: [optimizer=paper_ga, model=paper, model.output_layer=searched]
  our defaults: []
variants:
  all: []
  reduced: [experiment=reduced]
  without_best: [experiment=without_best]
  adam: [optimizer=adam]
  hidden 4: [model.hidden=4]
  hidden 8: [model.hidden=8]
  hidden 10: [model.hidden=10]
