# Add any Lightning logger by its _target_. Without a save_dir, it writes in the run folder.
defaults:
  - tensorboard
  - csv
