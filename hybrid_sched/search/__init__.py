"""What the two searches share: compiled kernels, and running them against a budget."""
