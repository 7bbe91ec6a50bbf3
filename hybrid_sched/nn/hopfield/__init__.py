"""The RBF and Hopfield networks that assign jobs to machines."""
