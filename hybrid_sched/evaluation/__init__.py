"""What `evaluate` does: scoring one model, or comparing several models and methods."""
