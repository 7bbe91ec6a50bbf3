# It ends a phase of training. Any later phase, such as the second tier, still runs.
early_stopping:
  _target_: lightning.pytorch.callbacks.EarlyStopping
  monitor: val/cost
  mode: min
  patience: 3 # reports without a gain
  min_delta: 0.0
