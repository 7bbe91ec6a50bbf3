"""Assigning jobs to unrelated parallel machines."""
