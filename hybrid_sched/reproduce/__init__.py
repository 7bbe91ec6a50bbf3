"""Both papers' experiments, run again and set beside the printed figures."""
