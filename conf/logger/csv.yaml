# The curves, in csv/version_0/metrics.csv. Each resumption writes the next version.
csv:
  _target_: lightning.pytorch.loggers.CSVLogger
  name: csv
